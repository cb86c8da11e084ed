"""Charts of cases against one of their parameters."""

import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from gpukit_report import style, text
from gpukit_report.charts import HALF_WIDTH, MOST_SERIES, Chart, Legend, add_legend, colour, marker, note_on_left_out
from gpukit_report.fleet import Model
from gpukit_report.results import Measurement

DASHES = ("-", "--", ":", "-.")
HATCHES = ("", "////", "....", "xxxx")
MOST_BARS = 40
MOST_PLATEAUS = 16
MOST_WORDS = 6


@dataclass(frozen=True)
class Sweep:
    """Cases drawn against one of their parameters."""

    name: str
    title: str
    caption: str
    cases: tuple[str, ...]
    parameter: str
    x_label: str
    only: Mapping[str, str] = field(default_factory=dict)
    shows_caches: bool = False
    as_bars: bool = False


CURVES = (
    Sweep(
        "latency",
        "Latency against working set",
        "One thread follows a chain of pointers. Each step up is a cache that the data has outgrown.",
        ("pointer_chase",),
        "size",
        "working set",
        shows_caches=True,
    ),
    Sweep(
        "cache-bandwidth",
        "Bandwidth against working set",
        "The same data is read again and again, from the nearest level that holds it.",
        ("cache_bandwidth",),
        "size",
        "working set",
        shows_caches=True,
    ),
    Sweep(
        "device-memory",
        "Device memory",
        "Bytes read plus bytes written.",
        ("read", "write", "copy", "triad"),
        "size",
        "size of each array",
    ),
    Sweep(
        "host-transfer",
        "Host to device and back",
        "Pageable memory takes one more copy on the host.",
        ("host_transfer",),
        "size",
        "size",
    ),
    Sweep(
        "strides",
        "Strided reads",
        "Only the bytes that were asked for count.",
        ("strides",),
        "stride",
        "words between lanes",
        as_bars=True,
    ),
    Sweep(
        "bank-conflicts",
        "Shared memory and bank conflicts",
        "Lanes that meet in one bank take turns.",
        ("shared_memory",),
        "stride",
        "words between lanes",
        as_bars=True,
    ),
    Sweep(
        "atomics",
        "Atomic additions",
        "Fewer addresses mean more contention.",
        ("atomics",),
        "addresses",
        "addresses",
        as_bars=True,
    ),
)
GEMMS = tuple(
    Sweep(
        f"gemm-{kind}",
        f"{kind.upper()} GEMM",
        f"Square matrices of {kind.upper()}, summed in FP32.",
        ("gemm",),
        "n",
        "side",
        {"type": kind},
    )
    for kind in ("fp16", "fp32", "fp8")
)


@dataclass(frozen=True)
class Line:
    model: Model
    # All that is not on the x axis.
    words: tuple[str, ...]
    points: dict[int, Measurement]

    @property
    def has_fallback(self) -> bool:
        return any(figure.is_fallback for figure in self.points.values())


@dataclass(frozen=True)
class Look:
    colour: str
    # Tells apart the lines of one colour.
    pattern: int
    marker: str


def words_of(figure: Measurement, without: str) -> tuple[str, ...]:
    """A choice speaks for itself, and a number keeps its parameter's name."""
    named = (word.partition("=") for word in figure.key.point.split())
    others = [
        value if isinstance(figure.parameters.get(name), str) else f"{name}={value}"
        for name, _, value in named
        if name != without
    ]
    return (figure.key.case, *others, figure.key.series, figure.key.mode)


def lines_of(sweep: Sweep, model: Model) -> list[Line]:
    found: dict[tuple[str, ...], dict[int, Measurement]] = defaultdict(dict)
    for key, figure in model.figures.items():
        x = figure.parameters.get(sweep.parameter)
        if key.case in sweep.cases and isinstance(x, int) and x > 0 and sweep.only.items() <= figure.parameters.items():
            found[words_of(figure, sweep.parameter)][x] = figure
    return [Line(model, words, dict(sorted(points.items()))) for words, points in found.items()]


def draw_curve(axes: Axes, line: Line, look: Look) -> Artist:
    xs = list(line.points)
    ranges = [[each.value for each in line.model.samples[figure.key]] for figure in line.points.values()]
    axes.fill_between(xs, list(map(min, ranges)), list(map(max, ranges)), color=look.colour, alpha=0.15, linewidth=0)
    values = [figure.value for figure in line.points.values()]
    dashes = DASHES[look.pattern % len(DASHES)]
    return axes.plot(xs, values, color=look.colour, linestyle=dashes, marker=look.marker)[0]


def draw_bars(axes: Axes, heights: Mapping[int, float], look: Look, place: int, places: int) -> Artist:
    """`heights` is by tick, and each tick has `places` bars side by side."""
    width = 0.8 / places
    middles = [tick + (place - (places - 1) / 2) * width for tick in heights]
    hatch = HATCHES[look.pattern % len(HATCHES)]
    bars = axes.bar(middles, list(heights.values()), width, color=look.colour, edgecolor="white", hatch=hatch)
    labels = [text.number(height) for height in heights.values()]
    axes.bar_label(bars, labels, padding=2, fontsize=8, rotation=90 if len(heights) * places > 9 else 0)
    axes.grid(visible=False, axis="x")
    bar: Artist = bars[0]
    return bar


