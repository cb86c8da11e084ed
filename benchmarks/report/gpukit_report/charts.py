"""What the page's charts share."""

import math
from dataclasses import dataclass

from matplotlib.artist import Artist
from matplotlib.figure import Figure

from gpukit_report import style

HALF_WIDTH = 5.8
FULL_WIDTH = 2 * HALF_WIDTH
MARKERS = "osD^v<>P"

Legend = list[tuple[Artist, str]]


@dataclass(frozen=True)
class Chart:
    name: str
    caption: str
    figure: Figure


def colour(index: int) -> str:
    return style.COLOURS[index % len(style.COLOURS)]


def marker(index: int) -> str:
    return MARKERS[index % len(MARKERS)]


def add_legend(figure: Figure, entries: Legend) -> None:
    """Below the chart, which grows to hold it."""
    # Matplotlib hides a label that starts with an underscore.
    labels = [f" {label}" if label.startswith("_") else label for _, label in entries]
    letters_per_inch = 13
    columns = max(1, int(letters_per_inch * figure.get_figwidth() / (max(map(len, labels)) + 7)))
    figure.set_figheight(figure.get_figheight() + 0.19 * (math.ceil(len(labels) / columns) - 1))
    figure.legend([artist for artist, _ in entries], labels, loc="outside lower center", ncols=columns)
