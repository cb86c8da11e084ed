"""What measure and compare return. Times are in milliseconds, and intervals are 95% confidence intervals."""

import math
from dataclasses import dataclass
from typing import Literal

Mode = Literal["single", "stream", "mixed", "sustained", "graph"]


@dataclass(frozen=True)
class Rate:
    per_second: float
    share_of_peak: float | None

    def text(self, unit: float, unit_name: str) -> str:
        share = "" if self.share_of_peak is None else f" ({self.share_of_peak:.0%} of peak)"
        return f"{self.per_second / unit:.4g} {unit_name}{share}"


@dataclass(frozen=True)
class Clock:
    median_megahertz: float
    lowest_megahertz: float
    throttled: bool


def time_text(milliseconds: float) -> str:
    return f"{1000 * milliseconds:.2f} us" if milliseconds < 1 else f"{milliseconds:.3f} ms"


@dataclass(frozen=True)
class Measurement:
    """The times are for one call. They are NaN, and there are no samples, if the answer was wrong."""

    name: str
    mode: Mode
    stopped_by: Literal["precision", "time limit", "sample limit", "wrong answer"]
    median: float
    interval: tuple[float, float]
    mean: float
    minimum: float
    spread: float
    samples: list[float]
    calls_per_sample: int
    overhead: float
    host_time: float
    includes_host_time: bool
    found_no_work: bool
    flops: Rate | None
    bandwidth: Rate | None
    in_cache: bool
    clock: Clock | None
    left_out: list[str]

    def __str__(self) -> str:
        if not self.samples:
            return f"{self.name}: wrong answer, so no time"
        low, high = self.interval
        facts = [
            time_text(self.median) + (f" [{time_text(low)}, {time_text(high)}]" if math.isfinite(high) else ""),
            self.flops and self.flops.text(1e12, "TFLOP/s"),
            self.bandwidth and self.bandwidth.text(1e9, "GB/s"),
            self.in_cache and "in cache",
            self.clock and self.clock.throttled and f"throttled to {self.clock.lowest_megahertz:.0f} MHz",
            self.includes_host_time and "includes host time",
        ]
        summary = ", ".join(str(fact) for fact in facts if fact)
        method = f"{self.mode} mode, {len(self.samples)} samples, stopped by {self.stopped_by}"
        return "\n  ".join([f"{self.name}: {summary}; {method}, overhead {time_text(self.overhead)}", *self.left_out])


@dataclass(frozen=True)
class Ratio:
    """The baseline's time over a contender's: above 1, the contender is faster."""

    value: float
    interval: tuple[float, float]
    verdict: Literal["faster", "slower", "same", "undecided"]

    def __str__(self) -> str:
        if math.isnan(self.value):
            return "no ratio"
        return f"{self.verdict}, {self.value:.3f}x [{self.interval[0]:.3f}, {self.interval[1]:.3f}]"


@dataclass(frozen=True)
class Comparison:
    results: list[Measurement]
    ratios: list[list[Ratio]]

    def __getitem__(self, contender: int) -> Measurement:
        return self.results[contender]

    def ratio(self, contender: int = 1, baseline: int = 0) -> Ratio:
        """How `contender` stands against `baseline`. By default, the second against the first."""
        return self.ratios[contender][baseline]

    def __str__(self) -> str:
        verdicts = [f"{self[i].name} against {self[0].name}: {self.ratio(i)}" for i in range(1, len(self.results))]
        return "\n".join([*map(str, self.results), *verdicts])
