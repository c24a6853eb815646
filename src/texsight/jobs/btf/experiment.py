"""The experiment of Filip et al.: stimuli, their key, and the descriptors' responses."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Unpack

import numpy as np

from texsight.batch.inputs import Paths, as_paths
from texsight.batch.outcomes import Failure, Record, Survey
from texsight.batch.running import Batch, Running
from texsight.btf.files import read
from texsight.btf.names import CONDITIONS, CUBE_PX, FILTERS, QUADRANT_RANGE_PX
from texsight.btf.responses import VARIANTS, Reading, reading_of, responses_of
from texsight.btf.stimuli import Cell, Trial, cubes_of, stimulus_of, trials_of
from texsight.errors import FileError, OptionError
from texsight.imaging.arrays import Doubles
from texsight.imaging.outputs import FilePath, check_outputs, draft_folder, make_folder, write_whole
from texsight.imaging.writing import write_image
from texsight.jobs.btf.accuracy import accuracy_of, file_name
from texsight.options import check_whole
from texsight.report.btf_experiment import figure_of, page_of
from texsight.statistics.correlation import pearson
from texsight.tables.reading import read_table
from texsight.tables.writing import csv_bytes

_FILES = "key.csv", "responses.csv", "figure.png", "report.html"


def btf_experiment(
    paths: Paths,
    output: FilePath | None = None,
    *,
    accuracy: FilePath | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    seed: int = 0,
    size_px: int = CUBE_PX,
    force: bool = False,
    **running: Unpack[Running],
) -> Survey:
    """Make the stimuli of Filip et al. from BTF files, giving a record for each descriptor.

    A record has the mean response to the filters "A", "B" and "C", and its "correlation" with
    observers. Without one of its materials it is another experiment, so a bad file raises an error.

    Parameters
    ----------
    output
        A folder for the stimuli, their key, the responses to each, a figure and a report.
    accuracy
        A table of how often observers found the odd cube, by stimulus or by material and filter.
    decimal, encoding
        Of that table, if it leaves them open.
    seed
        Of the stimuli's numbers and of their odd quadrants.
    size_px
        The side of each quadrant, from 160 to 1000.
    """
    check_whole("seed", seed, 0)
    check_whole("size_px", size_px, *QUADRANT_RANGE_PX)
    batch, paths = Batch(**running), as_paths(paths)
    output, accuracy = (None if each is None else Path(each) for each in (output, accuracy))
    sources = _materials(paths)
    trials = trials_of(list(sources), seed)
    people = None
    if accuracy is not None:
        people = accuracy_of(read_table(accuracy, decimal=decimal, encoding=encoding), trials)
    if output is not None:
        outputs = [*(output / _place(trial) for trial in trials), *(output / n for n in _FILES)]
        check_outputs(outputs, force=force, inputs=filter(None, [*paths, accuracy]))
        make_folder(output / "stimuli")

    # Stimuli replace those of an earlier run only together with their key.
    with nullcontext() if output is None else draft_folder(output) as drafts:
        responses = _responses(sources, trials, drafts, size_px, batch)
        materials = list(sources)
        records = [_summary(name, values, materials, people) for name, values in responses.items()]
        if output is not None and drafts is not None:
            contents = (
                csv_bytes(map(_key_row, trials)),
                csv_bytes(_key_row(t) | _responses_to(t, materials, responses) for t in trials),
                figure_of(materials, responses, people),
                page_of(materials, responses, people, records, drafts / file_name(trials[0])),
            )
            for trial in trials:
                write_whole(output / _place(trial), (drafts / file_name(trial)).read_bytes())
            for name, content in zip(_FILES, contents, strict=True):
                write_whole(output / name, content)
    batch.tell(records)
    return Survey(records, [])


def _responses(
    sources: Mapping[str, Path],
    trials: Sequence[Trial],
    drafts: Path | None,
    size_px: int,
    batch: Batch,
) -> dict[str, Doubles]:
    """(materials, conditions, filters) for each variant."""
    tasks = [(path, [t for t in trials if t.material == name]) for name, path in sources.items()]
    failures: list[Failure] = []
    job = partial(_readings, drafts=drafts, size_px=size_px)
    readings = batch.map(job, tasks, failures, slow=True)
    if failures:
        raise FileError(f"the experiment needs all its materials: {failures[0].message}")
    return {
        name: values.reshape(len(sources), len(CONDITIONS), len(FILTERS))
        for name, values in responses_of([each for own in readings for each in own]).items()
    }


def _place(trial: Trial) -> str:
    return f"stimuli/{file_name(trial)}"


def _materials(paths: Sequence[Path]) -> dict[str, Path]:
    sources: dict[str, Path] = {}
    for path in paths:
        read(path).check_whole()
        name = path.resolve().name if path.is_dir() else path.stem
        if name in sources:
            raise OptionError(f"{sources[name]} and {path} are both called {name!r}; rename one")
        sources[name] = path
    if not sources:
        raise OptionError("the experiment has no material; name at least one BTF")
    return sources


def _readings(task: tuple[Path, list[Trial]], drafts: Path | None, size_px: int) -> list[Reading]:
    path, trials = task
    readings = []
    for condition, (original, degraded) in enumerate(cubes_of(read(path), size_px), 1):
        readings.append(reading_of(original, list(degraded.values())))
        for trial in trials:
            if drafts is not None and trial.condition == condition:
                stimulus = stimulus_of(original.image, degraded[trial.filter], trial.odd)
                write_image(drafts / file_name(trial), stimulus)
    return readings


def _key_row(trial: Trial) -> Record:
    return {
        "stimulus": trial.stimulus,
        "file": _place(trial),
        "material": trial.material,
        "filter": trial.filter,
        "condition": trial.condition,
        **CONDITIONS[trial.condition - 1]._asdict(),
        "odd": trial.odd,
    }


def _responses_to(trial: Trial, materials: list[str], responses: Mapping[str, Doubles]) -> Record:
    place = materials.index(trial.material), trial.condition - 1, list(FILTERS).index(trial.filter)
    return {name: float(values[place]) for name, values in responses.items()}


def _summary(
    name: str, values: Doubles, materials: list[str], people: Mapping[Cell, float] | None
) -> Record:
    """As in the paper, responses are averaged over the conditions before they are correlated."""
    means = values.mean(axis=1)
    overall = dict(zip(FILTERS, means.mean(axis=0).tolist(), strict=True))
    record: Record = {
        "variant": name,
        **overall,
        "order": _order(overall),
        "materials_as_people": int((np.diff(means) > 0).all(axis=1).sum()),
        "materials": len(materials),
        "correlation": None,
        "published": VARIANTS[name],
    }
    if people:
        ours = [
            means[materials.index(each), list(FILTERS).index(filter)] for each, filter in people
        ]
        record["correlation"] = pearson(np.array(ours), np.array(list(people.values())))
    return record


def _order(responses: Mapping[str, float]) -> str:
    """The filters from the least response to the most, with "=" between those that tie."""
    levels = sorted(set(responses.values()))
    return "".join("=".join(n for n in responses if responses[n] == level) for level in levels)
