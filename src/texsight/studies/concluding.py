"""From a study's folder, or a table, to its results, their report and their export."""

from collections.abc import Sequence
from pathlib import Path

from texsight.batch.running import Batch
from texsight.errors import OptionError
from texsight.imaging.outputs import write_whole
from texsight.jobs.gaze.looks import Setup, study_of
from texsight.report.pages import check_report
from texsight.studies.collected import collected
from texsight.studies.database import FILE, Study
from texsight.studies.exporting import check_export, export
from texsight.studies.responses import responses_of
from texsight.studies.results import Results, results_of
from texsight.tables.reading import read_table


def conclude(
    source: Path,
    *,
    reference: str | None,
    chance: float | None,
    excluded: Sequence[str],
    screening: bool,
    metrics: Sequence[str],
    recordings: Sequence[str],
    setup: Setup,
    report: Path | None,
    folder: Path | None,
    force: bool,
    batch: Batch,
) -> Results:
    if source.is_dir() or source.name == FILE:
        if reference is not None or chance is not None:
            raise OptionError("--reference and --chance are for a table; a study knows its own")
        responses = responses_of(Study(source if source.is_dir() else source.parent))
    else:
        decimal, encoding = (setup.reading.get(name) for name in ("decimal", "encoding"))
        responses = collected(
            read_table(source, decimal=decimal, encoding=encoding), reference, chance
        )
    inputs = [source, *map(Path, recordings)]
    if report is not None:
        check_report(report, force=force, inputs=inputs)
    if folder is not None:
        check_export(folder, responses, force=force, inputs=inputs)

    gaze = study_of(recordings, setup, batch) if recordings else None
    looks = None if gaze is None else gaze.looks
    results = results_of(
        responses, excluded=excluded, screening=screening, metrics=metrics, looks=looks, batch=batch
    )
    results.failures += [] if gaze is None else gaze.failures
    if report is not None:
        from texsight.studies.reporting import page_of  # Matplotlib is slow to load.

        write_whole(report, page_of(results))
    if folder is not None:
        export(folder, results)
    return results
