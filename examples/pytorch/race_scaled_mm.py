"""Races gpukit_torch.scaled_mm against cuBLASLt, and DeepGEMM if it is installed, with scales for blocks."""

import argparse
import contextlib
import importlib
import importlib.util
import random
import statistics
from collections.abc import Callable

import gpukit_torch
import torch
from turns import CACHE_BYTES, MODES, median_ratio, microseconds, summarise

Shape = tuple[int, int, int]
FIXED: list[Shape] = [
    (16, 4096, 14336),
    (64, 7168, 2048),
    (128, 24576, 1536),
    (2048, 4096, 4096),
    (4096, 4096, 4096),
    (4096, 7168, 2048),
    (4096, 4096, 14336),
    (8192, 8192, 512),
    (8192, 8192, 8192),
]
WEIGHTS = [
    (6144, 4096),
    (4096, 4096),
    (28672, 4096),
    (4096, 14336),
    (2112, 7168),
    (1280, 8192),
    (7168, 2048),
    (2048, 1024),
]


class Operands:
    """x @ w.T, with each scale in the layout that its takers ask for."""

    def __init__(self, m: int, n: int, k: int) -> None:
        self.x, self.x_scales = gpukit_torch.quantize(torch.randn(m, k, device="cuda", dtype=torch.bfloat16), (1, 128))
        self.w, self.w_scales = gpukit_torch.quantize(
            torch.randn(n, k, device="cuda", dtype=torch.bfloat16), (128, 128)
        )


Call = Callable[[Operands], torch.Tensor]


def ours(on: Operands) -> torch.Tensor:
    return gpukit_torch.scaled_mm(on.x, on.w.T, on.x_scales, on.w_scales.T)


def cublaslt(on: Operands) -> torch.Tensor:
    return torch._scaled_mm(on.x, on.w.T, on.x_scales, on.w_scales.T, out_dtype=torch.bfloat16)


def deep_gemm(on: Operands) -> torch.Tensor:
    out = torch.empty(len(on.x), len(on.w), device="cuda", dtype=torch.bfloat16)
    importlib.import_module("deep_gemm").fp8_gemm_nt((on.x, on.x_scales), (on.w, on.w_scales), out, compiled_dims="nk")
    return out


def race(m: int, n: int, k: int) -> list[float]:
    """Prints a row, and returns the faster peer's time over ours in each mode."""
    sets = [Operands(m, n, k) for _ in range(min(3 * CACHE_BYTES // ((m + n) * k) + 1, 128))]
    expected = ours(sets[0])
    calls = [ours, deep_gemm] if importlib.util.find_spec("deep_gemm") else [ours]
    with contextlib.suppress(RuntimeError):  # PyTorch refuses some shapes
        cublaslt(sets[0])
        calls.append(cublaslt)
    for call in calls[1:]:
        torch.testing.assert_close(call(sets[0]), expected, rtol=0.02, atol=0.02 * k**0.5)

    ratios = []
    print(f"{f'{m}x{n}x{k}':18}", end="")
    for mode in MODES:
        times = microseconds(calls, sets, mode, max(2, min(20, round(3e12 / (2 * m * n * k)))))
        medians = dict(zip(calls, map(statistics.median, times), strict=True))
        ratios.append(min((median_ratio(peer, times[0]) for peer in times[1:]), default=float("nan")))
        print(
            *(f"{medians.get(call, float('nan')):9.2f}" for call in (ours, deep_gemm, cublaslt)),
            f"{ratios[-1]:6.3f}",
            end="  ",
        )
    print(flush=True)
    return ratios


def shape_sets(seed: int) -> dict[str, list[Shape]]:
    draw = random.Random(seed)
    return {
        "fixed": FIXED,
        "weights": [(m, n, k) for m in (16, 128, 4096) for n, k in WEIGHTS],
        "drawn": [
            (
                m * draw.randint(1, 3) // 2,
                128 * round(2 ** draw.uniform(3, 7.5)),
                512 * round(2 ** draw.uniform(1, 4.5)),
            )
            for m in (16, 128, 4096)
            for _ in range(4)
        ],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="draws twelve more shapes")
    for name, shapes in shape_sets(parser.parse_args().seed).items():
        print(
            f"{name + ', in us':18}", *[f"{'gpukit':>8} {'DeepGEMM':>9} {'cuBLASLt':>9} {mode:>6} " for mode in MODES]
        )
        summarise(name, [race(*shape) for shape in shapes])
        print()


if __name__ == "__main__":
    main()
