"""``texsight analyze``."""

import math
from functools import partial
from typing import Annotated, Any

import typer

import texsight as ts
from texsight.cli.listing import AsCsv, AsJson, print_table, run_and_list, style_of
from texsight.cli.options import Force, Paths, Report, Scheduler, Workers
from texsight.cli.terminal import finish, say_written
from texsight.structure import GRANULARITY_METHODS, REGULARITY_METHODS

_WORDS = "file", "kind"
_LATTICE_COLUMNS = "lattice_dy1", "lattice_dx1", "lattice_dy2", "lattice_dx2"


def analyze(
    paths: Paths,
    report: Report = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    regularity_method: Annotated[
        str, typer.Option(metavar="NAME", help=f"One of {', '.join(REGULARITY_METHODS)}.")
    ] = REGULARITY_METHODS.default,
    granularity_method: Annotated[
        str, typer.Option(metavar="NAME", help=f"One of {', '.join(GRANULARITY_METHODS)}.")
    ] = GRANULARITY_METHODS.default,
) -> None:
    """Say how regular and how fine textures look.

    Prints each texture's regularity (0 to 1), kind (regular, hybrid or irregular), granularity
    (higher is finer), the size of its primitive and its lattice. A bad file is reported, the rest
    go on, and the exit status is 1.
    """
    survey = run_and_list(
        "Analyzing",
        style_of(as_json, as_csv),
        partial(
            ts.analyze_files,
            paths,
            report=report,
            force=force,
            workers=workers,
            scheduler=scheduler,
            regularity_method=regularity_method,
            granularity_method=granularity_method,
        ),
        _brief,
        words=_WORDS,
        flat=_flat,
    )
    say_written(report, had_results=bool(survey.records))
    finish(survey.failures)


def print_analyses(records: list[dict[str, Any]]) -> None:
    """The main figures, for people."""
    print_table([_brief(record) for record in records], words=_WORDS)


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    row = dict(record)
    across, down = row.pop("lattice") or [[None, None]] * 2
    return row | dict(zip(_LATTICE_COLUMNS, [*across, *down], strict=True))


def _brief(record: dict[str, Any]) -> dict[str, str]:
    lengths = [f"{math.hypot(*vector):.1f}" for vector in record["lattice"] or []]
    return {
        "file": record["file"],
        "regularity": f"{record['regularity']:.2f}",
        "kind": record["kind"],
        "granularity": f"{record['granularity']:.2f}",
        "primitive": f"{record['primitive_size_px']:.1f} px",
        "lattice": f"{' x '.join(lengths)} px" if lengths else "-",
    }
