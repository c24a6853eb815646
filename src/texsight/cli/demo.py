"""``texsight demo``."""

from pathlib import Path
from typing import Annotated

import typer

from texsight.cli.analyze import print_analyses
from texsight.cli.compare import print_comparisons
from texsight.cli.terminal import finish, progress_bar, say


def demo(
    folder: Annotated[
        Path, typer.Argument(metavar="[FOLDER]", help="Where to put the samples and the reports.")
    ] = Path("texsight-demo"),
    force: Annotated[bool, typer.Option("--force", help="Replace files that differ.")] = False,
) -> None:
    """Analyze, compare and synthesize the bundled samples."""
    from texsight.jobs.demo import ANALYSIS, COMPARISON, SYNTHESES, write_demo

    with progress_bar("Measuring") as progress:
        analyzed, compared = write_demo(folder, force=force, progress=progress)
    print_analyses(sorted(analyzed.records, key=lambda record: -record["regularity"]))
    print("\nAgainst pebbles.png:")
    print_comparisons(sorted(compared.records, key=lambda record: -record["score"]))
    say(f"Larger, tileable syntheses are in {folder / SYNTHESES}.")
    say(f"Open {folder / ANALYSIS} and {folder / COMPARISON} in a browser.")
    finish(analyzed.failures + compared.failures)
