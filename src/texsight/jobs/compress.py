"""The compression of many files, as records and as a report."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from texsight.batch.inputs import Paths, as_paths
from texsight.batch.mirroring import is_one_file
from texsight.batch.outcomes import Survey
from texsight.batch.running import Batch, Running
from texsight.coding import CODECS, DEFAULT_METRIC, DEFAULT_TARGET
from texsight.coding.budget import bytes_in
from texsight.coding.destinations import Destination, Folder, OneFile
from texsight.coding.library import Library
from texsight.coding.roles import checked_patterns, roles_of
from texsight.coding.settings import checked_settings
from texsight.errors import OptionError
from texsight.imaging.displays import EVERYDAY_DISPLAY, Display
from texsight.imaging.formats import BARE_CODESTREAMS, FORMAT_OF_SUFFIX, FORMATS
from texsight.imaging.outputs import FilePath
from texsight.report.compression import check_savings_report, savings_page


def compress_files(
    paths: Paths,
    output: FilePath,
    format: str | Iterable[str] = "auto",
    *,
    target: str | float | None = None,
    budget: int | str | None = None,
    metric: str = DEFAULT_METRIC,
    options: Mapping[str, Any] | None = None,
    display: str | Display = EVERYDAY_DISPLAY,
    role: str | Mapping[str, str] = "auto",
    alpha: str = "data",
    bits: int | None = None,
    search: bool = True,
    report: FilePath | None = None,
    force: bool = False,
    **running: Unpack[Running],
) -> Survey:
    """`compress` files and folders, giving a record for each image.

    Parameters
    ----------
    output
        A folder, in which the tree is mirrored and finished work is skipped; or, for one image, a
        file whose suffix names the format.
    budget
        In place of a target: bytes for the whole set, as a number or as text such as ``"20MB"``.
    role
        One for all files, or roles by pattern, as in ``{"*_bumps.png": "normal"}``.
    format, target, metric, options, display, alpha, bits, search
        As for `compress`.
    force
        Redo finished work, and replace files that no earlier run wrote.
    report
        An HTML file.
    """
    if budget is not None and target is not None:
        raise OptionError(f"target is {target!r} and budget is {budget}; pass only one of them")
    size = None if budget is None else bytes_in(budget)
    settings = checked_settings(
        format,
        target=DEFAULT_TARGET if target is None else target,
        metric=metric,
        options=options,
        display=display,
        alpha=alpha,
        bits=bits,
        search=search,
    )
    patterns = checked_patterns(role)
    batch, place, named = Batch(**running), Path(output), as_paths(paths)
    destination: Destination
    allowed = CODECS if format == "auto" else settings.formats
    suffixes = [e for name in allowed for e in FORMATS[name].suffixes if e not in BARE_CODESTREAMS]
    if is_one_file(named, output, suffixes):
        settings = replace(settings, formats=(FORMAT_OF_SUFFIX[place.suffix.lower()],))
        destination = OneFile(named[0], place, force=force)
    else:
        destination = Folder(named, place, force=force)
    if report is not None:
        replaces = force or destination.made_report(Path(report))
        check_savings_report(Path(report), place, force=replaces, inputs=destination.places)

    roles = roles_of(destination.places, patterns)
    survey = Library(destination, settings, roles, batch).compress(size)
    if report is not None and survey.records:
        page = savings_page(survey, settings, size, named=named, workers=batch.workers)
        destination.store_report(Path(report), page)
    return survey
