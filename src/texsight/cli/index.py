"""``texsight index``."""

from pathlib import Path
from typing import Annotated

import typer

import texsight as ts
from texsight.cli.listing import AsCsv, AsJson, as_text, print_records, style_of
from texsight.cli.options import Scheduler, Workers
from texsight.cli.terminal import finish, progress_bar


def index(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Textures, at any depth.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="The index; in the folder by default."),
    ] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Annotated[
        bool, typer.Option("--force", help="Take over the index of another folder.")
    ] = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Index a folder of textures for search.

    Run it again to follow new, changed and deleted files, or to go on after a stop. A bad file is
    reported, the rest go on, and the exit status is 1.
    """
    style = style_of(as_json, as_csv)
    with progress_bar("Indexing") as progress:
        done = ts.index(
            folder, output, force=force, workers=workers, scheduler=scheduler, progress=progress
        )
    counts = {name: getattr(done, name) for name in ("added", "updated", "removed", "unchanged")}
    print_records([{"output": str(done.path), **counts}], style, as_text, words=["output"])
    finish(done.failures)
