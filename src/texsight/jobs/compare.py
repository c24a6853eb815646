"""The comparison of two files or two folders, as records, maps and a report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from texsight.batch.inputs import find_images
from texsight.batch.mirroring import is_one_file
from texsight.batch.naming import stems_of
from texsight.batch.outcomes import Partial, Record, Survey
from texsight.batch.pairs import Pair, find_pairs, find_references
from texsight.batch.running import Batch, Running
from texsight.errors import FileError, OptionError
from texsight.imaging.arrays import to_unsigned
from texsight.imaging.documents import is_document
from texsight.imaging.entry import as_image
from texsight.imaging.outputs import FilePath, check_outputs, write_whole
from texsight.imaging.writing import write_drawing
from texsight.jobs.pairs import Plan, score_pair
from texsight.options import settings_of
from texsight.quality import METRICS
from texsight.quality.comparison import Comparison, compare
from texsight.quality.signatures import Signature
from texsight.report.comparison import MAX_PICTURED, PairCard, pair_card, pair_sheet
from texsight.report.pages import check_report

_TRIAL_PX = 192  # Large enough for every part of every metric.
_IMAGE_OPTIONS = "mask", "test_mask", "collection"


def compare_files(
    reference: FilePath,
    test: FilePath,
    metrics: str | Sequence[str] = (),
    *,
    options: Mapping[str, Any] | None = None,
    map: FilePath | None = None,
    report: FilePath | None = None,
    force: bool = False,
    **running: Unpack[Running],
) -> Survey:
    """`compare` files or folders, giving a record for each pair and metric.

    A metric that refuses a pair does not lose the others' scores.

    Parameters
    ----------
    reference, test
        Two files; a file and a folder; or two folders, whose files go together by place and name,
        whatever their suffixes. References may be signatures.
    options
        Each goes to every metric that takes it.
    map
        A PNG file for the first metric's map, or a folder for a folder's maps.
    report
        An HTML file.
    """
    options = options or {}
    if is_document(test) and not Path(test).is_dir():
        raise OptionError(f"{test} is a signature, which stands for the reference; name it first")
    pairs, failures = find_pairs(Path(reference), Path(test))
    plan, _ = planned(reference, metrics, options, needs_map=map is not None)
    inputs = [file for pair in pairs for file in pair] + [failure.path for failure in failures]
    inputs += _files_among(options)
    if report is not None:
        check_report(report, force=force, inputs=inputs)
    maps = {} if map is None else _map_paths(pairs, Path(test), map)
    check_outputs(maps.values(), force=force, inputs=inputs)

    batch, has_many = Batch(**running), len(pairs) > MAX_PICTURED
    job = partial(_examine, plan=plan, illustrate=report is not None and not has_many)
    tasks = [(pair, maps.get(pair)) for pair in pairs]
    cards: list[PairCard] = batch.map(
        job, tasks, failures, each=lambda card: batch.tell(card.records), path_of=_test_of
    )
    survey = Survey([record for card in cards for record in card.records], failures)
    if report is not None and cards:
        if has_many:
            cards = _with_the_worst_pictured(cards, plan, replace(batch, progress=None))
        write_whole(report, pair_sheet(cards, list(plan), failures, named=[reference, test]))
    return survey


def _with_the_worst_pictured(cards: list[PairCard], plan: Plan, batch: Batch) -> list[PairCard]:
    ordered = sorted(cards, key=lambda card: card.place(next(iter(plan))))
    worst = (card.records[0] for card in ordered[:MAX_PICTURED])
    tasks = [(Pair(Path(each["reference"]), Path(each["test"])), None) for each in worst]
    job = partial(_examine, plan=plan, illustrate=True)
    pictured: list[PairCard] = batch.map(job, tasks, [], path_of=_test_of)
    return pictured + ordered[MAX_PICTURED:]


def _test_of(task: tuple[Pair, Path | None]) -> Path:
    return task[0].test


def planned(
    reference: FilePath,
    metrics: str | Sequence[str],
    options: Mapping[str, Any],
    *,
    needs_map: bool,
) -> tuple[Plan, list[str]]:
    """The metrics with their options, and the names of all their parts.

    Unless named, the metric is a signature's own, or the default.
    """
    first = next(iter(find_references(Path(reference))[0]), "")
    signature = Signature.load(first) if is_document(first) else None
    named = [metrics] if isinstance(metrics, str) else metrics
    plan, parts = {}, dict[str, float]()
    for name in named or [signature.metric if signature else METRICS.default]:
        known = settings_of(METRICS[name].measure, {}, name)
        plan[name] = {key: value for key, value in options.items() if key in known}
    if unused := sorted(options.keys() - {key for taken in plan.values() for key in taken}):
        raise OptionError(f"none of the metrics {', '.join(plan)} has an option {unused[0]!r}")
    # A trial on a small picture refuses a bad option once, and before any long work.
    trial = np.zeros((_TRIAL_PX, _TRIAL_PX), np.uint8)
    for number, (name, taken) in enumerate(plan.items()):
        sizeless = {key: value for key, value in taken.items() if key not in _IMAGE_OPTIONS}
        found = compare(signature or trial, trial, name, **sizeless)
        parts |= found.details
        if needs_map and not number and found.map is None:
            source = "a signature" if signature else f"the metric {name!r}"
            raise OptionError(f"{source} gives no map; compare images by {METRICS.default!r} first")
    return plan, list(parts)


def _files_among(options: Mapping[str, Any]) -> list[Path]:
    """The images that options name. A bad one is refused once, and not for every pair."""
    values = [options.get(name) for name in _IMAGE_OPTIONS]
    values += [each for value in values if isinstance(value, list | tuple) for each in value]
    files, failures = find_images(value for value in values if isinstance(value, str | PathLike))
    if failures:
        raise FileError(failures[0].message)
    for file in files:
        as_image(file)
    return files


def _map_paths(pairs: list[Pair], test: Path, place: FilePath) -> dict[Pair, Path]:
    if is_one_file([test], place, [".png"]):
        return dict.fromkeys(pairs, Path(place))
    top = test if test.is_dir() else test.parent
    places = {pair: pair.test.relative_to(top).as_posix() for pair in pairs}
    stems = stems_of(places.values(), {})
    return {pair: Path(place, f"{stems[each]}.map.png") for pair, each in places.items()}


def _examine(task: tuple[Pair, Path | None], *, plan: Plan, illustrate: bool) -> Partial[PairCard]:
    pair, map_path = task
    signature = Signature.load(pair.reference) if is_document(pair.reference) else None
    scored = score_pair(pair, plan, signature)
    if scored.result is None:
        return Partial(None, scored.failures)
    reference, test, found = scored.result
    first = found.get(next(iter(plan)))
    if map_path and first and first.map is not None:
        write_drawing(map_path, to_unsigned(first.map, np.uint8))
    records = [_record(pair, each) for each in found.values()]
    card = pair_card(records, reference, test, first) if illustrate else PairCard(records)
    return Partial(card, scored.failures)


def _record(pair: Pair, found: Comparison) -> Record:
    return {
        "reference": str(pair.reference),
        "test": str(pair.test),
        "metric": found.metric,
        "score": found.score,
        "higher_is_better": found.higher_is_better,
        "verdict": found.verdict,
        "mainly": found.mainly,
        "approximate": found.approximate,
        "version": found.version,
        "details": dict(found.details),
    }
