"""All that follows from a study's answers, as tables."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from texsight.batch.outcomes import Failure, Record
from texsight.batch.running import Batch
from texsight.errors import OptionError
from texsight.jobs.gaze.looks import Look
from texsight.quality import METRICS
from texsight.statistics.evaluation import Evaluation
from texsight.studies.accuracy import accuracies, judged_observers
from texsight.studies.designs import OVERALL, PROPERTIES
from texsight.studies.looking import add_gaze, gaze_correlations, looks_by_stimulus
from texsight.studies.measuring import Scores, agreements, scores_of
from texsight.studies.opinions import condition_opinions, mean_opinions, screened_observers
from texsight.studies.responses import Responses
from texsight.tables.table import listed


@dataclass(eq=False)
class Results:
    responses: Responses
    tables: dict[str, list[Record]]
    """Those of `TABLES` that there is something for."""
    opinion: str
    """The field with what people said: "mos" or "accuracy"."""
    scores: Scores = field(default_factory=dict)
    evaluations: list[Evaluation] = field(default_factory=list)
    """One for each of the table "metrics"."""
    failures: list[Failure] = field(default_factory=list)

    @property
    def main_stimuli(self) -> list[Record]:
        """Of several questions, the overall one, or else the first."""
        stimuli = self.tables["stimuli"]
        questions = [each.get("question") for each in stimuli]
        main = OVERALL if OVERALL in questions else questions[0]
        return [each for each in stimuli if each.get("question") == main]


def results_of(
    responses: Responses,
    *,
    excluded: Sequence[str] = (),
    screening: bool = True,
    metrics: Sequence[str] = (),
    looks: Sequence[Look] | None = None,
    batch: Batch,
) -> Results:
    for metric in metrics:
        METRICS.check(metric)
    responses = _without(responses, excluded)
    results = (
        _of_ratings(responses, screening) if responses.chance is None else _of_choices(responses)
    )
    tables = results.tables
    cells = tables.get("cells") or results.main_stimuli
    if looks is not None:
        left_out = {
            *excluded,
            *(e["observer"] for e in tables["observers"] if e["verdict"] == "rejected"),
        }
        kept = [look for look in looks if look.trial.observer not in left_out]
        groups = looks_by_stimulus(kept, responses.items, responses.notes)
        for name in "conditions", "cells", "stimuli":
            add_gaze(tables.get(name, ()), responses.items, groups)
        tables["gaze"] = gaze_correlations(cells, results.opinion)

    answered = {each["stimulus"]: responses.items[each["stimulus"]] for each in tables["stimuli"]}
    results.scores = scores_of(answered, metrics, batch, results.failures)
    found = [
        each
        for name, own in _opinions(results).items()
        for each in agreements(results.scores, name, own)
    ]
    tables["metrics"], results.evaluations = (
        [each[0] for each in found],
        [each[1] for each in found],
    )
    results.tables = {name: records for name, records in tables.items() if records}
    return results


def _without(responses: Responses, excluded: Sequence[str]) -> Responses:
    observers = list(dict.fromkeys(responses.answers.observer))
    for name in (each for each in excluded if each not in observers):
        raise OptionError(f"there is no observer {name!r}; choose from {listed(observers)}")
    if set(excluded) == set(observers):
        raise OptionError("every observer is excluded; keep at least one")
    notes = responses.notes + [f"{', '.join(excluded)} excluded, as asked"] * bool(excluded)
    return replace(
        responses,
        answers=responses.answers[~responses.answers.observer.isin(excluded)],
        notes=notes,
    )


def _of_ratings(responses: Responses, screening: bool) -> Results:
    observers = screened_observers(responses.answers, rejects=screening)
    rejected = [each["observer"] for each in observers if each["verdict"] == "rejected"]
    kept = responses.answers[~responses.answers.observer.isin(rejected)]
    tables = {
        "stimuli": mean_opinions(responses, kept),
        "conditions": condition_opinions(responses, kept),
        "observers": observers,
    }
    return Results(responses, tables, "mos")


def _of_choices(responses: Responses) -> Results:
    has_cells = all(each.source and each.condition for each in responses.items.values())
    tables = {
        "stimuli": accuracies(responses, responses.answers, ["stimulus", "source", "condition"]),
        "cells": accuracies(responses, responses.answers, ["source", "condition"])
        if has_cells
        else [],
        "conditions": accuracies(responses, responses.answers, ["condition"]),
        "observers": judged_observers(responses),
    }
    return Results(responses, tables, "accuracy")


def _opinions(results: Results) -> dict[str, list[tuple[Sequence[str], float]]]:
    """What metrics are correlated with. Filip et al. took accuracy by source and condition."""
    stimuli = results.tables["stimuli"]
    if cells := results.tables.get("cells"):
        members = defaultdict(list)
        for each in stimuli:
            members[each["source"], each["condition"]].append(each["stimulus"])
        return {"accuracy": [(members[e["source"], e["condition"]], e["accuracy"]) for e in cells]}
    groups = {results.opinion: results.main_stimuli}
    groups[PROPERTIES] = [each for each in stimuli if each.get("question") == PROPERTIES]
    return {
        name: [([e["stimulus"]], e[results.opinion]) for e in own] for name, own in groups.items()
    }
