"""The report of `analyze`: a contact sheet by regularity, then each texture's reasons."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from texsight.batch.outcomes import Failure
from texsight.imaging.arrays import Image
from texsight.imaging.drawing import heat_map
from texsight.imaging.outputs import FilePath
from texsight.report.pages import embedded, failure_lines, render, short_names
from texsight.structure.analysis import Analysis
from texsight.structure.results import HYBRID_FROM
from texsight.structure.salient import saliency_regularity
from texsight.structure.structural import CALIBRATION, StructureRegularity

MAX_EXPLAINED = 300
_THUMBNAIL_PX, _PICTURE_PX, _MAP_PX = 192, 320, 224


@dataclass(frozen=True)
class Card:
    """A texture on the sheet. It is free of arrays, so that it travels cheaply from a worker."""

    record: dict[str, Any]
    thumbnail: str


@dataclass(frozen=True)
class Explained(Card):
    """One that also has its reasons, which take some 100 kB."""

    reason: str
    pictures: dict[str, str]
    """Data URLs by name."""
    close_up_width_px: int
    contrasts: tuple[float, ...]
    peaks: int
    saliency_score: float


def card_of(record: dict[str, Any], image: Image, analysis: Analysis, *, explain: bool) -> Card:
    """To `explain` it, draw what the analysis saw, and what the thesis's saliency metric sees."""
    structure = analysis.structure
    thumbnail = embedded(structure.preview, _THUMBNAIL_PX)
    if not explain:
        return Card(record, thumbnail)
    salient = saliency_regularity(image)
    return Explained(
        record=record,
        thumbnail=thumbnail,
        reason=_reason(structure),
        pictures={
            "texture": embedded(structure.preview, _PICTURE_PX),
            "close_up": embedded(structure.picture(), _PICTURE_PX),
            "outlines": embedded(heat_map(structure.map, structure.preview), _MAP_PX),
            "saliency": embedded(salient.picture(), _MAP_PX),
        },
        close_up_width_px=structure.close_up.size_px[1],
        contrasts=analysis.scale.contrasts,
        peaks=len(salient.peaks),
        saliency_score=salient.score,
    )


def _reason(structure: StructureRegularity) -> str:
    if structure.lattice is not None:
        return "A visible pattern repeats on a lattice."
    if structure.kind == "regular":
        return "A visible pattern repeats, as stripes and rows do, but on no two-way lattice."
    if CALIBRATION.repeated(structure.cues) >= HYBRID_FROM:
        return "A pattern repeats, but only loosely."
    if structure.kind == "hybrid":
        return "Its primitives can be told apart, but they do not repeat in step."
    return "Nothing visible repeats, and no primitives stand clearly apart."


def contact_sheet(
    cards: Sequence[Card], failures: Sequence[Failure], *, named: Sequence[FilePath]
) -> bytes:
    """The page."""
    ordered = sorted(cards, key=lambda card: -card.record["regularity"])
    paths = [Path(card.record["file"]) for card in ordered]
    names = short_names(paths + [failure.path for failure in failures], named)
    return render(
        "analysis.html",
        textures=[
            {"number": number, "name": names[Path(card.record["file"])], "card": card}
            for number, card in enumerate(ordered, 1)
        ],
        explained=sum(isinstance(card, Explained) for card in cards),
        failures=failure_lines(failures, names),
        regular_repetition=CALIBRATION.regular_repetition,
    )
