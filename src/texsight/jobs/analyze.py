"""The analysis of many files, as records and as a report."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Unpack

from texsight.batch.inputs import Paths, as_paths, find_images
from texsight.batch.outcomes import Record, Survey
from texsight.batch.running import Batch, Running
from texsight.imaging.entry import as_image
from texsight.imaging.outputs import FilePath, write_whole
from texsight.report.analysis import MAX_EXPLAINED, Card, card_of, contact_sheet
from texsight.report.pages import check_report
from texsight.structure import GRANULARITY_METHODS, REGULARITY_METHODS
from texsight.structure.analysis import Analysis, analyze


def analyze_files(
    paths: Paths,
    *,
    regularity_method: str = REGULARITY_METHODS.default,
    granularity_method: str = GRANULARITY_METHODS.default,
    report: FilePath | None = None,
    force: bool = False,
    **running: Unpack[Running],
) -> Survey:
    """`analyze` files and folders, giving a record for each image.

    `report` is an HTML file, written if any texture could be analyzed.
    """
    REGULARITY_METHODS.check(regularity_method)
    GRANULARITY_METHODS.check(granularity_method)
    named = as_paths(paths)
    files, failures = find_images(named)
    if report is not None:
        check_report(report, force=force, inputs=files)
    job = partial(
        _examine,
        regularity_method=regularity_method,
        granularity_method=granularity_method,
    )
    batch, step = Batch(**running), -(-len(files) // MAX_EXPLAINED)
    tasks = [(file, None if report is None else n % step == 0) for n, file in enumerate(files)]
    results: list[tuple[Record, Card | None]] = batch.map(
        job, tasks, failures, each=lambda result: batch.tell([result[0]])
    )
    if report is not None and results:
        cards = [card for _, card in results if card]
        write_whole(report, contact_sheet(cards, failures, named=named))
    return Survey([record for record, _ in results], failures)


def _examine(task: tuple[Path, bool | None], **methods: str) -> tuple[Record, Card | None]:
    """With the file comes whether its card is to be explained, or None if there is no report."""
    path, explain = task
    image = as_image(path)
    analysis = analyze(image, **methods)
    record = _record(path, analysis)
    return record, None if explain is None else card_of(record, image, analysis, explain=explain)


def _record(path: Path, analysis: Analysis) -> Record:
    return {
        "file": str(path),
        "width": analysis.size[1],
        "height": analysis.size[0],
        "regularity": analysis.regularity,
        "kind": analysis.kind,
        "granularity": analysis.granularity,
        "primitive_size_px": analysis.primitive_size_px,
        "lattice": None if analysis.lattice is None else analysis.lattice.tolist(),
        "distinctness": analysis.structure.distinctness,
        **asdict(analysis.structure.cues),
        "regularity_method": analysis.regularity_method,
        "granularity_method": analysis.granularity_method,
    }
