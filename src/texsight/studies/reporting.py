"""The report of a study."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from texsight.batch.outcomes import Record
from texsight.imaging.arrays import Doubles
from texsight.report.pages import failure_lines, render, short_names, svg_url
from texsight.statistics.plots import draw_curve, draw_points, plotting, saved
from texsight.studies.designs import TABLES
from texsight.studies.looking import MEASURES
from texsight.studies.results import StudyResults
from texsight.studies.wording import WORDS, brief

_MOST_ROWS = 2000
_MOST_BARS = 90
_MOST_PANELS = 20
_ACROSS = 4


def page_of(results: StudyResults) -> bytes:
    failed = [each.path for each in results.failures]
    with plotting():
        charts = {"conditions": _answers(results), "metrics": _scatters(results)}
    first = next(name for name in ("conditions", "observers") if name in results.tables)
    charts[first] = charts.pop("conditions")
    return render(
        "study.html",
        name=results.responses.name,
        chance=results.responses.chance,
        counts={
            name: len(set(results.responses.answers[name])) for name in ("observer", "stimulus")
        },
        tables=[
            {
                "id": name,
                "title": title,
                "rows": list(map(brief, records[:_MOST_ROWS])),
                "count": len(records),
                "chart": charts.get(name),
            }
            for name, title in TABLES.items()
            if (records := results.tables.get(name))
        ],
        words=WORDS,
        notes=[note.rpartition("/")[2] if ", row " in note else note for note in results.notes],
        failures=failure_lines(results.failures, short_names(failed, failed)),
    )


def _answers(results: StudyResults) -> str:
    """Bars by source and condition, with gaze beside them; or every stimulus in order."""
    cells = results.tables.get("cells") or results.main_stimuli
    sources, conditions = (
        list(dict.fromkeys(e[key] for e in cells)) for key in ("source", "condition")
    )
    is_grid = len({(e["source"], e["condition"]) for e in cells}) == len(cells)
    if not (is_grid and len(sources) * len(conditions) <= _MOST_BARS and len(conditions) <= 10):
        figure = Figure((12, 3.4))
        ordered = sorted(cells, key=lambda each: each[results.opinion])
        axes = figure.add_subplot(xlabel="in order", ylabel=results.opinion)
        axes.errorbar(range(len(ordered)), *_with_errors(ordered, results.opinion), fmt=".")
        return svg_url(saved(figure, "svg"))
    measures = [results.opinion, *(name for name in MEASURES if name in cells[0])]
    across = min(len(measures), 2)
    figure = Figure((12, 3.4 * math.ceil(len(measures) / across)))
    for index, measure in enumerate(measures, 1):
        axes = figure.add_subplot(
            math.ceil(len(measures) / across), across, index, ylabel=measure.replace("_", " ")
        )
        bars = _draw_bars(axes, cells, sources, conditions, measure)
        if measure == "accuracy":
            axes.axhline(results.responses.chance or 0, color="#222", linestyle=":")
    if any(conditions):
        figure.legend(bars, conditions, loc="outside upper center", ncols=5)
    return svg_url(saved(figure, "svg"))


def _draw_bars(
    axes: Axes, cells: Sequence[Record], sources: list[str], conditions: list[str], measure: str
) -> list[Artist]:
    width, marks = 0.8 / len(conditions), list[Artist]()
    for index, condition in enumerate(conditions):
        own = [each for each in cells if each["condition"] == condition]
        places = (
            np.array([sources.index(each["source"]) for each in own]) + (index + 0.5) * width - 0.4
        )
        values, errors = _with_errors(own, measure)
        marks.append(axes.bar(places, values, width, yerr=errors)[0])
    labels = [name if len(name) <= 20 else f"…{name[-19:]}" for name in sources]
    axes.set_xticks(range(len(sources)), labels, rotation=25, ha="right", rotation_mode="anchor")
    axes.grid(False, axis="x")
    return marks


def _with_errors(records: Sequence[Record], name: str) -> tuple[Doubles, Doubles]:
    value, low, high = (
        np.array([e.get(name + end) for e in records], float) for end in ("", "_low", "_high")
    )
    return value, np.abs([value - low, high - value])


def _scatters(results: StudyResults) -> str | None:
    panels = results.agreements[:_MOST_PANELS]
    if not panels:
        return None
    down = math.ceil(len(panels) / _ACROSS)
    figure = Figure((3 * _ACROSS, 2.4 * down))
    for index, (_, found, record) in enumerate(panels, 1):
        assert found is not None
        axes = figure.add_subplot(
            down, _ACROSS, index, xlabel=record["metric"], ylabel=record["against"]
        )
        draw_points(axes, found.scores, found.opinions, of=found.count)
        draw_curve(axes, found.scores, found.curve)
    return svg_url(saved(figure, "svg"))
