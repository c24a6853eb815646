"""The inspection of many files, as records and as pictures."""

from contextlib import closing
from functools import partial
from typing import Unpack

import numpy as np

from texsight.batch.inputs import Paths, as_paths
from texsight.batch.mirroring import Mirror, Task
from texsight.batch.outcomes import Failure, Partial, Record, Survey
from texsight.batch.running import Batch, Outcomes, Running
from texsight.errors import OptionError
from texsight.imaging.outputs import FilePath, check_output, write_whole
from texsight.imaging.writing import write_drawing
from texsight.inspection.defects import Good, as_standard, find_defects
from texsight.inspection.standards import Standard
from texsight.options import check_positive
from texsight.report.inspection import Card, card_of, inspection_page
from texsight.report.pages import check_report

_ENDINGS = ".flaws.png", ".flaws.heat.png", ".flaws.mask.png"
_WHITE_HEAT = 4
_Result = tuple[Record, Card | None]


def inspect_files(
    paths: Paths,
    output: FilePath | None = None,
    *,
    good: Good | None = None,
    save_standard: FilePath | None = None,
    sensitivity: float = 1.0,
    report: FilePath | None = None,
    force: bool = False,
    **running: Unpack[Running],
) -> Survey:
    """`find_defects` in files and folders, giving a record for each image, even one that fails.

    `output`, a folder or one PNG file, gets each image's overlay, heat map and mask.
    `save_standard` is a .json file for what is learned from `good`. `report` is an HTML file.
    """
    check_positive("sensitivity", sensitivity)
    if save_standard and good is None:
        raise OptionError(
            "a standard is learned from sound samples; pass them (--good, or good= in Python)"
        )
    named = as_paths(paths)
    batch, mirror = Batch(**running), Mirror(named, output)
    standard = as_standard(good)
    reads = standard.files if standard else []
    tasks = mirror.tasks(_ENDINGS, one_file=[".png"], force=force, reads=reads)
    if report is not None:
        check_report(report, force=force, inputs=[*mirror.stems, *reads])
    if standard and save_standard:
        check_output(save_standard, force=force, inputs=reads)
        standard.save(save_standard)
    job = partial(
        _examine, standard=standard, sensitivity=sensitivity, illustrate=report is not None
    )
    results = batch.gather(
        _recorded(batch.stream(job, tasks)),
        len(tasks),
        mirror.failures,
        lambda result: batch.tell([result[0]]),
    )
    if report is not None and results:
        cards = [card for _, card in results if card]
        write_whole(report, inspection_page(cards, mirror.failures, named=named))
    return Survey([record for record, _ in results], mirror.failures)


def _examine(
    task: Task, standard: Standard | None, sensitivity: float, *, illustrate: bool
) -> _Result:
    file, outputs = task
    found = find_defects(file, standard, sensitivity=sensitivity)
    if outputs:
        write_drawing(outputs[0], found.picture())
        write_drawing(outputs[1], np.clip(found.map / _WHITE_HEAT, 0, 1))
        write_drawing(outputs[2], found.mask)
    record = {
        "file": str(file),
        "defective": found.defective,
        "score": found.score,
        "boxes": [box._asdict() for box in found.boxes],
        "output": str(outputs[0]) if outputs else None,
        "error": None,
    }
    return record, card_of(file, found) if illustrate else None


def _recorded(outcomes: Outcomes[_Result]) -> Outcomes[_Result | Partial[_Result]]:
    """With a record for each failure too."""
    with closing(outcomes):
        for index, outcome in outcomes:
            if isinstance(outcome, Failure):
                unknown = dict.fromkeys(("defective", "score", "boxes", "output"))
                record = {"file": str(outcome.path), **unknown, "error": outcome.message}
                yield index, Partial((record, None), [outcome])
            else:
                yield index, outcome
