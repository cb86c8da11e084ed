"""Holds measure, compare and Triton's do_bench against a Triton kernel of known length, all at their defaults."""

import argparse
import statistics
import time
from collections import Counter
from collections.abc import Callable

import gpukit_torch
import triton
import triton.language as tl
from triton.language.extra.cuda import globaltimer
from triton.testing import do_bench

LENGTHS = [10, 100, 1000]  # µs
SLOWDOWN = 1.03
# compare's default. do_bench gives no verdict, so a reading that is this much longer counts as `slower`.
TOLERANCE = 0.01
# What a Python function of a few dozen operators takes before its last launch.
HOST_MICROSECONDS = 200

Work = Callable[[], None]


@triton.jit(do_not_specialize=["nanoseconds"])
def spin_kernel(nanoseconds: tl.int32) -> None:
    end = globaltimer() + nanoseconds
    while globaltimer() < end:
        pass


def spin(microseconds: float, host_microseconds: float = 0) -> Work:
    def work() -> None:
        ready = time.perf_counter() + host_microseconds / 1e6
        while time.perf_counter() < ready:
            pass
        spin_kernel[(1,)](round(1000 * microseconds), num_warps=1)

    return work


def do_bench_readings(work: Work) -> dict[str, float]:
    """The mean is its default."""
    times = do_bench(work, return_mode="all")
    return {"do_bench": statistics.mean(times), "do_bench, median": statistics.median(times)}


def show_errors() -> None:
    print("The reading less the length, in µs. It includes what the device takes to start and end a kernel.")
    print("length  host   measure  do_bench  do_bench, median")
    for length, host in [*((length, 0) for length in LENGTHS), (LENGTHS[0], HOST_MICROSECONDS)]:
        work = spin(length, host)
        readings = [gpukit_torch.measure(work).median, *do_bench_readings(work).values()]
        print(f"{length:6} {host:5}", *(f"{1000 * reading - length:9.2f}" for reading in readings))


def show_verdicts(length: float, trials: int) -> None:
    works = [spin(length), spin(length * SLOWDOWN), spin(length)]
    found: Counter[str] = Counter()
    false_alarms: Counter[str] = Counter()
    for _ in range(trials):
        compared = gpukit_torch.compare(*works)
        found["compare"] += compared.ratio(1).verdict == "slower"
        false_alarms["compare"] += compared.ratio(2).verdict in {"slower", "faster"}
        baseline, slower, equal = map(do_bench_readings, works)
        for name, first in baseline.items():
            found[name] += slower[name] / first > 1 + TOLERANCE
            false_alarms[name] += max(equal[name] / first, first / equal[name]) > 1 + TOLERANCE
    for name in found:
        print(f"{length:6} {name:17} {found[name]:5} {false_alarms[name]:13}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20, help="how often each length is compared")
    trials = parser.parse_args().trials
    show_errors()
    print(
        f"\nOf {trials} trials, how many find a kernel {SLOWDOWN - 1:.0%} longer, and how many tell equal ones apart."
    )
    print("length method            found  false alarms")
    for length in LENGTHS:
        show_verdicts(length, trials)


if __name__ == "__main__":
    main()
