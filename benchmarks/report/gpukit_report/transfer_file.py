"""Reads the transfer test's CSV, as gpukit-bench or an Ascend machine writes it or a spreadsheet saves it again."""

import csv
import math
import re
from dataclasses import dataclass
from pathlib import Path

from gpukit_report.errors import InputError

# Headings in lower case and without blanks. Versions of the Ascend tool spell the units in several ways.
COLUMNS = {
    "size": r"datasize/b",
    "blocks": r"blocks",
    "bandwidth": r"bandwidth/gb(/s|ps)(\(1000\))?",
    "ub": r"ubsize/ki?b",
    "time": r"coremaxtime/us",  # read only for its decimal mark
}
REQUIRED = {"size", "blocks", "bandwidth"}

Cells = dict[str, str]


@dataclass(frozen=True, order=True)
class Point:
    size: float
    blocks: float
    ub: float  # in KB; 0 where there is none or the file does not say
    bandwidth: float


def read_points(path: Path) -> list[Point]:
    try:
        return parse_points(path.read_text(encoding="utf-8-sig", errors="replace"))
    except (InputError, csv.Error) as failure:
        raise InputError(f"{path}: {failure}") from None


def parse_points(text: str) -> list[Point]:
    delimiter, rows = find_table(text.splitlines())
    if not rows:
        raise InputError("there is no row under the header")
    mark = decimal_mark(rows, delimiter)
    return [point_of(line, cells, mark) for line, cells in rows.items()]


def columns_in(row: list[str]) -> dict[str, int]:
    headings = ["".join(cell.lower().split()) for cell in row]
    return {
        column: index
        for index, heading in reversed(list(enumerate(headings)))
        for column, pattern in COLUMNS.items()
        if re.fullmatch(pattern, heading)
    }


def find_table(lines: list[str]) -> tuple[str, dict[int, Cells]]:
    """The delimiter, and the known columns of each row by its line number. The header says which delimiter it is."""
    for delimiter in ",;\t|":
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        columns: dict[str, int] = {}
        rows = {}
        for row in reader:
            if (found := columns_in(row)).keys() >= REQUIRED:
                columns = found
                continue
            cells = {column: row[index].strip() if index < len(row) else "" for column, index in columns.items()}
            if any(cells.values()):
                rows[reader.line_num] = cells
        if columns:
            return delimiter, rows
    raise InputError("no line of this UTF-8 text is a header with DataSize/B, Blocks and Bandwidth/GB/s")


def number(cell: str, mark: str) -> float | None:
    """With `mark` as the decimal mark. The other one, a blank or an apostrophe may group the thousands."""
    group = rf"[{'.' if mark == ',' else ','}\s'’]"  # noqa: RUF001
    if not re.fullmatch(rf"(\d+|[1-9]\d{{0,2}}({group}\d{{3}})+)?([{mark}]\d+)?(?<=\d)([eE][-+]?\d+)?", cell):
        return None
    value = float(re.sub(group, "", cell).replace(",", "."))
    return value if math.isfinite(value) else None


def decimal_mark(rows: dict[int, Cells], delimiter: str) -> str:
    cells = [(line, cell) for line, row in rows.items() for cell in row.values()]
    readable = {mark: sum(number(cell, mark) is not None for _, cell in cells) for mark in ".,"}
    if readable["."] == readable[","] and delimiter != ",":
        for line, cell in cells:
            if number(cell, ".") != number(cell, ","):
                raise InputError(
                    f"line {line}: '{cell}' may have decimals or thousands; save it with commas between columns"
                )
    return "," if readable[","] > readable["."] else "."


def point_of(line: int, cells: Cells, mark: str) -> Point:
    def read(column: str, *, may_be_zero: bool) -> float:
        value = number(cells.get(column, "0"), mark)
        if value is None or (value == 0 and not may_be_zero):
            wanted = "a number" if may_be_zero else "a positive number"
            raise InputError(f"line {line}: the {column} column has '{cells[column]}', which is not {wanted}")
        return value

    return Point(
        read("size", may_be_zero=False),
        read("blocks", may_be_zero=False),
        read("ub", may_be_zero=True),
        read("bandwidth", may_be_zero=True),
    )
