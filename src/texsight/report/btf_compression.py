"""The report of `btf compress`: size against score, and renders side by side."""

import numpy as np
from matplotlib.figure import Figure
from rich.filesize import decimal

from texsight.batch.outcomes import Record
from texsight.btf.compressing import CompressedBtf
from texsight.imaging.arrays import to_unsigned
from texsight.report.pages import data_url, render, svg_url
from texsight.statistics.plots import plotting, saved

_SHOWN = 3


def page_of(name: str, record: Record, made: CompressedBtf) -> bytes:
    groups = {}
    for title, marks in zip(("search", "check"), made.marks(), strict=True):
        cubes, planes = (
            [m for m in marks if m.probe.label.startswith(k)] for k in ("cube", "plane")
        )
        groups[title] = [
            {
                "label": mark.probe.label,
                "score": mark.score,
                "pictures": [
                    data_url(to_unsigned(image, np.uint8), "png")
                    for image in (mark.probe.original, mark.probe.render(made.btf))
                ],
            }
            for mark in cubes[: _SHOWN - 1] + planes[:_SHOWN]
        ]
    return render(
        "btf_compression.html",
        name=name,
        record=record,
        size=decimal,
        groups=groups,
        plot=_plot(made),
    )


def _plot(made: CompressedBtf) -> str:
    curve = made.curve()
    sizes = [point["bytes"] / 1e6 for point in curve]
    with plotting():
        figure = Figure((9, 3.4))
        axes = figure.add_subplot(xlabel="MB", ylabel=f"worst {made.metric}")
        for key, label in {"score": "search", "check_score": "check"}.items():
            axes.plot(sizes, [point[key] for point in curve], marker="o", label=label)
        for size, point in zip(sizes, curve, strict=True):
            place = size, point["score"]
            axes.annotate(f"rank {point['rank']}", place, (4, -11), textcoords="offset points")
        axes.axhline(made.target, color="#222", linestyle=":", label="target")
        axes.axvline(made.bytes / 1e6, color="#222", linewidth=0.8, label="chosen")
        axes.margins(0.07, 0.12)
        axes.legend()
        return svg_url(saved(figure, "svg"))
