"""``texsight study results``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from texsight.cli.listing import AsCsv, AsJson, Style, print_json, print_records, style_of
from texsight.cli.options import Force, Report, Scheduler, Workers, names_in
from texsight.cli.terminal import finish, progress_bar, say, say_written
from texsight.quality import METRICS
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
            "--metric", "-m", metavar="NAME[,NAME]", help="Of compare's, all by default; or none."
        ),
    ] = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="OBSERVER", help="Leave out. May be repeated.")
    ] = None,
    screening: Annotated[bool, typer.Option(help="Leave out those whom BT.500 rejects.")] = True,
    reference: Annotated[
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
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Screen the observers, sum up the answers, and score every metric.

    --json prints all the tables, and --csv that of the stimuli, unless --table names another.
    """
    from texsight.batch.running import Batch
    from texsight.studies.concluding import conclude
    from texsight.studies.wording import WORDS, brief

    style, named = style_of(as_json, as_csv), names_in(metrics)
    if table is not None and table not in TABLES:
        raise typer.BadParameter(f"there is no table {table!r}; choose from {', '.join(TABLES)}")
    with progress_bar("Scoring") as progress:
        found = conclude(
            source,
            reference=reference,
            chance=chance,
            excluded=exclude or (),
            screening=screening,
            metrics=[] if named == ["none"] else list(dict.fromkeys(named or METRICS)),
            recordings=gaze or (),
            setup=setup,
            report=report,
            folder=export,
            force=force,
            batch=Batch(workers, scheduler, progress),
        )
    if table is not None or style is Style.CSV:
        print_records(found.tables.get(table or "stimuli", []), style, brief, words=WORDS)
    elif style is Style.JSON:
        print_json(found.tables)
    else:
        for name in (each for each in reversed(TABLES) if each in found.tables):
            print(f"\n{TABLES[name]}")
            print_records(found.tables[name], style, brief, words=WORDS)
    for note in found.responses.notes:
        say(f"note: {note}")
    for path in report, export:
        say_written(path, had_results=True)
    finish(found.failures)
