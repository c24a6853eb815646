"""How often observers found the odd cube, from their table."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import PureWindowsPath

import numpy as np

from texsight.btf.stimuli import Cell, Trial
from texsight.errors import FileError
from texsight.tables.numbers import plain
from texsight.tables.table import Table, listed, shown, spelling_of, words_of
from texsight.tables.writing import as_given

_ACCURACY = {"accuracy", "correct", "success"}
_LEAST_CELLS = 3


def accuracy_of(table: Table, trials: Sequence[Trial]) -> dict[Cell, float]:
    """The mean of each cell's rows, which name a stimulus, or else a material and a filter."""
    near = [name for name in table.names if _ACCURACY & set(words_of(name))]
    named = [name for name in near if len(words_of(name)) == 1] or near
    if len(named) != 1:
        raise FileError(
            f"{table.path} needs one column of accuracy or correct; it has {listed(table.names)}"
        )
    values = table.numbers(named[0], truths=True)
    groups = defaultdict(list)
    for cell, value in zip(_cells(table, trials), values, strict=True):
        if np.isfinite(value):
            groups[cell].append(value)
    if len(groups) < _LEAST_CELLS:
        raise FileError(
            f"{table.path} has values for {len(groups)} combinations of material and filter; "
            f"a correlation needs at least {_LEAST_CELLS}"
        )
    return {cell: float(np.mean(values)) for cell, values in groups.items()}


def file_name(trial: Trial) -> str:
    """It gives nothing away."""
    return f"{trial.stimulus:03}.png"


def _cells(table: Table, trials: Sequence[Trial]) -> list[Cell]:
    columns = {spelling_of(name) for name in table.names}
    if (own := columns & {"stimulus", "file"}) and not {"material", "filter"} <= columns:
        by_number = {str(trial.stimulus): (trial.material, trial.filter) for trial in trials}
        stems = (PureWindowsPath(text).stem.lstrip("0") for text in table.texts(max(own)))
        return [by_number[each] for each in _known(table, "stimulus", stems, by_number)]
    materials, filters = (
        _known(table, name, table.texts(name), dict.fromkeys(getattr(t, name) for t in trials))
        for name in ("material", "filter")
    )
    return list(zip(materials, filters, strict=True))


def _known(table: Table, column: str, texts: Iterable[str], names: Collection[str]) -> list[str]:
    """The name that each text spells, whatever its letter case."""
    spellings = {plain(name): name for name in names} | {name: name for name in names}
    found = []
    for row, text in zip(table.rows, texts, strict=True):
        name = spellings.get(text) or spellings.get(plain(text)) or spellings.get(as_given(text))
        if name is None:
            raise FileError(
                f"{table.path}, row {row}: there is no {column} {shown(text)}; "
                f"choose from {listed(list(names))}"
            )
        found.append(name)
    return found
