"""The experiment's responses, drawn as in Figure 6 of Filip et al., and its report."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from texsight.batch.outcomes import Record
from texsight.btf.names import CONDITIONS, FILTERS, SHAPES
from texsight.btf.responses import FIGURE_6
from texsight.btf.stimuli import Cell
from texsight.imaging.arrays import Doubles
from texsight.imaging.reading import read_image
from texsight.report.pages import embedded, render, svg_url
from texsight.statistics.plots import plotting, saved

_ACROSS = 3


def figure_of(
    materials: Sequence[str], responses: Mapping[str, Doubles], people: Mapping[Cell, float] | None
) -> bytes:
    """The paper's six panels as PNG, after the observers' if there are any."""
    return _drawn(
        materials, _observed(materials, people) | {n: responses[n] for n in FIGURE_6}, "png"
    )


def page_of(
    materials: Sequence[str],
    responses: Mapping[str, Doubles],
    people: Mapping[Cell, float] | None,
    records: Sequence[Record],
    example: Path,
) -> bytes:
    return render(
        "btf_experiment.html",
        materials=materials,
        records=records,
        has_people=people is not None,
        filters=FILTERS,
        conditions=CONDITIONS,
        shapes=SHAPES,
        example=embedded(read_image(example), 1000, lossless=True),
        figure=svg_url(_drawn(materials, _observed(materials, people) | dict(responses), "svg")),
    )


def _observed(materials: Sequence[str], people: Mapping[Cell, float] | None) -> dict[str, Doubles]:
    if people is None:
        return {}
    rows = [[[people.get((each, name), np.nan) for name in FILTERS]] for each in materials]
    return {"Observers' accuracy": np.array(rows)}


def _drawn(materials: Sequence[str], panels: Mapping[str, Doubles], format: str) -> bytes:
    """A bar is the mean over the conditions, and its whisker twice the standard error."""
    down, places = math.ceil(len(panels) / _ACROSS), np.arange(len(materials))
    labels = [name if len(name) <= 16 else f"{name[:15]}…" for name in materials]
    with plotting():
        figure = Figure((4 * _ACROSS, 2.7 * down + 0.3))
        for index, (title, values) in enumerate(panels.items(), 1):
            axes, count = figure.add_subplot(down, _ACROSS, index, title=title), values.shape[1]
            errors = 2 * values.std(axis=1) / math.sqrt(max(count - 1, 1))
            bars = [
                axes.bar(
                    places + 0.27 * (n - 1), values[..., n].mean(axis=1), 0.27, yerr=errors[:, n]
                )
                for n in range(len(FILTERS))
            ]
            axes.set_xticks(places, labels, rotation=20, ha="right", rotation_mode="anchor")
            axes.grid(False, axis="x")
        names = [f"{name}: {meaning}" for name, meaning in FILTERS.items()]
        figure.legend(
            [each[0] for each in bars], names, loc="outside upper center", ncols=len(names)
        )
        return saved(figure, format)
