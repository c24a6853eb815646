"""Each metric's scatter plot, and its correlations by group."""

import math

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
from matplotlib.lines import Line2D

from texsight.report.agreement import Agreement, Entry
from texsight.statistics.plots import PANEL_INCHES, draw_curve, draw_points, plotting, saved

_MOST_COLOURED_GROUPS = 10
_MOST_BARRED_GROUPS = 40
_MOST_PANELS = 24
_LABEL_LENGTH = 36
# Others than those of the groups, which the same figure shows.
_METRIC_COLOURS = [colormaps[name](i) for name in ("Set2", "Dark2", "Accent") for i in range(8)]


def plot_of(agreement: Agreement, format: str) -> bytes:
    """One figure: a panel a metric, over the bars of the groups."""
    entries = _drawn(agreement)
    across = len(entries) if len(entries) <= 3 else math.ceil(math.sqrt(len(entries)))
    down = math.ceil(len(entries) / across)
    heights = [PANEL_INCHES[1] * down + 0.3 * _is_coloured(agreement)]
    heights += [_bars_inches(agreement)] * _has_bars(agreement)
    with plotting():
        figure = Figure((PANEL_INCHES[0] * max(across, 1.5), sum(heights)))
        top, *below = figure.subfigures(len(heights), height_ratios=heights, squeeze=False).flat
        marks: dict[str, Line2D] = {}
        for index, entry in enumerate(entries, 1):
            marks |= _draw_scatter(top.add_subplot(down, across, index), agreement, entry)
        _draw_legend(top, marks, 3 * across)
        for part in below:
            _draw_bars(part, agreement, 3 * across)
        return saved(figure, format)


def scatter_svg(agreement: Agreement, entry: Entry) -> bytes:
    """One metric's panel."""
    with plotting():
        figure = Figure((PANEL_INCHES[0], PANEL_INCHES[1] + 0.4 * _is_coloured(agreement)))
        _draw_legend(figure, _draw_scatter(figure.add_subplot(), agreement, entry), 4)
        return saved(figure, "svg")


def bars_svg(agreement: Agreement) -> bytes | None:
    """The bars of the groups, if there are some and not too many."""
    if not _has_bars(agreement):
        return None
    with plotting():
        figure = Figure((2.4 * PANEL_INCHES[0], _bars_inches(agreement)))
        _draw_bars(figure, agreement, 7)
        return saved(figure, "svg")


def _drawn(agreement: Agreement) -> list[Entry]:
    return [entry for entry in agreement.entries if entry.overall.evaluation][:_MOST_PANELS]


def _is_coloured(agreement: Agreement) -> bool:
    return 0 < len(agreement.entries[0].groups) <= _MOST_COLOURED_GROUPS


def _has_bars(agreement: Agreement) -> bool:
    return 0 < len(agreement.entries[0].groups) <= _MOST_BARRED_GROUPS


def _bars_inches(agreement: Agreement) -> float:
    return 1.1 + len(agreement.entries[0].groups) * (0.13 * len(_drawn(agreement)) + 0.12)


def _draw_scatter(axes: Axes, agreement: Agreement, entry: Entry) -> dict[str, Line2D]:
    """Returns the mark of each group."""
    found, rows = entry.overall.evaluation, entry.overall.rows
    assert found is not None
    opinion = f"opinion: {_label(agreement.opinion, 28)}"
    axes.set(title=found.caption, xlabel=_label(entry.name), ylabel=opinion)
    marks, rest = {}, np.ones(len(rows), bool)
    for kind, (name, group) in enumerate(entry.groups.items() if _is_coloured(agreement) else ()):
        own = np.isin(rows, group.rows)
        marks[name] = draw_points(
            axes, found.scores[own], found.opinions[own], of=len(rows), kind=kind
        )
        rest &= ~own
    others = draw_points(axes, found.scores[rest], found.opinions[rest], of=len(rows))
    if marks:
        others.set(color="#bbb", marker=".")
    draw_curve(axes, found.scores, found.curve)
    return marks


def _draw_bars(figure: FigureBase, agreement: Agreement, names_across: int) -> None:
    """As the thesis's Figures 6.2 to 6.4, with intervals."""
    entries, groups = _drawn(agreement), list(agreement.entries[0].groups)
    thickness, marks = 0.8 / len(entries), {}
    panels = figure.subplots(1, 2, sharey=True)
    for axes, name in zip(panels, ("plcc", "srocc"), strict=True):
        for index, entry in enumerate(entries):
            found = [entry.groups[group].evaluation for group in groups]
            values = [getattr(each, name, np.nan) for each in found]
            ends = np.array([getattr(each, f"{name}_interval", [np.nan] * 2) for each in found])
            places = np.arange(len(groups)) - 0.4 + (index + 0.5) * thickness
            colour = _METRIC_COLOURS[index]
            axes.barh(places, values, 0.9 * thickness, color=colour)
            axes.hlines(places, *ends.T, color="#222", linewidth=0.8)
            marks[entry.name] = Line2D([], [], color=colour, marker="s", linestyle="none")
        axes.set(title=f"{name.upper()}, with 95% intervals")
        axes.axvline(0, color="#222", linewidth=0.8)
        axes.grid(False, axis="y")
    panels[0].set(xlim=(0, 1), ylim=(len(groups) - 0.5, -0.5), ylabel=_label(agreement.by or ""))
    panels[0].set_yticks(range(len(groups)), [_label(group, 20) for group in groups])
    panels[1].set_xlim(*np.clip(panels[1].get_xlim(), -1, 1))
    _draw_legend(figure, marks, names_across)


def _draw_legend(figure: FigureBase, marks: dict[str, Line2D], across: int) -> None:
    """At most `across` short names to a row; longer ones take more room."""
    if not marks:
        return
    labels = [f" {_label(name, 24)}" for name in marks]  # A leading underscore would hide it.
    across = max(1, min(across, 11 * across // max(map(len, labels))))
    legend = figure.legend(
        list(marks.values()),
        labels,
        loc="outside lower center",
        ncols=across,
        handletextpad=0,
        columnspacing=0.8,
    )
    for handle in filter(None, legend.legend_handles):
        handle.set(alpha=1, markersize=6)


def _label(text: str, length: int = _LABEL_LENGTH) -> str:
    """Short, and with nothing that XML forbids."""
    text = "".join(c if c.isprintable() else " " for c in text)
    return text if len(text) <= length else f"{text[: length - 1]}…"
