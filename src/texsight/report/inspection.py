"""The report of `inspect`: each surface's overlay and its flaws up close, the worst first."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from texsight.batch.outcomes import Failure
from texsight.inspection.defects import Box, Inspection
from texsight.report.pages import embedded, failure_lines, render, short_names

_OVERLAY_PX, _SMALL_PX = 768, 256
_CLOSE_UPS = 24


class Card(NamedTuple):
    file: Path
    score: float
    flaws: int
    overlay: str
    close_ups: list[tuple[Box, str]]


def card_of(file: Path, found: Inspection) -> Card:
    overlay = embedded(found.picture(), _OVERLAY_PX if found.defective else _SMALL_PX)
    close_ups = [(e, embedded(found.close_up(e), _SMALL_PX)) for e in found.boxes[:_CLOSE_UPS]]
    return Card(file, found.score, len(found.boxes), overlay, close_ups)


def inspection_page(
    cards: Sequence[Card], failures: Sequence[Failure], *, named: Sequence[Path]
) -> bytes:
    names = short_names([*(e.file for e in cards), *(e.path for e in failures)], named)
    ordered = [(names[e.file], e) for e in sorted(cards, key=lambda card: -card.score)]
    return render(
        "inspection.html",
        defective=[each for each in ordered if each[1].flaws],
        sound=[each for each in ordered if not each[1].flaws],
        failures=failure_lines(failures, names),
    )
