"""How long observers searched each condition, by their gaze: Figure 5 of Filip et al."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath

import numpy as np

from texsight.batch.inputs import caseless
from texsight.batch.outcomes import Record
from texsight.errors import FileError
from texsight.jobs.gaze.describe import statistics_of
from texsight.jobs.gaze.looks import Look
from texsight.statistics.correlation import MIN_COUNT, p_value, pearson
from texsight.studies.responses import Item
from texsight.tables.table import listed

MEASURES = "fixations", "total_ms", "mean_duration_ms"


def looks_by_stimulus(
    looks: Sequence[Look], items: Mapping[str, Item], notes: list[str]
) -> dict[str, list[Look]]:
    """A recording's name for a stimulus may have a folder, a suffix or leading zeros."""
    names = {caseless(name).lstrip("0"): name for name in items} | {name: name for name in items}
    groups, strangers = defaultdict(list), []
    for look in (each for each in looks if each.trial.stimulus):
        path = PureWindowsPath(look.trial.stimulus)
        exact = look.trial.stimulus, path.name, path.stem
        spellings = (*exact, *(caseless(each).lstrip("0") for each in exact))
        if name := next(filter(None, map(names.get, spellings)), None):
            groups[name].append(look)
        else:
            strangers.append(look.trial.stimulus)
    if not groups:
        raise FileError(
            f"no recording names a stimulus of the study, such as {listed(list(items), 3)}"
        )
    if strangers:
        notes.append(
            f"{len(strangers)} gaze trials show other stimuli: {listed(sorted(set(strangers)))}"
        )
    return groups


def add_gaze(
    records: Sequence[Record], items: Mapping[str, Item], groups: Mapping[str, list[Look]]
) -> None:
    """Give each record of a stimulus, a cell or a condition the means over its trials."""
    for record in records:
        keys = [key for key in ("source", "condition") if key in record]
        names = (
            [record["stimulus"]]
            if "stimulus" in record
            else [
                name
                for name in groups
                if all(getattr(items[name], key) == record[key] for key in keys)
            ]
        )
        looks = [look for name in names for look in groups.get(name, ())]
        found = statistics_of("", looks) if looks else {}
        record |= {name: found.get(name) for name in MEASURES}


def gaze_correlations(cells: Sequence[Record], opinion: str) -> list[Record]:
    records = []
    for name in MEASURES:
        points = np.array([(each[name], each[opinion]) for each in cells if each[name] is not None])
        if len(points) >= MIN_COUNT:
            found = pearson(*points.T)
            records.append(
                {
                    "measure": name,
                    "against": opinion,
                    "count": len(points),
                    "pearson": found,
                    "p": p_value(found, len(points)),
                }
            )
    return records
