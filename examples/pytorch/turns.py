"""Times contenders by turns, in the mixed and single modes of docs/timing.md."""

import functools
import itertools
import random
import statistics
from collections.abc import Callable, Sequence
from typing import TypeVar

import gpukit_torch
import torch

MODES = ("mixed", "single")
CACHE_BYTES = 50 << 20
GATE_CLOCKS_FOR_A_CALL = 200_000

Operands = TypeVar("Operands")


@functools.cache
def larger_than_cache() -> torch.Tensor:
    return torch.zeros(3 * CACHE_BYTES // 4, device="cuda")


def microseconds(
    calls: Sequence[Callable[[Operands], object]], sets: list[Operands], mode: str, repeats: int, rounds: int = 21
) -> list[list[float]]:
    """Each call's samples. The order is shuffled, and a sample waits behind a spinning kernel until it is enqueued.

    In mixed mode an empty kernel follows each call, and counts. In single mode a sample is one call, on a cold cache.
    """
    repeats = repeats if mode == "mixed" else 1
    timers: list[list[gpukit_torch.Timer]] = [[] for _ in calls]
    rotation = itertools.cycle(sets)
    for _ in range(rounds):
        for index in random.sample(range(len(calls)), len(calls)):
            if mode == "single":
                larger_than_cache().sum()
            torch.cuda._sleep(GATE_CLOCKS_FOR_A_CALL * (repeats + 1))
            with gpukit_torch.Timer() as timer:
                for _ in range(repeats):
                    calls[index](next(rotation))
                    if mode == "mixed":
                        torch.cuda._sleep(0)
            timers[index].append(timer)
            torch.cuda.synchronize()
    return [[1000 * timer.milliseconds / repeats for timer in own] for own in timers]


def median_ratio(theirs: list[float], ours: list[float]) -> float:
    return statistics.median(peer / own for peer, own in zip(theirs, ours, strict=True))


def summarise(title: str, rows: list[list[float]]) -> None:
    """Each row has a ratio for each mode."""
    for mode, ratios in zip(MODES, zip(*rows, strict=True), strict=True):
        print(f"{title}, {mode}: geometric mean {statistics.geometric_mean(ratios):.3f}, least {min(ratios):.3f}")
