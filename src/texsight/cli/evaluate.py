"""``texsight evaluate``."""

import shutil
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

import texsight as ts
from texsight.cli.listing import AsCsv, AsJson, Style, print_csv, print_json, print_table, style_of
from texsight.cli.options import (
    Force,
    MethodOptions,
    Metrics,
    Report,
    Scheduler,
    Workers,
    metrics_in,
    parsed_options,
)
from texsight.cli.terminal import finish, progress_bar, say, say_written
from texsight.imaging.displays import DISPLAYS

MetricDisplay = Annotated[
    str | None,
    typer.Option(metavar="NAME", help=f"For fidelity and vdp: one of {', '.join(DISPLAYS)}."),
]
Seed = Annotated[int, typer.Option(metavar="N", min=0, help="Of the intervals and p-values.")]


def _column(help: str, *names: str) -> Any:
    return typer.Option(*names, metavar="COLUMN", help=help)


def evaluate(
    table: Annotated[
        Path, typer.Argument(metavar="TABLE", help="A CSV or TSV file with a row of column names.")
    ],
    opinion: Annotated[
        str | None, _column("What people said; by default the one named like MOS or rating.")
    ] = None,
    higher_opinion: Annotated[
        str | None,
        typer.Option(metavar="better|worse", help="By default better for MOS, and worse for DMOS."),
    ] = None,
    scores: Annotated[
        list[str] | None,
        _column("Scores to evaluate; repeatable. By default all other numbers.", "--score"),
    ] = None,
    metrics: Metrics = None,
    display: MetricDisplay = None,
    options: MethodOptions = None,
    reference: Annotated[str | None, _column("The reference images' paths.")] = None,
    test: Annotated[str | None, _column("The test images' paths.")] = None,
    by: Annotated[str | None, _column("Also evaluate the rows of each value in it.")] = None,
    pool: Annotated[
        str | None, _column('Average the rows of each value in it; by default "pool".')
    ] = None,
    decimal: Annotated[
        str | None,
        typer.Option(metavar="MARK", help="The decimal mark, . or , if the table leaves it open."),
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Such as cp1251, if neither Unicode nor Western."),
    ] = None,
    seed: Seed = 0,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write scatter plots: .png, .svg or .pdf.")
    ] = None,
    report: Report = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Say how well metrics agree with people's opinions.

    The table has a column of opinions, and either columns of scores or two columns of image paths,
    such as "reference" and "test", relative to its folder, for --metric to score. The CSV of
    `compare` will do, with opinions added. Prints whether each metric runs the right way, its PLCC
    after a logistic fit and its SROCC, with intervals and p-values, then the plain correlation R,
    RMSE and MAE. A bad pair is reported, the rest go on, and the exit status is 1.
    """
    style = style_of(as_json, as_csv)
    with progress_bar("Evaluating") as progress:
        agreement = ts.evaluate_table(
            table,
            metrics_in(metrics),
            options=parsed_options(options) | ({"display": display} if display else {}),
            opinion=opinion,
            higher_opinion=higher_opinion,
            scores=scores or (),
            reference=reference,
            test=test,
            by=by,
            pool=pool,
            decimal=decimal,
            encoding=encoding,
            seed=seed,
            plot=plot,
            report=report,
            force=force,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    if opinion is None or higher_opinion != agreement.higher_opinion:
        way = f", where higher is {agreement.higher_opinion}" if agreement.higher_opinion else ""
        say(f"The opinions are in the column {agreement.opinion!r}{way}")
    if style is Style.JSON:
        print_json(agreement.records)
    elif style is Style.CSV:
        print_csv(agreement.records)
    else:
        from texsight.report.agreement import brief

        print_figures(
            [
                ({"group": each["group"] or "(all)"} if agreement.by else {}) | brief(each)
                for each in agreement.records
            ]
        )
    for note in agreement.notes:
        say(f"note: {note}")
    for path in plot, report:
        say_written(path, had_results=True)
    finish(agreement.failures)


def print_figures(rows: list[dict[str, str]]) -> None:
    """As two tables, if a terminal is too narrow for one."""
    unknown = ["way"] * all(row["way"] == "-" for row in rows)
    width = sum(max(len(name), *(len(row[name]) for row in rows)) + 2 for name in rows[0]) - 2
    if sys.stdout.isatty() and width > shutil.get_terminal_size().columns:
        _print_without(rows, *unknown, "SROCC")
        print()
        _print_without(rows, "way", "PLCC", "R", "MAE")
    else:
        _print_without(rows, *unknown)


def _print_without(rows: list[dict[str, str]], *starts: str) -> None:
    kept = [{name: row[name] for name in row if not name.startswith(starts)} for row in rows]
    print_table(kept, words=["group", "against", "metric", "way"])
