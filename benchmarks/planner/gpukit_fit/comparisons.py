"""Reads the CSV of `gpukit-bench plans`: each row is a comparison among the plans of one shape."""

import csv
import io
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gpukit_report.errors import InputError
from gpukit_report.files import read_whole

# In the order of gpukit::gemm_kernel.
KERNELS = ("fma", "wmma", "mma-sync", "matrix-core", "hopper", "skinny")
SIZE = r"([0-9]{1,5})"
PLAN = re.compile(rf"({'|'.join(KERNELS)}) {SIZE}x{SIZE} {SIZE}x{SIZE} {SIZE} {SIZE}( ping-pong)?")
CLUSTER_SIZES = 8

POSITIVE = range(1, 2**31)
NOT_NEGATIVE = range(2**31)
TRUTH = range(2)
ALIGNMENT = range(1, 129)
# The columns that hold one whole number each, in the order of model.cpp's shape.
COLUMNS = {
    "multiprocessors": range(1, 2**16),
    "architecture": NOT_NEGATIVE,
    "shared_bytes_per_block": NOT_NEGATIVE,
    "l2_bytes": NOT_NEGATIVE,
    "m": POSITIVE,
    "n": POSITIVE,
    "k": POSITIVE,
    "batches": POSITIVE,
    "a_is_k_major": TRUTH,
    "a_alignment": ALIGNMENT,
    "a_batches": POSITIVE,
    "b_is_k_major": TRUTH,
    "b_alignment": ALIGNMENT,
    "b_batches": POSITIVE,
    "c_alignment": ALIGNMENT,
    "reads_c": TRUTH,
    "summing": range(5),  # as gpukit::detail::summing counts; all but 0 are for FP8
    "c_is_float": TRUTH,
}
# A file of plain products in half may leave these out.
DEFAULTS = {"reads_c": "0", "summing": "0", "c_is_float": "0"}


class Plan(NamedTuple):
    kernel: int
    tile_m: int
    tile_n: int
    cluster_m: int
    cluster_n: int
    cluster_split: int
    scratch_split: int
    ping_pong: bool = False


@dataclass(frozen=True)
class Comparison:
    origin: str  # the file and the line
    numbers: dict[str, int]  # by column
    clusters: tuple[int, ...]  # how many of each size run at once
    microseconds: dict[Plan, float]

    @property
    def size(self) -> tuple[int, ...]:
        return tuple(self.numbers[name] for name in ("m", "n", "k", "batches"))


def read_comparisons(path: Path) -> list[Comparison]:
    rows = csv.reader(io.StringIO(read_whole(path).decode("utf-8-sig", errors="replace"), newline=None))
    try:
        lines = [(rows.line_num, [" ".join(cell.split()) for cell in row]) for row in rows if "".join(row).strip()]
    except csv.Error as failure:
        raise InputError(f"{path}, line {rows.line_num}: {failure}") from None
    header = [name.lower() for name in lines[0][1]] if lines else []
    for name in (*COLUMNS, "clusters", "plan_1", "microseconds_1"):
        if header.count(name) != 1 and (name in header or name not in DEFAULTS):
            raise InputError(
                f"{path}: the first line needs one column named {name}, and has {header.count(name)}. "
                "The file has to be one from `gpukit-bench plans`, in UTF-8 and with commas between the columns"
            )
    return [comparison_of(f"{path}, line {line}", header, cells) for line, cells in lines[1:]]


def comparison_of(origin: str, header: list[str], row: list[str]) -> Comparison:
    try:
        if any(row[len(header) :]):
            raise InputError(f"it has {len(row)} cells, but the first line has {len(header)}")
        cells = DEFAULTS | dict(zip(header, row + [""] * len(header), strict=False))
        numbers = {name: whole_number(name, cells[name], valid) for name, valid in COLUMNS.items()}
        comparison = Comparison(origin, numbers, clusters_of(cells["clusters"]), times_of(cells))
        if math.prod(comparison.size) >= 2**56:
            raise InputError("the shape is too large to have been measured")
    except InputError as failure:
        raise InputError(f"{origin}: {failure}") from None
    return comparison


def number_or_nan(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def whole_number(name: str, text: str, valid: range) -> int:
    number = number_or_nan(text)
    if not number.is_integer() or int(number) not in valid:
        raise InputError(f"{name} is {text!r}, but has to be a whole number from {valid[0]} to {valid[-1]}")
    return int(number)


def clusters_of(text: str) -> tuple[int, ...]:
    if len(text.split()) != CLUSTER_SIZES:
        raise InputError(f"clusters is {text!r}, but has to be {CLUSTER_SIZES} numbers with blanks between them")
    return tuple(whole_number("one of clusters", word, range(2**16)) for word in text.split())


def times_of(cells: dict[str, str]) -> dict[Plan, float]:
    times = {}
    for place in (name.removeprefix("plan_") for name in cells if name.startswith("plan_")):
        plan, time = cells[f"plan_{place}"], cells.get(f"microseconds_{place}", "")
        if not plan and not time:
            continue
        if not (parts := PLAN.fullmatch(plan)):
            raise InputError(f"plan_{place} is {plan!r}, but has to be a plan such as 'hopper 128x256 2x1 1 1'")
        if not 1e-3 <= number_or_nan(time) <= 1e9:
            raise InputError(f"microseconds_{place} is {time!r}, but has to be a number from 0.001 to 1e9")
        tile_m, tile_n, along_m, along_n, in_cluster, in_scratch = map(int, parts.groups()[1:-1])
        key = Plan(KERNELS.index(parts[1]), tile_m, tile_n, along_m, along_n, in_cluster, in_scratch, bool(parts[8]))
        times[key] = float(time)
    if not times:
        raise InputError("it has no plan")
    return times
