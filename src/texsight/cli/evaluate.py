"""``texsight evaluate``."""

import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from texsight.cli.listing import AsCsv, AsJson, Style, print_csv, print_json, print_table, style_of
from texsight.cli.options import Force, Metrics, Report, Scheduler, Workers, names_in
from texsight.cli.terminal import finish, progress_bar, say

if TYPE_CHECKING:
    from texsight.report.agreement import Agreement


def _column(help: str, *names: str) -> Any:
    return typer.Option(*names, metavar="COLUMN", help=help)


def evaluate(
    table: Annotated[
        Path, typer.Argument(metavar="TABLE", help="A CSV or TSV file with a row of column names.")
    ],
    opinion: Annotated[
        str | None, _column("What people said; by default the one named like MOS or rating.")
    ] = None,
    scores: Annotated[
        list[str] | None,
        _column("Scores to evaluate; repeatable. By default all other numbers.", "--score"),
    ] = None,
    metrics: Metrics = None,
    reference: Annotated[str | None, _column("The reference images' paths.")] = None,
    test: Annotated[str | None, _column("The test images' paths.")] = None,
    by: Annotated[str | None, _column("Also evaluate the rows of each value in it.")] = None,
    decimal: Annotated[
        str | None,
        typer.Option(metavar="MARK", help="The decimal mark, . or , if the table leaves it open."),
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Such as cp1251, if neither Unicode nor Western."),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Of the intervals.")] = 0,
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
    such as "reference" and "test", relative to its folder, for --metric to score. Prints each
    metric's PLCC after a logistic fit and its SROCC, with intervals and p-values, then RMSE and
    MAE. A bad pair is reported, the rest go on, and the exit status is 1.
    """
    from texsight.jobs.evaluate import evaluate_table
    from texsight.jobs.ratings import Columns

    style = style_of(as_json, as_csv)
    columns = Columns(
        opinion=opinion,
        scores=scores or (),
        metrics=names_in(metrics),
        reference=reference,
        test=test,
        by=by,
    )
    with progress_bar("Evaluating") as progress:
        agreement = evaluate_table(
            table,
            columns,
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
    if opinion is None:
        say(f"The opinions are in the column {agreement.opinion!r}")
    if style is Style.JSON:
        print_json(agreement.records)
    elif style is Style.CSV:
        print_csv(agreement.records)
    else:
        _print_figures(agreement)
    for note in agreement.notes:
        say(f"note: {note}")
    for path in filter(None, (plot, report)):
        say(f"Wrote {path}")
    finish(agreement.failures)


def _print_figures(agreement: "Agreement") -> None:
    from texsight.report.agreement import brief

    rows = []
    for record in agreement.records:
        distance = " (distance)" if record["higher_is_better"] is False else ""
        group = {"group": record["group"] or "(all)"} if agreement.by else {}
        rows.append(group | {"metric": record["metric"] + distance} | brief(record))
    width = sum(max(len(name), *(len(row[name]) for row in rows)) + 2 for name in rows[0]) - 2
    if sys.stdout.isatty() and width > shutil.get_terminal_size().columns:
        _print_without(rows, "SROCC")
        print()
        _print_without(rows, "PLCC", "RMSE", "MAE")
    else:
        _print_without(rows)


def _print_without(rows: list[dict[str, str]], *starts: str) -> None:
    kept = [{name: row[name] for name in row if not name.startswith(starts)} for row in rows]
    print_table(kept, words=["group", "metric"])
