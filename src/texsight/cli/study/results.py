"""``texsight study results``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import texsight as ts
from texsight.cli.evaluate import MetricDisplay, Seed, print_figures
from texsight.cli.listing import AsCsv, AsJson, Style, print_json, print_records, style_of
from texsight.cli.options import (
    Force,
    MethodOptions,
    Report,
    Scheduler,
    Workers,
    names_in,
    parsed_options,
)
from texsight.cli.terminal import finish, progress_bar, say, say_written
from texsight.errors import OptionError
from texsight.studies.designs import TABLES

if TYPE_CHECKING:
    from texsight.jobs.gaze.looks import Setup


def results(
    setup: "Setup",
    source: Annotated[
        Path, typer.Argument(metavar="STUDY", help="A study's folder, or a table of answers.")
    ],
    report: Report = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write the images and all tables.")
    ] = None,
    table: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"Print only one of {', '.join(TABLES)}.")
    ] = None,
    metrics: Annotated[
        list[str] | None,
        typer.Option(
            "--metric",
            "-m",
            metavar="NAME[,NAME]",
            help="Of those in the table metrics; all by default, or none.",
        ),
    ] = None,
    display: MetricDisplay = None,
    options: MethodOptions = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="OBSERVER", help="Leave out. May be repeated.")
    ] = None,
    screening: Annotated[bool, typer.Option(help="Leave out those whom BT.500 rejects.")] = True,
    originals: Annotated[
        str | None, typer.Option(metavar="TEXT", help="In a table, marks the names of originals.")
    ] = None,
    chance: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="Of a table's right answers; 0.25 by default."),
    ] = None,
    gaze: Annotated[
        list[str] | None,
        typer.Option(
            metavar="RECORDING", help="Or a folder. The options after --scheduler are for these."
        ),
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Screen the observers, sum up the answers, and score every metric.

    --json prints all the tables, and --csv that of the stimuli, unless --table names another.
    """
    style, named = style_of(as_json, as_csv), names_in(metrics)
    if table is not None and table not in TABLES:
        raise typer.BadParameter(f"there is no table {table!r}; choose from {', '.join(TABLES)}")
    if table == "gaze" and not gaze:
        raise typer.BadParameter("the table 'gaze' needs recordings; pass --gaze")
    with progress_bar("Scoring") as progress:
        found = ts.study_results(
            source,
            [] if named == ["none"] else None if named in ([], ["all"]) else named,
            options=parsed_options(options) | ({"display": display} if display else {}),
            exclude=exclude or (),
            screening=screening,
            originals=originals,
            chance=chance,
            decimal=setup.reading["decimal"],
            encoding=setup.reading["encoding"],
            gaze=gaze or (),
            screen=setup.screen,
            reading=setup.reading,
            detection=setup.detection,
            seed=seed,
            report=report,
            export=export,
            force=force,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    if table is not None or style is Style.CSV:
        _print(table or "stimuli", found.tables, style)
    elif style is Style.JSON:
        print_json(found.tables)
    else:
        for name in reversed(found.tables):
            print(f"\n{TABLES[name]}")
            _print(name, found.tables, style)
    for note in found.notes:
        say(f"note: {note}")
    for path in report, export:
        say_written(path, had_results=True)
    finish(found.failures)


def _print(name: str, tables: dict[str, list[dict[str, Any]]], style: Style) -> None:
    from texsight.studies.wording import WORDS, brief

    if name not in tables:
        raise OptionError(f"these results have no table {name!r}; choose from {', '.join(tables)}")
    if name == "metrics" and style is Style.TABLE:
        print_figures(list(map(brief, tables[name])))
    else:
        print_records(tables[name], style, brief, words=WORDS)
