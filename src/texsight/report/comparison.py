"""The report of `compare`: each pair side by side, the most different first."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from texsight.batch.outcomes import Failure, Record
from texsight.imaging.appearance import appearance
from texsight.imaging.arrays import Image
from texsight.imaging.drawing import Picture, as_picture, preview
from texsight.imaging.outputs import FilePath
from texsight.quality import METRICS
from texsight.quality.comparison import Comparison
from texsight.quality.metrics.texture import VERDICTS
from texsight.quality.signatures import Signature
from texsight.report.pages import embedded, failure_lines, render, short_names

MAX_PICTURED = 200
_PICTURE_PX = 320
_DETAIL_PX = 160


@dataclass(frozen=True)
class PairCard:
    """One pair's part of the report."""

    records: list[Record]
    figures: Sequence[tuple[str, str]] = ()
    """(data URL, caption) of the whole pictures."""
    details: Sequence[tuple[str, str]] = ()
    """Likewise of the close-ups, which are lossless: a second codec would hide the first's work."""

    def place(self, metric: str) -> float:
        """Lowest for the most different, and highest if the metric refused the pair."""
        record = self.records[0]
        sign = 1 if record["higher_is_better"] else -1
        return float(sign * record["score"]) if record["metric"] == metric else math.inf


def pair_card(
    records: list[Record], reference: Image | Signature, test: Image, first: Comparison | None
) -> PairCard:
    """Both pictures, the first metric's map, and both at full size where that is brightest."""
    images = (
        {"Test": test}
        if isinstance(reference, Signature)
        else {"Reference": reference, "Test": test}
    )
    figures = [
        (embedded(preview(image), _PICTURE_PX), f"{name}, {image.shape[1]} × {image.shape[0]} px")
        for name, image in images.items()
    ]
    worst_place = first.worst_place if first else None
    if first and worst_place:
        figures.append((embedded(first.picture(), _PICTURE_PX), "Bright where they differ"))
    y, x = worst_place or (test.shape[0] // 2, test.shape[1] // 2)
    captions = {"Reference": "Reference, close up", "Test": f"Test, around x {x}, y {y}"}
    details = [
        (embedded(_around(image, (y, x)), _DETAIL_PX, lossless=True), captions[name])
        for name, image in images.items()
    ]
    return PairCard(records, figures, details)


def pair_sheet(
    cards: Sequence[PairCard],
    metrics: Sequence[str],
    failures: Sequence[Failure],
    *,
    named: Sequence[FilePath],
) -> bytes:
    """The page."""
    paths = [Path(card.records[0][side]) for card in cards for side in ("reference", "test")]
    names = short_names(paths + [failure.path for failure in failures], named)
    return render(
        "comparison.html",
        cards=sorted(cards, key=lambda card: card.place(metrics[0])),
        metrics={name: METRICS[name].higher_is_better for name in metrics},
        names={str(path): name for path, name in names.items()},
        failures=failure_lines(failures, names),
        verdicts=VERDICTS,
    )


def _around(image: Image, place: tuple[int, int]) -> Picture:
    top, left = np.clip(
        np.subtract(place, _DETAIL_PX // 2), 0, np.subtract(image.shape[:2], _DETAIL_PX).clip(0)
    )
    return as_picture(appearance(image[top:, left:][:_DETAIL_PX, :_DETAIL_PX]))
