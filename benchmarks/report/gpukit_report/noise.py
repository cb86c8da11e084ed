"""When two figures differ by more than chance."""

import math

from gpukit_report.results import Measurement

# Samples within a run say little about the drift between runs, so each kind of figure has a floor.
FLOOR = 0.04
FLOOR_BETWEEN_CARDS = 0.045
FLOOR_IF_THROTTLED = 0.08
FLOOR_WITH_HOST_TIME = 0.4
# For a figure with too few samples to give an interval.
ASSUMED_PRECISION = 0.05


def gain(figure: Measurement, baseline: Measurement) -> float:
    """How much faster `figure` is, as a share. Negative is worse, for a latency too."""
    return figure.speed / baseline.speed - 1


def noise(first: Measurement, second: Measurement, floor: float = FLOOR) -> float:
    """The largest gain or loss that means nothing."""
    if first.includes_host_time or second.includes_host_time:
        floor = max(floor, FLOOR_WITH_HOST_TIME)
    if first.throttled and second.throttled:
        floor = max(floor, FLOOR_IF_THROTTLED)
    precisions = (ASSUMED_PRECISION if each.precision is None else each.precision for each in (first, second))
    return max(floor, 2 * math.hypot(*precisions))


def is_worse(figure: Measurement, baseline: Measurement, allowed: float) -> bool:
    """Judged by the ratio of times, so that a change and its reverse get mirrored verdicts."""
    return baseline.speed / figure.speed > 1 + allowed
