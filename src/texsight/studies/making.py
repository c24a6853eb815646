"""A new study's folder."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np

from texsight.batch.inputs import Paths, as_paths
from texsight.batch.mirroring import Mirror
from texsight.batch.outcomes import Failure, Record, Survey
from texsight.batch.running import Batch, Running
from texsight.errors import FileError, OptionError
from texsight.imaging.entry import as_image
from texsight.imaging.outputs import FilePath, draft_folder, make_folder, write_errors
from texsight.imaging.writing import encode_image
from texsight.options import Choices, check_choice, check_whole
from texsight.studies import database
from texsight.studies.cubes import KEY_FILE, Cubes, cubes_in
from texsight.studies.database import Stimulus, Study, image_path
from texsight.studies.designs import BREAK_EVERY, DESIGNS, OBSERVERS, PRACTICE
from texsight.studies.drafts import Draft, Subject, drafts_of, practice_of
from texsight.studies.pictures import Size
from texsight.studies.versions import Brought, Shelf, Synthesized, Version, versions_of


class _Task(NamedTuple):
    file: Path
    subject: Subject
    first_id: int


class _Stored(NamedTuple):
    stimulus: Stimulus
    size: Size
    """Of one of its pictures."""


def new_study(
    design: str,
    paths: Paths,
    output: FilePath,
    *,
    degradations: Choices = (),
    synthesizers: Choices = (),
    results: Paths = (),
    size_px: int | None = None,
    repeats: int = 1,
    observers: int = OBSERVERS,
    break_every: int = BREAK_EVERY,
    seed: int = 0,
    **running: Unpack[Running],
) -> Survey:
    """Make a study for `texsight study serve`, giving a record for each trial but the practice.

    A bad texture is listed and left out. The folder is made whole or, without a trial, not at all.

    Parameters
    ----------
    design
        ``"regularity"``, ``"fidelity"`` or ``"oddity"``.
    paths
        Textures and their folders; or, for oddity, the folder of `btf experiment`.
    output
        A new folder. A study is never replaced.
    degradations, synthesizers
        A name, or a list of names and (name, options) pairs. Each is a condition.
    results
        Folders, each a condition, of images that are called like their originals. Several of one
        original, such as `wall.seed1.png` and `wall.seed2.png`, are a repeat each.
    size_px
        The most that a picture shows of each side of a texture: 512, or 400 for oddity.
    repeats
        Oddity trials for each texture and condition, each with other crops and another seed.
    observers
        How many links to make.
    break_every
        Trials between breaks.
    seed
        Of the observers' orders, the odd quadrants, the crops, and the syntheses and noise.
    """
    check_choice("the design", design, list(DESIGNS))
    size_px = DESIGNS[design].size_px if size_px is None else size_px
    check_whole("size_px", size_px, 32, 2048)
    check_whole("observers", observers, 0, database.MAX_OBSERVERS)
    check_whole("break_every", break_every, 1, 10**6)
    check_whole("seed", seed, 0, 2**32)
    batch, named, output = Batch(**running), as_paths(paths), Path(output)
    has_cubes = design == "oddity" and len(named) == 1 and (named[0] / KEY_FILE).is_file()
    check_whole("repeats", repeats, 1, 100 if design == "oddity" and not has_cubes else 1)
    versions = versions_of(degradations, synthesizers, results)
    if bool(versions) == (design == "regularity" or has_cubes):
        wants = "takes no" if versions else "needs"
        raise OptionError(f"this study {wants} --degradation, --synthesizer or --results")
    if os.path.lexists(output) and (not output.is_dir() or any(output.iterdir())):
        raise FileError(
            f"cannot write {output}: it exists, and may hold answers; name a new folder"
        )
    make_folder(output.absolute().parent)

    failures: list[Failure] = []
    with write_errors(output), draft_folder(output.absolute().parent) as scratch:
        folder = Path(scratch, "study")
        make_folder(folder / "stimuli")
        if has_cubes:
            cubes = [(each, n) for n, each in enumerate(cubes_in(named[0]), PRACTICE + 1)]
            made = batch.map(partial(_copy, folder=folder), cubes, failures)
        else:
            tasks = _tasks(_sources(named, output, versions, failures), repeats, seed)
            job = partial(_make, design=design, folder=folder, size_px=size_px, seed=seed)
            is_slow = any(isinstance(each, Synthesized) for each in versions)
            made = batch.map(job, tasks, failures, slow=is_slow)
        if trials := [each for own in made for each in own]:
            height, width = (min(size_px, max(each.size[n] for each in trials)) for n in (0, 1))
            practice = _stored(folder, practice_of(design, (height, width)), 1, is_practice=True)
            stimuli = [each.stimulus for each in practice + trials]
            database.create(folder, design, stimuli, seed, break_every)
            Study(folder).invite(observers)
            folder.replace(output.resolve())
    records = [_record(output, *each) for each in trials]
    batch.tell(records)
    return Survey(records, failures)


def _sources(
    paths: list[Path], output: Path, versions: Sequence[Version], failures: list[Failure]
) -> list[tuple[Path, str, list[Version]]]:
    """Each texture's file, name and versions, if it has a result in every folder of them."""
    mirror = Mirror(paths, output)
    failures += mirror.failures
    shelves = {e.folder: Shelf(e.folder, failures) for e in versions if isinstance(e, Brought)}
    sources = []
    for file, source in mirror.stems.items():
        if any(file.resolve().is_relative_to(folder.resolve()) for folder in shelves):
            continue
        found = {folder: shelf.results_of(source, file) for folder, shelf in shelves.items()}
        if lacking := [folder for folder, files in found.items() if not files]:
            failures.append(Failure(file, f"{file}: {lacking[0]} has no result of that name"))
            continue
        own = [e._replace(files=found[e.folder]) if isinstance(e, Brought) else e for e in versions]
        sources.append((file, source, own))
    return sources


