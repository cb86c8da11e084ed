"""Times contenders by turns, in the mixed and single modes of docs/timing.md."""

import itertools
import statistics
from collections.abc import Callable, Sequence
from typing import TypeVar

import gpukit_torch
from gpukit_torch.results import Mode

MODES: tuple[Mode, ...] = ("mixed", "single")
CACHE_BYTES = 50 << 20
NO_LIMIT = 1e9  # ms

Operands = TypeVar("Operands")


def microseconds(
    calls: Sequence[Callable[[Operands], object]], sets: list[Operands], mode: Mode, repeats: int, rounds: int = 21
) -> list[list[float]]:
    """Each call's samples. The calls rotate over the sets, and in mixed mode a sample has `repeats` of them."""
    rotation = itertools.cycle(sets)

    def on_next_set(call: Callable[[Operands], object]) -> Callable[[], object]:
        return lambda: call(next(rotation))

    compared = gpukit_torch.compare(
        *map(on_next_set, calls),
        mode=mode,
        samples=(rounds, rounds),
        sample_size=(NO_LIMIT, repeats),
        time_limit=NO_LIMIT,
    )
    return [[1000 * sample for sample in result.samples] for result in compared.results]


def median_ratio(theirs: list[float], ours: list[float]) -> float:
    return statistics.median(peer / own for peer, own in zip(theirs, ours, strict=True))


def summarise(title: str, rows: list[list[float]]) -> None:
    """Each row has a ratio for each mode."""
    for mode, ratios in zip(MODES, zip(*rows, strict=True), strict=True):
        print(f"{title}, {mode}: geometric mean {statistics.geometric_mean(ratios):.3f}, least {min(ratios):.3f}")
