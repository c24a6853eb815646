"""From ratings to mean opinion scores, after the observers have been screened."""

import numpy as np
import pandas as pd

from texsight.batch.outcomes import Record
from texsight.imaging.arrays import Doubles
from texsight.statistics.intervals import mean_interval
from texsight.statistics.screening import LEAST_ONE_SIDED, MOST_OUTLYING, Screened, screen
from texsight.studies.designs import DESIGNS, OVERALL, PROPERTIES
from texsight.studies.responses import Responses

_DOUBTFUL_AGREEMENT = 0.5  # Times the median observer's.
_FEWEST_TO_DOUBT = 8
_NOTABLE_BIAS = 0.5  # In deviations of all the scores.
_FIVE = [each.name for each in DESIGNS["regularity"].questions if each.name != OVERALL]


def screened_observers(answers: pd.DataFrame, *, rejects: bool) -> list[Record]:
    """Each observer's statistics, with a verdict and its reason."""
    observers, names = pd.factorize(answers.observer)
    items = answers.groupby(["stimulus", "question"], sort=False).ngroup().to_numpy()
    found = screen(answers.score.to_numpy(), items, observers)
    usual = float(np.median([each.agreement or 0 for each in found]))
    rejects = rejects and not all(each.is_rejected for each in found)
    return [
        {
            "observer": name,
            **each._asdict(),
            "outlying": each.outlying,
            "one_sidedness": each.one_sidedness,
            **_verdict(each, usual, float(answers.score.std(ddof=0)), rejects=rejects),
        }
        for name, each in zip(names, found, strict=True)
    ]


def _verdict(each: Screened, usual: float, spread: float, *, rejects: bool) -> Record:
    outliers = f"{each.outlying:.1%} of scores lie out"
    if each.is_rejected:
        sides = f"one-sidedness {each.one_sidedness:.2f} is under {LEAST_ONE_SIDED}"
        reason = f"{outliers}, over {MOST_OUTLYING:.0%}, and on both sides: {sides}"
        return {"verdict": "rejected" if rejects else "doubtful", "reason": reason}
    reason = f"{outliers}, within {MOST_OUTLYING:.0%}"
    if each.outlying > MOST_OUTLYING:
        reason = (
            f"{outliers}, but mostly {'above' if each.above > each.below else 'below'} the rest"
        )
    if each.bias is not None and abs(each.bias) > _NOTABLE_BIAS * spread:
        reason += f"; biased by {each.bias:+.2f}"
    if (
        each.agreement is not None
        and each.scores >= _FEWEST_TO_DOUBT
        and each.agreement < _DOUBTFUL_AGREEMENT * usual
        and usual > 0
    ):
        reason += f"; yet agreement is only {each.agreement:.2f}, against a usual {usual:.2f}"
        return {"verdict": "doubtful", "reason": reason}
    return {"verdict": "kept", "reason": reason}


def mean_opinions(responses: Responses, answers: pd.DataFrame) -> list[Record]:
    """For each stimulus and question. The five properties of regularity also have their mean."""
    keys = ["observer", "stimulus", "question"]  # One who rated it several times counts once.
    answers = answers.groupby(keys, as_index=False, sort=False).score.mean()
    if set(_FIVE) <= set(answers.question):
        five = answers[answers.question.isin(_FIVE)].groupby(
            ["observer", "stimulus"], as_index=False
        )
        answers = pd.concat(
            [answers, five.score.mean().assign(question=PROPERTIES)], ignore_index=True
        )
    losses, records = _losses(responses, answers), []
    groups = answers.groupby(["stimulus", "question"], sort=False).indices
    order = {name: place for place, name in enumerate(responses.items)}
    scores = answers.score.to_numpy()
    for (name, question), rows in sorted(groups.items(), key=lambda each: order[each[0][0]]):
        item = responses.items[name]
        record = {"stimulus": name, "source": item.source, "condition": item.condition}
        record |= {"question": question, "count": len(rows)}
        own = None if losses is None else losses[rows]
        records.append(record | _means(scores[rows], own, responses.scale))
    return records


def condition_opinions(responses: Responses, answers: pd.DataFrame) -> list[Record]:
    """Each observer's mean counts once, so that the interval is over observers."""
    losses = _losses(responses, answers)
    answers = answers.assign(
        condition=[responses.items[name].condition for name in answers.stimulus], loss=losses
    )
    records = []
    for (condition, question), own in answers[answers.condition != ""].groupby(
        ["condition", "question"]
    ):
        means = own.groupby("observer")
        record = {"condition": condition, "question": question, "count": len(own)}
        lost = None if losses is None else means.loss.mean().to_numpy()
        records.append(record | _means(means.score.mean().to_numpy(), lost, responses.scale))
    return records


def _losses(responses: Responses, answers: pd.DataFrame) -> Doubles | None:
    """How far each score is below what its observer gave the original; NaN if they gave none."""
    items = [responses.items[name] for name in answers.stimulus]
    originals = answers.score.where([each.is_reference and each.source != "" for each in items])
    if originals.isna().all():
        return None
    groups = [answers.observer, answers.question, np.array([each.source for each in items])]
    return np.asarray(originals.groupby(groups).transform("mean") - answers.score)


def _means(scores: Doubles, losses: Doubles | None, scale: tuple[float, float]) -> Record:
    span = scale[1] - scale[0]
    return _named("mos", scores, *scale) | (
        {} if losses is None else _named("dmos", losses, -span, span)
    )


def _named(name: str, values: Doubles, low: float, high: float) -> Record:
    """An interval ends where the scale does."""
    mean, *ends = mean_interval(values[np.isfinite(values)])
    below, above = (end if end is None else float(min(max(end, low), high)) for end in ends)
    return {name: mean, f"{name}_low": below, f"{name}_high": above}
