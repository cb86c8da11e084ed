"""Races the host's time for an eager call against PyTorch's, in bfloat16."""

import random
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial

import gpukit_torch
import torch
from torch import nn
from torch.nn import functional

# The leading dimensions of x, then N and K.
SHAPES = [((64,), 64, 64), ((1,), 4096, 4096), ((32, 1), 14336, 4096), ((512,), 1024, 1024)]
ROUNDS = 31
# Too few to fill the stream's queue, which would make the host wait for the device.
CALLS = 100

Call = Callable[[], object]


def host_microseconds(calls: list[Call]) -> list[float]:
    """For each call, the median time to enqueue it. The calls take turns in a shuffled order."""
    samples: list[list[float]] = [[] for _ in calls]
    for _ in range(ROUNDS):
        for index in random.sample(range(len(calls)), len(calls)):
            call = calls[index]
            torch.cuda.synchronize()
            start = time.perf_counter()
            for _ in range(CALLS):
                call()
            samples[index].append(1e6 * (time.perf_counter() - start) / CALLS)
    return [statistics.median(own) for own in samples]


def pairs(leading: tuple[int, ...], n: int, k: int) -> Iterator[tuple[str, AbstractContextManager[object], Call, Call]]:
    """Each has a name, the mode in which it runs, PyTorch's call and gpukit's."""
    x = torch.randn(*leading, k, device="cuda", dtype=torch.bfloat16)
    for bias in (False, True):
        theirs, ours = (nn.Linear(k, n, bias, x.device, x.dtype) for _ in range(2))
        gpukit_torch.accelerate(ours)
        suffix = ", bias" if bias else ""
        arguments = (x, theirs.weight, theirs.bias)
        calls = partial(functional.linear, *arguments), partial(gpukit_torch.linear, *arguments)
        yield f"linear{suffix}", torch.no_grad(), *calls
        yield f"linear{suffix}, with gradients", torch.enable_grad(), *calls
        calls = partial(theirs, x), partial(ours, x)
        yield f"layer{suffix}", torch.no_grad(), *calls
        yield f"layer{suffix}, inference mode", torch.inference_mode(), *calls
        yield f"layer{suffix}, with gradients", torch.enable_grad(), *calls
        yield f"layer{suffix}, autocast", torch.autocast("cuda", torch.bfloat16), *calls
    b = theirs.weight.detach().T
    yield "matmul", torch.no_grad(), partial(torch.matmul, x, b), partial(gpukit_torch.matmul, x, b)


def main() -> None:
    print(f"{'x':>14} {'N':>6} {'call':30} PyTorch  gpukit  ratio   (µs)")
    ratios = []
    for leading, n, k in SHAPES:
        for name, mode, *calls in pairs(leading, n, k):
            with mode:
                theirs, ours = host_microseconds(calls)
            ratios.append(theirs / ours)
            print(f"{[*leading, k]!s:>14} {n:6} {name:30} {theirs:7.2f} {ours:7.2f} {ratios[-1]:6.2f}")
    print(f"geometric mean {statistics.geometric_mean(ratios):.3f}, least {min(ratios):.3f}")


if __name__ == "__main__":
    main()
