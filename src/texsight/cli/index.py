"""``texsight index``."""

from pathlib import Path
from typing import Annotated

import typer

import texsight as ts
from texsight.cli.options import Scheduler, Workers
from texsight.cli.terminal import finish, progress_bar, say


def index(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Textures, at any depth.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="The index; in the folder by default."),
    ] = None,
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
    with progress_bar("Indexing") as progress:
        done = ts.index(
            folder, output, force=force, workers=workers, scheduler=scheduler, progress=progress
        )
    say(
        f"{done.path}: {done.added} added, {done.updated} updated, {done.removed} removed, "
        f"{done.unchanged} unchanged"
    )
    finish(done.failures)