def _tasks(sources: list[tuple[Path, str, list[Version]]], repeats: int, seed: int) -> list[_Task]:
    """A texture has as many trials in each condition, and each quadrant is odd equally often."""
    counts = [
        max([repeats, *(len(each.files) for each in versions if isinstance(each, Brought))])
        for *_, versions in sources
    ]
    total = sum(count * len(each[2]) for count, each in zip(counts, sources, strict=True))
    random = np.random.default_rng(seed)
    quadrants = iter(random.permutation((np.arange(total) + random.integers(4)) % 4 + 1).tolist())
    tasks, first_id = [], PRACTICE + 1
    for (file, source, versions), count in zip(sources, counts, strict=True):
        odds = [list(islice(quadrants, count)) for _ in versions]
        tasks.append(_Task(file, Subject(source, versions, odds), first_id))
        first_id += count * len(versions) + 1
    return tasks


def _make(task: _Task, design: str, folder: Path, size_px: int, seed: int) -> list[_Stored]:
    drafts = drafts_of(design, as_image(task.file), task.subject, (size_px, size_px), seed)
    return _stored(folder, drafts, task.first_id)


def _copy(task: tuple[Cubes, int], folder: Path) -> list[_Stored]:
    return _stored(folder, [task[0].draft()], task[1])


def _stored(
    folder: Path, drafts: Iterable[Draft], first_id: int, *, is_practice: bool = False
) -> list[_Stored]:
    stored = []
    for number, draft in enumerate(drafts, first_id):
        for part, picture in draft.parts.items():
            with write_errors(path := image_path(folder, number, part)):
                path.write_bytes(encode_image(picture, "png"))
        height, width = draft.parts["shown"].shape[:2]
        name, source, condition = (
            each.encode(errors="backslashreplace").decode() for each in draft[:3]
        )
        stimulus = Stimulus(
            number, name, source, condition, is_practice, draft.odd, height, width, draft.scores
        )
        one = draft.parts.get("test", draft.parts["shown"])
        stored.append(_Stored(stimulus, (len(one), one.shape[1])))
    return stored


def _record(output: Path, stimulus: Stimulus, size: Size) -> Record:
    return {
        "stimulus": stimulus.name,
        "source": stimulus.source,
        "condition": stimulus.condition,
        "output": str(image_path(output, stimulus.id)),
        "width": stimulus.width,
        "height": stimulus.height,
        "picture_width": size[1],
        "picture_height": size[0],
    }
