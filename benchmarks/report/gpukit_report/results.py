"""The files that `gpukit-bench run` writes, read and checked."""

import math
import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gpukit_report.document import Fields, OtherCommandError, parse_document
from gpukit_report.errors import InputError, require_at_most
from gpukit_report.files import MAX_FILES, files_in, read_whole
from gpukit_report.text import printable

MAX_ROWS = 20_000
MAX_ROWS_IN_ALL = 500_000
MAX_MEBIBYTES_IN_ALL = 512
STATUSES = ("measured", "skipped", "failed", "build_failure")


class Key(NamedTuple):
    """What was measured. Figures with the same key can be compared."""

    case: str
    point: str
    series: str
    metric: str
    unit: str
    mode: str

    def __str__(self) -> str:
        series = "" if self.series == "gpukit" else f"({self.series})"
        return " ".join(word for word in (self.case, self.point, series) if word)


@dataclass(frozen=True)
class Measurement:
    key: Key
    group: str
    parameters: Mapping[str, int | str]
    value: float
    higher_is_better: bool
    path: str
    is_fallback: bool
    bytes: float
    flops: float
    peak: float | None
    is_above_peak: bool
    in_cache: bool
    median_microseconds: float | None
    spread: float | None
    precision: float | None
    includes_host_time: bool
    median_megahertz: float | None
    lowest_megahertz: float | None
    throttled: bool

    @property
    def speed(self) -> float:
        """Higher is better, whatever the metric."""
        return self.value if self.higher_is_better else 1 / self.value


@dataclass(frozen=True)
class Gap:
    """A point that gave no figure."""

    case: str
    point: str
    status: str
    reason: str

    @property
    def is_failure(self) -> bool:
        return self.status != "skipped"


@dataclass(frozen=True, eq=False)
class Platform:
    device: str
    simulated: bool
    multiprocessors: int
    l2_bytes: int
    memory_bytes: int
    device_index: int
    bus_address: str
    runtime: str
    driver: str
    compiler: str


@dataclass(frozen=True, eq=False)
class Summary:
    host: str
    rank: int
    ranks: int
    commit: str
    suite: str
    mode: str
    seed: int
    started: str
    seconds: float
    points_planned: int
    points_finished: int


@dataclass(frozen=True, eq=False)
class Run(Platform, Summary):
    file: str
    figures: Mapping[Key, Measurement]
    gaps: list[Gap]

    @property
    def card(self) -> tuple[str, str, str]:
        """The same in all runs on one card."""
        return self.device, self.host, self.bus_address or str(self.device_index)

    @property
    def is_complete(self) -> bool:
        return self.points_finished >= self.points_planned


def read_measurement(row: Fields) -> Measurement:
    key = Key(**row.values_for(Key))
    parameters = {
        printable(name.removeprefix("parameter_")): row.text(name) if isinstance(value, str) else row.count(name)
        for name, value in row.values.items()
        if name.startswith("parameter_")
    }
    return Measurement(**row.values_for(Measurement, key=key, parameters=parameters))


def read_rows(document: Fields) -> tuple[dict[Key, Measurement], list[Gap]]:
    figures: dict[Key, Measurement] = {}
    gaps = []
    for row in document.rows(MAX_ROWS):
        status = row.text("status")
        if status not in STATUSES:
            raise row.refuse("status", "one of " + ", ".join(STATUSES))
        if status != "measured":
            gaps.append(Gap(row.text("case"), row.text("point"), status, row.long_text("reason")))
        elif not row.number_if_known("value"):
            gaps.append(Gap(row.text("case"), row.text("point"), "failed", "the figure is zero or not finite"))
        else:
            figure = read_measurement(row)
            if figures.setdefault(figure.key, figure) is not figure:
                raise InputError(f"{row.place} repeats {figure.key}")
    return figures, gaps


def parse_run(content: bytes, file: str) -> Run:
    document = parse_document(content, file, "run")
    platform, summary = document.part("platform"), document.part("summary")
    figures, gaps = read_rows(document)
    return Run(
        **platform.values_for(Platform),
        **summary.values_for(Summary, mode=summary.text("requested_mode"), started=summary.time("started")),
        file=file,
        figures=figures,
        gaps=gaps,
    )


def load_runs(paths: Iterable[Path]) -> list[Run]:
    """Files, and the .json files in folders: each once, the oldest first."""
    given = {path: files_in(path, ".json") if path.is_dir() else [path] for path in paths}
    files = {os.path.realpath(file): file for found in given.values() for file in found}
    require_at_most(MAX_FILES, len(files), "result files")
    size = sum(file.stat().st_size for file in files.values() if file.is_file())
    require_at_most(MAX_MEBIBYTES_IN_ALL, math.ceil(size / 2**20), "MiB of results")

    runs: dict[str, Run] = {}
    rows = 0
    for place, file in files.items():
        try:
            runs[place] = run = parse_run(read_whole(file), printable(str(file)))
        except OtherCommandError as other:
            if file in given:
                raise
            print(f"left out: {other}", file=sys.stderr)
            continue
        rows += len(run.figures) + len(run.gaps)
        require_at_most(MAX_ROWS_IN_ALL, rows, f"rows in the files up to {file}")
    for path, found in given.items():
        if runs.keys().isdisjoint(map(os.path.realpath, found)):
            raise InputError(f"{path} holds no results; `gpukit-bench run --out {path}` writes some")
    return sorted(runs.values(), key=lambda run: run.started)
