"""From a study's folder, or a table, to its results, their report and their export."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from texsight.batch.inputs import Paths, as_paths
from texsight.batch.running import Batch, Running
from texsight.errors import OptionError
from texsight.gaze.screens import Screen
from texsight.imaging.outputs import FilePath, write_whole
from texsight.jobs.gaze.looks import Setup, study_of
from texsight.options import check_whole
from texsight.report.pages import check_report
from texsight.studies.collected import collected
from texsight.studies.database import FILE, Study
from texsight.studies.exporting import check_export, write_export
from texsight.studies.responses import responses_of
from texsight.studies.results import StudyResults, results_of
from texsight.tables.reading import read_table


def study_results(
    source: FilePath,
    metrics: str | Sequence[str] | None = None,
    *,
    options: Mapping[str, Any] | None = None,
    exclude: str | Sequence[str] = (),
    screening: bool = True,
    originals: str | None = None,
    chance: float | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    gaze: Paths = (),
    screen: Screen | None = None,
    reading: Mapping[str, Any] | None = None,
    detection: Mapping[str, Any] | None = None,
    seed: int = 0,
    report: FilePath | None = None,
    export: FilePath | None = None,
    force: bool = False,
    **running: Unpack[Running],
) -> StudyResults:
    """Screen a study's observers, sum up their answers, and `evaluate` metrics against those.

    Parameters
    ----------
    source
        The folder of `new_study`, or a CSV or TSV file of answers.
    metrics
        Of those that suit the stimuli; by default all.
    options
        Each goes to every metric that takes it.
    exclude
        Observers to leave out.
    screening
        Also leave out those whom ITU-R BT.500 rejects.
    originals
        In a table, a part of the names of the stimuli that are their sources' originals.
    chance
        In a table of right and wrong answers, that of guessing right; 0.25 by default.
    decimal, encoding
        A table's decimal mark and code page, where it leaves them open.
    gaze
        An eye tracker's recordings, or their folders.
    screen, reading, detection
        For those: the `gaze.Screen`, and the options of `gaze.read` and of `detect_fixations`.
    seed
        Of the metrics' intervals and p-values.
    report, export
        An HTML file; a folder for the images and all tables.
    """
    batch, source, recordings = Batch(**running), Path(source), as_paths(gaze)
    check_whole("seed", seed, 0)
    if source.is_dir() or source.name == FILE:
        if originals is not None or chance is not None:
            raise OptionError("--originals and --chance are for a table; a study knows its own")
        responses = responses_of(Study(source if source.is_dir() else source.parent))
    else:
        table = read_table(source, decimal=decimal, encoding=encoding)
        responses = collected(table, originals, chance)
    if report is not None:
        check_report(report, force=force, inputs=[source, *recordings])
    if export is not None:
        check_export(Path(export), responses, force=force, inputs=[source, *recordings])

    setup = Setup(screen=screen, reading=reading or {}, detection=detection or {})
    seen = study_of(recordings, setup, batch) if recordings else None
    results = results_of(
        responses,
        exclude=[exclude] if isinstance(exclude, str) else exclude,
        screening=screening,
        metrics=[metrics] if isinstance(metrics, str) else metrics,
        options=options or {},
        looks=seen.looks if seen else None,
        seed=seed,
        batch=batch,
        failures=seen.failures if seen else [],
    )
    batch.tell(results.tables["stimuli"])
    if report is not None:
        from texsight.studies.reporting import page_of  # Matplotlib is slow to load.

        write_whole(report, page_of(results))
    if export is not None:
        write_export(Path(export), results)
    return results
