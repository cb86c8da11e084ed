"""The page's charts."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from gpukit_report import style, text
from gpukit_report.fleet import Figures, Model, mean_speeds
from gpukit_report.results import Measurement

SIZE = (5.8, 3.7)
DASHES = ("-", "--", ":", "-.")
MARKERS = "osD^v<>P"
MOST_CARDS_DRAWN = 24


@dataclass(frozen=True)
class Chart:
    name: str
    caption: str
    figure: Figure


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
    marks_l2: bool = False
    is_logarithmic: bool = False


CURVES = (
    Sweep(
        "latency",
        "Latency against working set",
        "One thread follows a chain of pointers. Each step up is a cache that the data has outgrown.",
        ("pointer_chase",),
        "size",
        "working set",
        marks_l2=True,
    ),
    Sweep(
        "cache-bandwidth",
        "Bandwidth against working set",
        "The same data is read again and again, from the nearest level that holds it.",
        ("cache_bandwidth",),
        "size",
        "working set",
        marks_l2=True,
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
        is_logarithmic=True,
    ),
    Sweep(
        "bank-conflicts",
        "Shared memory and bank conflicts",
        "Lanes that meet in one bank take turns.",
        ("shared_memory",),
        "stride",
        "words between lanes",
        is_logarithmic=True,
    ),
    Sweep(
        "atomics",
        "Atomic additions",
        "Fewer addresses mean more contention.",
        ("atomics",),
        "addresses",
        "addresses",
        is_logarithmic=True,
    ),
)
GEMMS = tuple(
    Sweep(f"gemm-{kind}", f"{kind.upper()} GEMM", "Square matrices.", ("gemm",), "n", "side", {"type": kind})
    for kind in ("fp16", "fp32")
)


def colour(index: int) -> str:
    return style.COLOURS[index % len(style.COLOURS)]


def add_legend(figure: Figure, entries: Sequence[tuple[Artist, str]]) -> None:
    # Matplotlib hides a label that starts with an underscore.
    labels = [f" {label}" if label.startswith("_") else label for _, label in entries]
    columns = max(1, min(4, 80 // (max(map(len, labels)) + 8)))
    figure.set_figheight(figure.get_figheight() + 0.19 * (len(labels) / columns - 1))
    figure.legend([artist for artist, _ in entries], labels, loc="outside lower center", ncols=columns)


def lines_of(sweep: Sweep, figures: Figures) -> dict[tuple[str, ...], list[tuple[int, Measurement]]]:
    """A line for each combination of all that is not on the x axis."""
    lines = defaultdict(list)
    for key, figure in figures.items():
        x = figure.parameters.get(sweep.parameter)
        if key.case in sweep.cases and isinstance(x, int) and x > 0 and sweep.only.items() <= figure.parameters.items():
            others = [
                (word.partition("=")[2] if isinstance(figure.parameters.get(word.partition("=")[0]), str) else word)
                for word in key.point.split()
                if not word.startswith(f"{sweep.parameter}=")
            ]
            lines[(key.case, *others, key.series, key.mode)].append((x, figure))
    return {words: sorted(points, key=lambda point: point[0]) for words, points in lines.items()}


def mark_l2(axes: Axes, l2_bytes: int, line_colour: str) -> None:
    low, high = axes.get_xlim()
    if low < l2_bytes < high:
        axes.axvline(l2_bytes, color=line_colour, linewidth=0.8, linestyle=":")
        place = axes.get_xaxis_transform()
        label = f"L2: {style.bytes_text(l2_bytes)} "
        axes.text(l2_bytes, 0.99, label, transform=place, rotation=90, ha="right", va="top", color=line_colour)


def sweep_chart(sweep: Sweep, models: Sequence[Model]) -> Chart | None:
    lines = [lines_of(sweep, model.figures) for model in models]
    variants = list(dict.fromkeys(words for each in lines for words in each))
    all_points = [points for each in lines for points in each.values()]
    if max(map(len, all_points), default=0) < (1 if sweep in GEMMS else 2):
        return None
    common = set.intersection(*map(set, variants))

    figure, axes = style.new_chart(sweep.title, sweep.x_label, text.unit_text(all_points[0][0][1].key.unit), SIZE)
    legend: list[tuple[Artist, str]] = []
    for index, model in enumerate(models):
        for words, points in lines[index].items():
            variant = variants.index(words)
            label = [word.replace("_", " ") for word in words if word not in common]
            label += ["(fallback)"] * any(each.is_fallback for _, each in points)
            if len(models) > 1 or not label:
                label.insert(0, model.label)
            [line] = axes.plot(
                [x for x, _ in points],
                [each.value for _, each in points],
                color=colour(index if len(models) > 1 else variant),
                linestyle=DASHES[variant % len(DASHES)] if len(models) > 1 else "-",
                marker=MARKERS[variant % len(MARKERS)],
            )
            legend.append((line, " ".join(map(text.shortened, label))))
            ranges = [sorted(card.value for card in model.samples[each.key]) for _, each in points]
            lows, highs = [values[0] for values in ranges], [values[-1] for values in ranges]
            axes.fill_between([x for x, _ in points], lows, highs, color=line.get_color(), alpha=0.15, linewidth=0)

    axes.set_xscale("log", base=2)
    style.label_log_axis(axes.xaxis, as_bytes=sweep.parameter == "size")
    values = [each.value for points in all_points for _, each in points]
    if sweep.is_logarithmic and max(values) > 10 * min(values):
        axes.set_yscale("log")
        style.label_log_axis(axes.yaxis)
    else:
        axes.set_ylim(0, axes.get_ylim()[1] * 1.05)
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    if sweep.marks_l2:
        sizes = {model.cards[0].run.l2_bytes: colour(index) for index, model in enumerate(models)}
        for l2_bytes, line_colour in sizes.items():
            mark_l2(axes, l2_bytes, line_colour if len(sizes) > 1 else style.MUTED)
    add_legend(figure, legend)
    return Chart(sweep.name, sweep.caption, figure)


def sweep_charts(sweeps: Sequence[Sweep], models: Sequence[Model]) -> list[Chart]:
    return [chart for sweep in sweeps if (chart := sweep_chart(sweep, models))]


def like_cards_charts(models: Sequence[Model]) -> Iterator[Chart]:
    for index, model in enumerate(models):
        shared = {key for key, figures in model.samples.items() if len(figures) > 1}
        speeds = {
            card: mean_speeds(card.run.figures, model.figures, filter(shared.__contains__, card.run.figures))
            for card in model.cards
        }
        cards = [card for card in model.cards if speeds[card]]
        if not cards:
            continue
        cards.sort(key=lambda card: (card not in model.outliers, statistics.geometric_mean(speeds[card].values())))
        drawn = cards[:MOST_CARDS_DRAWN]
        size = (2 * SIZE[0], 1.5 + 0.24 * len(drawn))
        figure, axes = style.new_chart(text.shortened(model.label, 80), "speed against the median card", "", size)
        legend: list[tuple[Artist, str]] = []
        for place, group in enumerate(dict.fromkeys(group for card in drawn for group in speeds[card])):
            rows = {row: speeds[card][group] - 1 for row, card in enumerate(drawn) if group in speeds[card]}
            [dots] = axes.plot(list(rows.values()), list(rows), MARKERS[place % len(MARKERS)], markersize=6, alpha=0.85)
            legend.append((dots, text.shortened(group)))
        axes.set_yticks(range(len(drawn)), [text.shortened(card.label, 48) for card in drawn])
        for label, card in zip(axes.get_yticklabels(), drawn, strict=True):
            label.set(color=style.COLOURS[1] if card in model.outliers else style.INK)
        axes.axvline(0, color=style.MUTED, linewidth=0.8)
        axes.set(xlim=(min(axes.get_xlim()[0], -0.05), max(axes.get_xlim()[1], 0.05)), ylim=(len(drawn) - 0.5, -0.5))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{round(share * 100, 6) + 0:+g}%"))
        add_legend(figure, legend)
        caption = "Each dot is the geometric mean of a group of cases."
        if len(drawn) < len(cards):
            caption += f" These are the slowest {len(drawn)} of {len(cards)}."
        yield Chart(f"like-cards-{index + 1}", caption, figure)
