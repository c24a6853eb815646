"""The analysis of many files, as records and as a report."""

from collections.abc import Iterable
from dataclasses import asdict
from functools import partial
from os import PathLike
from pathlib import Path

from texsight.batch.inputs import find_images
from texsight.batch.outcomes import OnRecord, Progress, Record, Survey
from texsight.batch.running import Batch
from texsight.imaging.entry import as_image
from texsight.imaging.outputs import FilePath, write_whole
from texsight.report.analysis import Card, card_of, contact_sheet
from texsight.report.pages import check_report
from texsight.structure import GRANULARITY_METHODS, REGULARITY_METHODS
from texsight.structure.analysis import Analysis, analyze


def analyze_files(
    paths: FilePath | Iterable[FilePath],
    *,
    report: FilePath | None = None,
    force: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    regularity_method: str = REGULARITY_METHODS.default,
    granularity_method: str = GRANULARITY_METHODS.default,
    progress: Progress | None = None,
    on_record: OnRecord | None = None,
) -> Survey:
    """Analyze files and folders on all cores. A bad file is listed, and the rest go on.

    Parameters
    ----------
    paths
        Files and folders; folders are searched to any depth.
    report
        Where to write a self-contained HTML report, if any texture could be analyzed.
    force
        Replace the report if it exists.
    workers
        How many files to work on at once; one for each core by default.
    scheduler
        The address of a Dask scheduler, whose workers then do the work.
    regularity_method, granularity_method
        As for `analyze`.
    progress
        Called after each file with (done, total, its failure or None).
    on_record
        Called with each record while the run goes on, in the order of the files.
    """
    REGULARITY_METHODS.check(regularity_method)
    GRANULARITY_METHODS.check(granularity_method)
    named = [paths] if isinstance(paths, str | PathLike) else list(paths)
    files, failures = find_images(named)
    if report is not None:
        check_report(report, force=force, inputs=files)
    job = partial(
        _examine,
        illustrate=report is not None,
        regularity_method=regularity_method,
        granularity_method=granularity_method,
    )
    batch, tell = Batch(workers, scheduler, progress), on_record or (lambda record: None)
    results: list[tuple[Record, Card | None]] = batch.gather(
        batch.stream(job, files), len(files), failures, lambda result: tell(result[0])
    )
    if report is not None and results:
        cards = [card for _, card in results if card]
        write_whole(report, contact_sheet(cards, failures, named=named))
    return Survey([record for record, _ in results], failures)


def _examine(path: Path, *, illustrate: bool, **methods: str) -> tuple[Record, Card | None]:
    image = as_image(path)
    analysis = analyze(image, **methods)
    record = _record(path, analysis)
    return record, card_of(record, image, analysis) if illustrate else None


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
