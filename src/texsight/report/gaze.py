"""The report of `gaze score`: the thesis's Figures 3.2 and 3.3, and its Table 3.2."""

import math

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from texsight.batch.outcomes import Failure
from texsight.gaze.contest import CENTRE, MEASURES, Contest
from texsight.report.pages import failure_lines, render, short_names, svg_url
from texsight.statistics.plots import plotting, saved

_COLOURS = [colormaps["tab20"](index) for index in (*range(0, 20, 2), *range(1, 20, 2))]


def page_of(contest: Contest, observers: int, notes: list[str], failures: list[Failure]) -> bytes:
    records = contest.records()
    models = [record["model"] for record in records]
    measures = {name: title for name, title in MEASURES.items() if records[0][name] is not None}
    failed = [each.path for each in failures]
    with plotting():
        bars, curves = _bars(contest, models, measures), _curves(contest, models, measures)
    return render(
        "gaze.html",
        records=records,
        reference=records[models.index(contest.against)],
        measures=measures,
        best={name: max(record[name] for record in records) for name in measures},
        bars=bars,
        curves=curves,
        images=[(each.image.name, each.pictures) for each in contest.images if each.pictures],
        observers=observers,
        notes=notes,
        failures=failure_lines(failures, short_names(failed, failed)),
    )


def _colour(model: str, index: int) -> tuple[float, ...]:
    return (0.2, 0.2, 0.2) if model == CENTRE else _COLOURS[index % len(_COLOURS)]


def _bars(contest: Contest, models: list[str], measures: dict[str, str]) -> str:
    figure = Figure((12, 1 + 0.26 * len(models)))
    panels = figure.subplots(1, len(measures), sharey=True)
    colours = list(map(_colour, models, range(len(models))))
    for axes, (measure, title) in zip(panels, measures.items(), strict=True):
        values = np.array([contest.values(model, measure) for model in models])
        chance = 0.5 if measure.startswith("auc") else 0
        errors = 2 * values.std(axis=1) / math.sqrt(max(values.shape[1] - 1, 1))
        axes.barh(models, values.mean(axis=1) - chance, left=chance, xerr=errors, color=colours)
        axes.set_title(title)
        axes.grid(False, axis="y")
    panels[0].invert_yaxis()
    return svg_url(saved(figure, "svg"))


def _curves(contest: Contest, models: list[str], measures: dict[str, str]) -> str:
    figure = Figure((12, 4.8))
    negatives = {1: "unfixated pixels", 2: "places fixated on other images"}
    for column in list(negatives)[: 1 + ("auc_shuffled" in measures)]:
        axes = figure.add_subplot(
            1,
            2,
            column,
            xlabel=f"Share of {negatives[column]}",
            ylabel="Share of fixations",
            aspect=1,
        )
        axes.plot([0, 1], [0, 1], color="#999", linestyle=":")
        lines = []
        for index, model in enumerate(models):
            rates = np.mean([each.scores[model].roc for each in contest.images], axis=0)
            lines += axes.plot(rates[:, column], rates[:, 0], color=_colour(model, index))
    figure.legend(lines, models, loc="outside right upper")
    return svg_url(saved(figure, "svg"))
