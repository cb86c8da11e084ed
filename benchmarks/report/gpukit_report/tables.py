"""The page's tables, as plain data."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from gpukit_report import text
from gpukit_report.fleet import Card, Figures, Model, mixes_fallbacks
from gpukit_report.results import Gap, Key, Measurement

MOST_CARD_COLUMNS = 4
BLAS = "BLAS"  # stands for each vendor's own

# A label, and the case, series and parameters behind it. Of several sizes the largest counts.
KEY_FIGURES: list[tuple[str, str, str, dict[str, str]]] = [
    ("Memory copy", "copy", "gpukit", {}),
    ("Memory latency", "pointer_chase", "gpukit", {}),
    ("Host to device", "host_transfer", "gpukit", {"direction": "to_device", "memory": "pinned"}),
    ("Kernel launch", "launch_latency", "gpukit", {"method": "stream"}),
    ("FP32 FMA", "fma", "gpukit", {"type": "fp32"}),
    ("FP64 FMA", "fma", "gpukit", {"type": "fp64"}),
    ("FP16 matrix unit", "matrix_unit", "gpukit", {"type": "fp16"}),
    ("FP16 matrix unit, tuned", "matrix_unit", "gpukit tuned", {"type": "fp16"}),
    ("FP16 GEMM", "gemm", "gpukit", {"type": "fp16"}),
    ("FP16 GEMM, tuned", "gemm", "gpukit tuned", {"type": "fp16"}),
    ("FP16 GEMM, vendor's BLAS", "gemm", BLAS, {"type": "fp16"}),
    ("FP8 GEMM, tuned", "gemm", "gpukit tuned", {"type": "fp8"}),
    ("Radix sort", "radix_sort", "CUB", {}),
]


@dataclass(frozen=True)
class Cell:
    figure: Measurement | None = None
    # Why there is no figure.
    absence: str = "not run"
    # Of the row's best. None where the row is not ranked.
    share: float | None = None


@dataclass(frozen=True)
class Row:
    label: str
    key: Key
    cells: list[Cell]

    @property
    def is_ranked(self) -> bool:
        return any(cell.share is not None for cell in self.cells)

    @property
    def mixes_fallbacks(self) -> bool:
        return mixes_fallbacks(cell.figure for cell in self.cells if cell.figure)


@dataclass(frozen=True)
class Column:
    label: str
    detail: str
    figures: Figures
    gaps: Mapping[tuple[str, str], Gap] = field(default_factory=dict)

    def absence(self, key: Key) -> str:
        gap = self.gaps.get((key.case, key.point)) or self.gaps.get((key.case, ""))
        return gap.status.replace("_", " ") if gap else "not run"


def is_blas(series: str) -> bool:
    return not series.startswith("gpukit")


def key_figures(columns: Sequence[Figures]) -> dict[str, Key]:
    """For each label, the key that most columns have."""
    figures = {key: figure for column in columns for key, figure in column.items()}

    def merit(key: Key) -> tuple[int, list[int]]:
        numbers = [value for _, value in sorted(figures[key].parameters.items()) if isinstance(value, int)]
        return sum(key in column for column in columns), numbers

    found = {}
    for label, case, series, parameters in KEY_FIGURES:
        keys = [
            key
            for key, figure in figures.items()
            if key.case == case
            and (is_blas(key.series) if series == BLAS else key.series == series)
            and parameters.items() <= figure.parameters.items()
        ]
        if keys:
            found[label] = max(keys, key=merit)
    return found


def gaps_of(cards: Iterable[Card]) -> dict[tuple[str, str], Gap]:
    return {(gap.case, gap.point): gap for card in cards for gap in card.run.gaps}


def columns_of(models: Sequence[Model]) -> list[Column]:
    """One for each card while they fit, and else one for each model."""
    if sum(len(model.cards) for model in models) <= MOST_CARD_COLUMNS:
        return [
            Column(each.label, card.label, card.run.figures, gaps_of([card])) for each in models for card in each.cards
        ]
    return [
        Column(
            model.label,
            f"median of {len(model.cards)} runs" if len(model.cards) > 1 else model.cards[0].label,
            model.figures,
            gaps_of(model.cards),
        )
        for model in models
    ]


def row_of(label: str, key: Key, columns: Sequence[Column], *, ranked: bool) -> Row:
    speeds = [column.figures[key].speed for column in columns if key in column.figures]
    cells = [
        Cell(figure, share=figure.speed / max(speeds) if ranked and len(speeds) > 1 else None)
        if (figure := column.figures.get(key))
        else Cell(absence=column.absence(key))
        for column in columns
    ]
    return Row(label, key, cells)


def key_rows(columns: Sequence[Column], *, ranked: bool) -> list[Row]:
    keys = key_figures([column.figures for column in columns])
    return [row_of(label, key, columns, ranked=ranked) for label, key in keys.items()]


def rows_by_group(columns: Sequence[Column], *, ranked: bool) -> dict[str, list[Row]]:
    groups = {key: figure.group for column in columns for key, figure in column.figures.items()}
    places = {case: place for place, case in enumerate(dict.fromkeys(key.case for key in groups))}
    rows = defaultdict(list)
    for key in sorted(groups, key=lambda key: places[key.case]):
        rows[groups[key]].append(row_of(key.case, key, columns, ranked=ranked))
    return dict(rows)


def gemm_rows(model: Model) -> list[tuple[Measurement, list[Measurement]]]:
    """Each of the vendor's figures, and gpukit's at the same point and in the same mode."""
    figures = model.figures
    return [
        (peer, [own for series in ("gpukit", "gpukit tuned") if (own := figures.get(key._replace(series=series)))])
        for key, peer in figures.items()
        if key.case == "gemm" and is_blas(key.series)
    ]


def gap_rows(models: Sequence[Model]) -> list[tuple[Gap, str, str]]:
    """Gaps with one cause make one row: the first of them, their points, and their cards. Failures come first."""
    alike = defaultdict(list)
    for card in (card for model in models for card in model.cards):
        for gap in card.run.gaps:
            alike[not gap.is_failure, gap.case, gap.status, gap.reason].append((gap, card))
    return [
        (
            found[0][0],
            text.some_of(gap.point for gap, _ in found),
            text.some_of(card.label for _, card in found),
        )
        for _, found in sorted(alike.items())
    ]
