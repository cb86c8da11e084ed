"""The chart of each card against the median of its model."""

import statistics
from collections.abc import Iterator, Sequence

from matplotlib.ticker import FuncFormatter

from gpukit_report import style, text
from gpukit_report.charts import FULL_WIDTH, Chart, Legend, add_legend, marker
from gpukit_report.fleet import Model, mean_speeds

MOST_CARDS_DRAWN = 24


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
        size = (FULL_WIDTH, 1.5 + 0.24 * len(drawn))
        figure, axes = style.new_chart(text.shortened(model.label, 80), "speed against the median card", "", size)
        legend: Legend = []
        for place, group in enumerate(dict.fromkeys(group for card in drawn for group in speeds[card])):
            rows = {row: speeds[card][group] - 1 for row, card in enumerate(drawn) if group in speeds[card]}
            [dots] = axes.plot(list(rows.values()), list(rows), marker(place), markersize=6, alpha=0.85)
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
