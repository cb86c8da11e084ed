"""Races gpukit_torch.grouped_mm against torch._grouped_mm, and in FP8 against DeepGEMM if it is installed."""

import argparse
import collections
import importlib
import importlib.util
import itertools
import random
import statistics
from collections.abc import Callable

import torch
from gpukit_torch import grouped_mm, quantize
from turns import MODES, median_ratio, microseconds, summarise

Experts = tuple[int, int, int]  # their number, N and K
FIXED: list[Experts] = [(8, 28672, 4096), (128, 1536, 2048), (128, 2048, 768), (32, 4096, 7168), (32, 7168, 2048)]
ROWS = (2, 16, 128, 512)
ROUTINGS = ("equal", "even", "uneven")
DEEP_GEMM_ROWS = 128

Call = Callable[[None], torch.Tensor]


def route(experts: int, rows: int, routing: str, seed: int) -> list[int]:
    """Each expert's rows. Under even routing a row is as likely to go to any, and under uneven Zipf's law holds."""
    if routing == "equal":
        return [rows] * experts
    draw = random.Random(seed + experts + rows)
    weights = [1 if routing == "even" else 1 / rank for rank in draw.sample(range(1, experts + 1), experts)]
    counts = collections.Counter(draw.choices(range(experts), weights, k=experts * rows))
    return [counts[expert] for expert in range(experts)]


def random_matrix(*shape: int) -> torch.Tensor:
    return torch.randn(shape, device="cuda", dtype=torch.bfloat16)


class Layer:
    """The weights are many times the size of L2, so one set of operands is enough."""

    def __init__(self, experts: int, n: int, k: int) -> None:
        self.w = random_matrix(experts, n, k)
        self.w8, self.w_scales = (each.unflatten(0, (experts, -1)) for each in quantize(self.w.view(-1, k), (128, 128)))

    def pairs(self, sizes: list[int]) -> dict[str, tuple[Call, Call]]:
        """Ours and the peer. For gathered rows, the peer is our own product of sorted ones."""
        _, n, k = self.w.shape
        tokens, dy = random_matrix(sum(sizes), k), random_matrix(sum(sizes), n)
        indices = torch.randperm(len(tokens), device="cuda", dtype=torch.int32)
        x, w = tokens[indices], self.w.mT
        offs = torch.tensor(list(itertools.accumulate(sizes)), device="cuda", dtype=torch.int32)
        pairs: dict[str, tuple[Call, Call]] = {
            "along M": (lambda _: grouped_mm(x, w, offs), lambda _: torch._grouped_mm(x, w, offs)),
            "along K": (lambda _: grouped_mm(dy.T, x, offs), lambda _: torch._grouped_mm(dy.T, x, offs)),
            "gathered": (lambda _: grouped_mm(tokens, w, offs, indices=indices), lambda _: grouped_mm(x, w, offs)),
        }
        for kind, (ours, peer) in pairs.items():
            # PyTorch does not say what the gradient of an empty group holds.
            parts = [group for group, size in enumerate(sizes) if size > 0] if kind == "along K" else slice(None)
            assert_agree(ours(None)[parts], peer(None)[parts])
        return pairs | ({"FP8": self.in_fp8(x, sizes, offs)} if importlib.util.find_spec("deep_gemm") else {})

    def in_fp8(self, x: torch.Tensor, sizes: list[int], offs: torch.Tensor) -> tuple[Call, Call]:
        """DeepGEMM's contiguous form needs each group padded. Its time covers the padding's rows, but not the copy."""
        owners = [
            owner for group, size in enumerate(sizes) for owner in [group] * size + [-1] * (-size % DEEP_GEMM_ROWS)
        ]
        groups = torch.tensor(owners, device="cuda", dtype=torch.int32)
        padded = x.new_zeros(len(groups), x.shape[1])
        padded[groups >= 0] = x
        padded8, out = quantize(padded, (1, 128)), x.new_empty(len(groups), self.w.shape[1])
        (x8, scales), w8, w_scales = quantize(x, (1, 128)), self.w8.mT, self.w_scales.mT

        def ours(_: None) -> torch.Tensor:
            return grouped_mm(x8, w8, offs, scale_a=scales, scale_b=w_scales)

        def peer(_: None) -> torch.Tensor:
            deep_gemm = importlib.import_module("deep_gemm")
            deep_gemm.m_grouped_fp8_gemm_nt_contiguous(padded8, (self.w8, self.w_scales), out, groups)
            return out

        assert_agree(ours(None), peer(None)[groups >= 0])
        return ours, peer


def assert_agree(ours: torch.Tensor, theirs: torch.Tensor) -> None:
    if not (ours - theirs).abs().max() <= 0.01 * theirs.abs().max():
        raise SystemExit("The results differ.")


def race(experts: Experts, seed: int, ratios: dict[tuple[str, str], list[list[float]]]) -> None:
    layer = Layer(*experts)
    for rows, routing in itertools.product(ROWS, ROUTINGS):
        print(f"{experts!s:18} {rows:3} {routing:6}", end="")
        for kind, pair in layer.pairs(route(experts[0], rows, routing, seed)).items():
            times = [microseconds(pair, [None], mode, repeats=2, rounds=7) for mode in MODES]
            row = [median_ratio(peer, ours) for ours, peer in times]
            ratios[kind, routing].append(row)
            print(f" | {kind} {statistics.median(times[0][0]):6.1f} us {row[0]:.3f} ({row[1]:.3f})", end="")
        print(flush=True)


def expert_sets(seed: int) -> dict[str, list[Experts]]:
    draw = random.Random(seed)
    drawn = [
        (count, *(128 * round(side * 2 ** draw.uniform(-0.5, 0.5)) for side in sides))
        for count, *sides in [(16, 48, 32), (96, 12, 16)]
    ]
    return {"fixed": FIXED, "drawn": [(count, n, k) for count, n, k in drawn]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="draws the routing, and two more sets of experts")
    seed = parser.parse_args().seed
    print("Our time in mixed mode, and the peer's time over ours in mixed (and single) mode.")
    for name, sets in expert_sets(seed).items():
        ratios: dict[tuple[str, str], list[list[float]]] = collections.defaultdict(list)
        for experts in sets:
            race(experts, seed, ratios)
        for (kind, routing), rows in sorted(ratios.items()):
            summarise(f"{name}, {kind}, {routing}", rows)
        print()


if __name__ == "__main__":
    main()
