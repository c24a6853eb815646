"""All that follows from a study's answers, as tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from texsight.batch.outcomes import Failure, Record
from texsight.batch.running import Batch
from texsight.errors import OptionError
from texsight.jobs.gaze.looks import Look
from texsight.jobs.ratings import higher_of
from texsight.report.agreement import Opinions, Result, Scores, result_of
from texsight.studies.accuracy import accuracies, judged_observers
from texsight.studies.designs import OVERALL, PROPERTIES, TABLES
from texsight.studies.looking import add_gaze, gaze_correlations, looks_by_stimulus
from texsight.studies.measuring import Measured, higher_is_better, scores_of
from texsight.studies.opinions import condition_opinions, mean_opinions, screened_observers
from texsight.studies.responses import Responses
from texsight.tables.table import listed

Tables = dict[str, list[Record]]


@dataclass(frozen=True, kw_only=True, eq=False)
class StudyResults:
    """What `study_results` returns."""

    tables: Tables
    """Records of plain numbers and text, under "conditions", "observers", "metrics", "gaze",
    "cells" and "stimuli". A table with nothing in it is left out."""
    opinion: str
    """The field with what people said: "mos" or "accuracy"."""
    notes: list[str]
    """What was left out, and what to beware of."""
    failures: list[Failure]
    """The images and recordings that could not be used."""
    scores: Measured = field(repr=False)
    """By metric, and then by stimulus."""
    responses: Responses = field(repr=False)
    agreements: list[Result] = field(repr=False)

    @property
    def main_stimuli(self) -> list[Record]:
        """Of several questions, the records of the overall one, or else of the first."""
        return _main(self.tables["stimuli"])


def results_of(
    responses: Responses,
    *,
    exclude: Sequence[str],
    screening: bool,
    metrics: Sequence[str] | None,
    options: Mapping[str, Any],
    looks: Sequence[Look] | None,
    seed: int,
    batch: Batch,
    failures: list[Failure],
) -> StudyResults:
    responses = _without(responses, exclude)
    opinion = "mos" if responses.chance is None else "accuracy"
    tables = _of_ratings(responses, screening) if opinion == "mos" else _of_choices(responses)
    if looks is not None:
        left_out = {*exclude, *_rejected(tables["observers"])}
        kept = [look for look in looks if look.trial.observer not in left_out]
        groups = looks_by_stimulus(kept, responses.items, responses.notes)
        for name in "conditions", "cells", "stimuli":
            add_gaze(tables.get(name, ()), responses.items, groups)
        tables["gaze"] = gaze_correlations(tables.get("cells") or _main(tables["stimuli"]), opinion)

    answered = {each["stimulus"]: responses.items[each["stimulus"]] for each in tables["stimuli"]}
    scores = scores_of(answered, metrics, options, batch, failures)
    agreements = _agreements(scores, tables, opinion, seed)
    tables["metrics"] = [each.record for each in agreements]
    return StudyResults(
        tables={name: tables[name] for name in TABLES if tables.get(name)},
        opinion=opinion,
        notes=responses.notes,
        failures=failures,
        scores=scores,
        responses=responses,
        agreements=agreements,
    )


def _main(stimuli: list[Record]) -> list[Record]:
    questions = [each.get("question") for each in stimuli]
    main = OVERALL if OVERALL in questions else questions[0]
    return [each for each in stimuli if each.get("question") == main]


def _rejected(observers: list[Record]) -> list[str]:
    return [each["observer"] for each in observers if each["verdict"] == "rejected"]


def _without(responses: Responses, exclude: Sequence[str]) -> Responses:
    observers = list(dict.fromkeys(responses.answers.observer))
    for name in (each for each in exclude if each not in observers):
        raise OptionError(f"there is no observer {name!r}; choose from {listed(observers)}")
    if set(exclude) == set(observers):
        raise OptionError("every observer is excluded; keep at least one")
    notes = responses.notes + [f"{', '.join(exclude)} excluded, as asked"] * bool(exclude)
    return replace(
        responses,
        answers=responses.answers[~responses.answers.observer.isin(exclude)],
        notes=notes,
    )


def _of_ratings(responses: Responses, screening: bool) -> Tables:
    observers = screened_observers(responses.answers, rejects=screening)
    kept = responses.answers[~responses.answers.observer.isin(_rejected(observers))]
    return {
        "stimuli": mean_opinions(responses, kept),
        "conditions": condition_opinions(responses, kept),
        "observers": observers,
    }


def _of_choices(responses: Responses) -> Tables:
    has_cells = all(each.source and each.condition for each in responses.items.values())
    return {
        "stimuli": accuracies(responses, responses.answers, ["stimulus", "source", "condition"]),
        "cells": accuracies(responses, responses.answers, ["source", "condition"])
        if has_cells
        else [],
        "conditions": accuracies(responses, responses.answers, ["condition"]),
        "observers": judged_observers(responses),
    }


def _agreements(scores: Measured, tables: Tables, opinion: str, seed: int) -> list[Result]:
    """The best first, and last those that go most surely the wrong way."""
    properties = [each for each in tables["stimuli"] if each.get("question") == PROPERTIES]
    found = []
    for against, stimuli in (opinion, _main(tables["stimuli"])), (PROPERTIES, properties):
        opinions = _opinions(against, stimuli, tables.get("cells", []), opinion)
        for metric, own in scores.items():
            values = np.array([own.get(each["stimulus"], np.nan) for each in stimuli])
            result = result_of(Scores(metric, higher_is_better(metric), values), opinions, seed)
            found += [result] if result.evaluation else []
    signs = {"wrong": 1, "unclear": 0}
    return sorted(
        found,
        key=lambda each: (
            each.record["against"] != opinion,
            abs(each.record["srocc"]) * signs.get(each.record["way"], -1),
        ),
    )


def _opinions(name: str, stimuli: list[Record], cells: list[Record], opinion: str) -> Opinions:
    """Filip et al. took accuracy by source and condition."""
    higher = higher_of(opinion)
    if not cells:
        return Opinions(name, higher, np.array([each[opinion] for each in stimuli]))
    places = {(each["source"], each["condition"]): n for n, each in enumerate(cells)}
    pools = np.array([places[each["source"], each["condition"]] for each in stimuli], np.intp)
    return Opinions(name, higher, np.array([each[opinion] for each in cells])[pools], pools)
