"""Scatter plots of opinions against scores. No window and no global figure is ever made."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from texsight.imaging.arrays import Doubles
from texsight.imaging.drawing import Picture
from texsight.statistics.logistic import Logistic

PANEL_INCHES = 4.2, 3.5

_STYLE = {
    "text.parse_math": False,  # A column may be called "$ per m^2 $".
    "svg.fonttype": "none",  # The viewer has fonts for more scripts than Matplotlib does.
    "svg.hashsalt": "texsight",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.08,
}
_MARKERS = "os^DvP*X<"
_COLOURS = 10
_CROWD = 1500
_DPI = 150
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_GLOBAL_STYLE = threading.RLock()


@contextmanager
def plotting() -> Iterator[None]:
    """Make and save figures within this, so that they look the same whatever the user has set."""
    with _GLOBAL_STYLE, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def saved(figure: Figure, format: str) -> bytes:
    """The figure's file, which is the same at every run."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format=format, dpi=_DPI, metadata=_UNDATED.get(format))
    return buffer.getvalue()


def draw_points(
    axes: Axes, scores: Doubles, opinions: Doubles, *, of: int, kind: int = 0
) -> Line2D:
    """Some of `of` points in all. Each `kind` has a colour and a shape."""
    crowding = min(1.0, (200 / of) ** 0.25)
    (points,) = axes.plot(
        scores,
        opinions,
        linestyle="none",
        marker=_MARKERS[kind % len(_MARKERS)],
        color=f"C{kind % _COLOURS}",
        markersize=5.5 * crowding,
        markeredgewidth=0,
        alpha=0.85 * crowding,
        rasterized=of > _CROWD,
    )
    return points


def draw_curve(axes: Axes, scores: Doubles, curve: Logistic) -> None:
    """The curve, over the range of the scores."""
    shares = np.linspace(0, 1, 200)
    along = np.union1d(np.quantile(scores, shares), scores.min() + np.ptp(scores) * shares)
    axes.plot(along, curve(along), color="#222", linewidth=1.3)


def scatter_picture(scores: Doubles, opinions: Doubles, curve: Logistic, caption: str) -> Picture:
    """One plot, as an RGB array."""
    with plotting():
        figure = Figure(PANEL_INCHES, dpi=110)
        axes = figure.add_subplot(title=caption, xlabel="score", ylabel="opinion")
        draw_points(axes, scores, opinions, of=len(scores))
        draw_curve(axes, scores, curve)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()  # type: ignore[no-untyped-call]
        return np.array(canvas.buffer_rgba())[..., :3]  # type: ignore[no-untyped-call]
