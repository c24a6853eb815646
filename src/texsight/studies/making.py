"""A new study's folder."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from texsight.batch.catalogue import Catalogue
from texsight.batch.mirroring import Mirror
from texsight.batch.outcomes import Failure
from texsight.batch.running import Batch
from texsight.errors import FileError, OptionError
from texsight.imaging.entry import as_image
from texsight.imaging.outputs import draft_folder, make_folder, write_errors
from texsight.imaging.writing import write_image
from texsight.jobs.degrade import check_step
from texsight.options import check_choice, check_whole
from texsight.studies import database
from texsight.studies.database import Stimulus, Study, image_path
from texsight.studies.designs import DESIGNS, REFERENCE
from texsight.studies.drafts import KEY_FILE, Cubes, Draft, cubes_in, drafts_of, practice_of
from texsight.studies.versions import Brought, Degraded, Synthesized, Version
from texsight.synthesis import SYNTHESIZERS


class _Task(NamedTuple):
    file: Path
    source: str
    versions: list[Version]
    odds: list[list[int]]
    first_id: int


def new_study(
    kind: str,
    paths: Sequence[str],
    output: Path,
    *,
    versions: Sequence[Version],
    size_px: int | None,
    repeats: int,
    observers: int,
    break_every: int,
    seed: int,
    batch: Batch,
) -> tuple[Study | None, list[Failure]]:
    """The folder is made whole or not at all. A bad texture is listed and left out."""
    check_choice("the design", kind, list(DESIGNS))
    size_px = DESIGNS[kind].size_px if size_px is None else size_px
    check_whole("size_px", size_px, 32, 2048)
    check_whole("repeats", repeats, 1, 100 if kind == "oddity" else 1)
    check_whole("observers", observers, 0, database.MAX_OBSERVERS)
    check_whole("break_every", break_every, 1, 10**6)
    check_whole("seed", seed, 0, 2**32)
    has_cubes = kind == "oddity" and len(paths) == 1 and Path(paths[0], KEY_FILE).is_file()
    _check_versions(versions, needed=kind != "regularity" and not has_cubes)
    if os.path.lexists(output) and (not output.is_dir() or any(output.iterdir())):
        raise FileError(
            f"cannot write {output}: it exists, and may hold answers; name a new folder"
        )
    make_folder(output.absolute().parent)

    failures: list[Failure] = []
    with write_errors(output), draft_folder(output.absolute().parent) as scratch:
        folder = Path(scratch, "study")
        make_folder(folder / "stimuli")
        practice = _stored(folder, practice_of(kind, size_px), 1, is_practice=True)
        first_id = len(practice) + 1
        if has_cubes:
            cubes = list(enumerate(cubes_in(Path(paths[0])), first_id))
            copy = partial(_copy, folder=folder)
            made = batch.map(copy, cubes, failures, path_of=lambda each: each[1].file)
        else:
            tasks = _tasks(paths, output, versions, repeats, seed, first_id, failures)
            job = partial(_make, kind=kind, folder=folder, size_px=size_px, seed=seed)
            is_slow = any(isinstance(each, Synthesized) for each in versions)
            made = batch.map(job, tasks, failures, slow=is_slow)
        trials = [each for own in made for each in own]
        if not trials:
            return None, failures
        database.create(folder, kind, practice + trials, seed, break_every)
        Study(folder).invite(observers)
        folder.replace(output.resolve())
    return Study(output), failures


def _check_versions(versions: Sequence[Version], *, needed: bool) -> None:
    if needed != bool(versions):
        options = "--degradation, --synthesizer or --results"
        raise OptionError(
            f"this study needs {options}" if needed else f"this study takes no {options}"
        )
    names = [REFERENCE, *(each.condition for each in versions)]
    for each in versions:
        if names.count(each.condition) > 1:
            raise OptionError(f"two conditions are called {each.condition!r}; rename or drop one")
        if isinstance(each, Synthesized):
            SYNTHESIZERS.check(each.condition)
        elif isinstance(each, Degraded):
            check_step((each.name, each.options))
        elif not each.path.is_dir():
            raise FileError(
                f"{each.path} is no folder; name one of results, called like their sources"
            )


def _tasks(
    paths: Sequence[str],
    output: Path,
    versions: Sequence[Version],
    repeats: int,
    seed: int,
    first_id: int,
    failures: list[Failure],
) -> list[_Task]:
    """Each quadrant is the odd one equally often."""
    mirror = Mirror(paths, output)
    failures += mirror.failures
    brought = {
        each: Catalogue([each.path], failures) for each in versions if isinstance(each, Brought)
    }
    sources = {
        file: source
        for file, source in mirror.stems.items()
        if not any(file.resolve().is_relative_to(each.path.resolve()) for each in brought)
    }
    trials, random = len(versions) * repeats, np.random.default_rng(seed)
    odds = random.permutation((np.arange(len(sources) * trials) + random.integers(4)) % 4 + 1)
    ids, tasks = count(first_id, trials + 1), []
    for (file, source), own in zip(
        sources.items(), odds.reshape(len(sources), len(versions), repeats), strict=True
    ):
        found = {
            each: images.image_of(f"{source.removesuffix(file.suffix)}{file.suffix}", file)
            for each, images in brought.items()
        }
        if lacking := [each.path for each, path in found.items() if path is None]:
            failures.append(Failure(file, f"{file}: {lacking[0]} has no result of that name"))
            continue
        chosen = [
            Brought(e.condition, found[e] or file) if isinstance(e, Brought) else e
            for e in versions
        ]
        tasks.append(_Task(file, source, chosen, own.tolist(), next(ids)))
    return tasks


def _make(task: _Task, kind: str, folder: Path, size_px: int, seed: int) -> list[Stimulus]:
    drafts = drafts_of(
        kind, task.source, as_image(task.file), task.versions, task.odds, size_px, seed
    )
    return _stored(folder, drafts, task.first_id)


def _copy(task: tuple[int, Cubes], folder: Path) -> list[Stimulus]:
    return _stored(folder, [task[1].draft()], task[0])


def _stored(
    folder: Path, drafts: Iterable[Draft], first_id: int, *, is_practice: bool = False
) -> list[Stimulus]:
    stimuli = []
    for number, draft in enumerate(drafts, first_id):
        for part, picture in draft.parts.items():
            write_image(image_path(folder, number, part), picture)
        height, width = draft.parts["shown"].shape[:2]
        name, source, condition = (
            each.encode(errors="backslashreplace").decode() for each in draft[:3]
        )
        stimuli.append(
            Stimulus(
                number, name, source, condition, is_practice, draft.odd, height, width, draft.scores
            )
        )
    return stimuli
