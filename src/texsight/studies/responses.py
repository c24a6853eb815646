"""What observers said, from a study or from a table that was collected elsewhere."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from texsight.errors import FileError
from texsight.studies.database import Study, image_path
from texsight.studies.designs import CHANCE, REFERENCE


class Item(NamedTuple):
    """A stimulus."""

    source: str = ""
    condition: str = ""
    is_reference: bool = False
    """Whether it is its source's original, rated like the rest."""
    reference: Path | None = None
    test: Path | None = None
    """With no `reference`, the one image that was rated."""
    scores: Mapping[str, float] = {}
    """Distances that came with it."""


@dataclass(frozen=True, eq=False)
class Responses:
    name: str
    answers: pd.DataFrame
    """A row for each: observer, stimulus, question and score, which for a choice among several is 1
    if it is right. It may also have response_ms, choice, position and received."""
    items: Mapping[str, Item]
    chance: float | None = None
    """Of guessing right. Ratings have none."""
    scale: tuple[float, float] = 0, 1
    """The lowest and the highest score."""
    notes: list[str] = field(default_factory=list)


def responses_of(study: Study) -> Responses:
    """Without the practice."""
    rows = [
        {
            "observer": answer.pseudonym,
            "stimulus": stimulus.name,
            "question": question.name,
            "score": float(choice if stimulus.odd is None else choice == stimulus.odd),
            **({} if stimulus.odd is None else {"choice": question.choices[choice - 1]}),
            "response_ms": round(answer.response_ms, 1),
            "position": answer.position,
            "received": answer.received,
        }
        for answer in study.answers()
        if not (stimulus := study.stimuli[answer.stimulus]).is_practice
        for question, choice in zip(study.design.questions, answer.choices, strict=True)
    ]
    if not rows:
        raise FileError(f"{study.folder} has no answers yet, beyond the practice; run study serve")
    is_paired = study.kind != "regularity"
    items = {
        each.name: Item(
            each.source,
            each.condition,
            each.condition == REFERENCE,
            image_path(study.folder, each.id, "reference") if is_paired else None,
            image_path(study.folder, each.id, "test" if is_paired else "shown"),
            each.scores,
        )
        for each in study.stimuli.values()
        if not each.is_practice
    }
    present = {row["observer"] for row in rows}
    unfinished = [
        e.pseudonym
        for e in study.observers()
        if e.pseudonym in present and e.position < len(e.sequence)
    ]
    notes = [f"{', '.join(unfinished)} did not finish; what they answered counts"] * bool(
        unfinished
    )
    chance = CHANCE if study.kind == "oddity" else None
    scale = (0, 1) if chance else (1, len(study.design.questions[0].choices))
    return Responses(study.folder.resolve().name, pd.DataFrame(rows), items, chance, scale, notes)