def label_plateaus(axes: Axes, line: Line) -> None:
    """A level of the memory shows as three or more points in a row that are within 5% of each other."""
    plateaus: list[list[tuple[int, float]]] = []
    for x, figure in line.points.items():
        if not plateaus or abs(figure.value / plateaus[-1][0][1] - 1) > 0.05:
            plateaus.append([])
        plateaus[-1].append((x, figure.value))
    for plateau in sorted((each for each in plateaus if len(each) >= 3), key=len)[-MOST_PLATEAUS:]:
        middle = statistics.geometric_mean(x for x, _ in plateau)
        level = statistics.median(value for _, value in plateau)
        label = text.quantity(level, text.shortened(line.points[plateau[0][0]].key.unit))
        axes.annotate(label, (middle, level), (0, 7), textcoords="offset points", ha="center")


def mark_l2(axes: Axes, models: Sequence[Model], *, at_top: bool) -> None:
    sizes = {model.cards[0].run.l2_bytes: colour(index) for index, model in enumerate(models)}
    low, high = axes.get_xlim()
    for size, own_colour in sizes.items():
        if low < size < high:
            ink = own_colour if len(sizes) > 1 else style.MUTED
            axes.axvline(size, color=ink, linewidth=0.8, linestyle=":")
            y, side = (0.98, "top") if at_top else (0.02, "bottom")
            place = axes.get_xaxis_transform()
            label = f"L2: {style.bytes_text(size)}"
            axes.text(size * 0.96, y, label, transform=place, rotation=90, ha="right", va=side, color=ink)


def names_of_variants(lines: Sequence[Line]) -> dict[tuple[str, ...], list[str]]:
    """Of each line's words, those that not all lines have."""
    common = set.intersection(*(set(line.words) for line in lines))
    return {
        line.words: [text.shortened(word.replace("_", " ")) for word in line.words if word not in common][:MOST_WORDS]
        for line in lines
    }


def x_text(sweep: Sweep, x: int) -> str:
    return style.bytes_text(x) if sweep.parameter == "size" else f"{x:,}"


def draw_single_point(axes: Axes, sweep: Sweep, lines: Sequence[Line], models: Sequence[Model]) -> Legend:
    """Where nothing was swept, the variants take the x axis."""
    [x] = lines[0].points
    variants = names_of_variants(lines)
    ticks = list(variants)
    axes.set_xticks(range(len(ticks)), ["\n".join(words) for words in variants.values()])
    axes.set_xlabel(f"{sweep.x_label}: {x_text(sweep, x)}")
    legend = []
    for index, model in enumerate(models):
        if own := [line for line in lines if line.model is model]:
            heights = {ticks.index(line.words): line.points[x].value for line in own}
            bar = draw_bars(axes, heights, Look(colour(index), 0, ""), index, len(models))
            legend.append((bar, text.shortened(model.label) + " (fallback)" * any(line.has_fallback for line in own)))
    return legend


def draw_sweep(axes: Axes, sweep: Sweep, lines: Sequence[Line], models: Sequence[Model], xs: Sequence[int]) -> Legend:
    variants = names_of_variants(lines)
    as_bars = sweep.as_bars and len(xs) * len(lines) <= MOST_BARS
    ticks = {x: tick for tick, x in enumerate(xs)}
    legend = []
    for place, line in enumerate(lines):
        variant = list(variants).index(line.words)
        hue, pattern = (models.index(line.model), variant) if len(models) > 1 else (variant, 0)
        look = Look(colour(hue), pattern, marker(variant))
        heights = {ticks[x]: figure.value for x, figure in line.points.items()}
        artist = draw_bars(axes, heights, look, place, len(lines)) if as_bars else draw_curve(axes, line, look)
        model = [text.shortened(line.model.label)] * (len(models) > 1 or len(variants) == 1)
        legend.append((artist, " ".join(model + variants[line.words]) + " (fallback)" * line.has_fallback))
    if as_bars:
        axes.set_xticks(range(len(xs)), [x_text(sweep, x) for x in xs])
    else:
        axes.set_xscale("log", base=2)
        style.label_log_axis(axes.xaxis, as_bytes=sweep.parameter == "size")
    return legend


def sweep_chart(sweep: Sweep, models: Sequence[Model]) -> Chart | None:
    lines = [line for model in models for line in lines_of(sweep, model)]
    if not lines:
        return None
    # The BLAS comes before the tuned path, so that it has one colour in all charts.
    lines.sort(key=lambda line: (models.index(line.model), "gpukit tuned" in line.words))
    caption = sweep.caption + note_on_left_out(len(lines), "lines")
    del lines[MOST_SERIES:]
    xs = sorted({x for line in lines for x in line.points})
    first = lines[0].points[min(lines[0].points)]

    unit = text.unit_text(text.shortened(first.key.unit))
    figure, axes = style.new_chart(sweep.title, sweep.x_label, unit, (HALF_WIDTH, 3.7))
    legend = draw_sweep(axes, sweep, lines, models, xs) if xs[1:] else draw_single_point(axes, sweep, lines, models)
    axes.set_ylim(0, axes.get_ylim()[1] * 1.12)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    if sweep.shows_caches and xs[1:]:
        mark_l2(axes, models, at_top=first.higher_is_better)
        if len(lines) == 1:
            label_plateaus(axes, lines[0])
    add_legend(figure, legend)
    return Chart(sweep.name, caption, figure)


def sweep_charts(sweeps: Sequence[Sweep], models: Sequence[Model]) -> list[Chart]:
    return [chart for sweep in sweeps if (chart := sweep_chart(sweep, models))]
