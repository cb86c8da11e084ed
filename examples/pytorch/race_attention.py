"""Races gpukit_torch.attention against cuDNN's, in bfloat16, with 16384 tokens and heads 2048 deep together."""

import argparse
import random
import statistics
from collections.abc import Callable

import gpukit_torch
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

USUAL_SHAPES = [(1024, 128), (4096, 128), (16384, 128), (4096, 64)]
ROUNDS = 15
SAMPLE_FLOPS = 3e12

Call = Callable[[], torch.Tensor]


def median_milliseconds(calls: list[Call], repeats: int) -> list[float]:
    """The calls take turns in a shuffled order. An untimed call before each sample hides the host's delay."""
    timers: list[list[gpukit_torch.Timer]] = [[] for _ in calls]
    for _ in range(ROUNDS):
        for index in random.sample(range(len(calls)), len(calls)):
            calls[index]()
            with gpukit_torch.Timer() as timer:
                for _ in range(repeats):
                    calls[index]()
            timers[index].append(timer)
    return [statistics.median(timer.milliseconds for timer in own) / repeats for own in timers]


def race(length: int, depth: int, is_causal: bool) -> float:
    """Prints a row, and returns cuDNN's time over ours."""
    shape = (max(1, round(16384 / length)), 2048 // depth, length, depth)
    q, k, v = torch.randn((3, *shape), device="cuda", dtype=torch.bfloat16)
    calls: list[Call] = [
        lambda: torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=is_causal),
        lambda: gpukit_torch.attention(q, k, v, is_causal=is_causal),
    ]
    flops = (2 if is_causal else 4) * q.numel() * length
    with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
        torch.testing.assert_close(calls[1](), calls[0](), rtol=0.02, atol=0.02)
        theirs, ours = median_milliseconds(calls, max(2, round(SAMPLE_FLOPS / flops)))
    print(
        f"{length:6} {depth:5} {'causal' if is_causal else 'none':>6} "
        f"{flops / theirs / 1e9:6.0f} {flops / ours / 1e9:6.0f} {theirs / ours:6.3f}"
    )
    return theirs / ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="draws eight lengths that are no multiple of 128")
    draw = random.Random(parser.parse_args().seed)
    ragged = [(128 * round(2 ** draw.uniform(3, 7)) - draw.randint(1, 127), depth) for depth in (64, 128) * 4]
    for shapes in (USUAL_SHAPES, sorted(ragged)):
        print("length depth   mask  cuDNN gpukit  ratio   (TFLOP/s)")
        ratios = [race(length, depth, is_causal) for length, depth in shapes for is_causal in (False, True)]
        print(f"geometric mean {statistics.geometric_mean(ratios):.3f}, least {min(ratios):.3f}\n")


if __name__ == "__main__":
    main()
