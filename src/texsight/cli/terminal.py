"""Messages and progress, on standard error."""

import sys
from collections.abc import Iterator, Sized
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from texsight.batch.outcomes import Failure, Progress


def printable(text: str) -> str:
    """The text with its control characters spelled out, so a file's name cannot steer a screen."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def say(message: str) -> None:
    """Print one line."""
    print(printable(message), file=sys.stderr)


def say_written(path: Path | None, *, had_results: bool) -> None:
    """Tell what became of an output, if one was asked for."""
    if path is not None:
        say(f"Wrote {path}" if had_results else f"Nothing to report; {path} is not written")


def finish(failures: Sized, *, is_bad: bool = False) -> None:
    """Exit with 1 if a file could not be used, or else with 3 if what was found `is_bad`."""
    if failures or is_bad:
        raise typer.Exit(1 if failures else 3)


def complain(message: str) -> None:
    """Print an error as one line."""
    say(f"error: {message}")


@contextmanager
def progress_bar(label: str) -> "Iterator[Progress]":
    """A bar, if standard error is a terminal, that also prints each failure as it happens."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True, soft_wrap=True)
    columns = (
        progress.SpinnerColumn(),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(
        label,
        *columns,
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    ) as bar:
        task = bar.add_task(label, total=None)

        def advance(done: int, total: int, failure: "Failure | None") -> None:
            if failure:
                complain(failure.message)
            bar.update(task, completed=done, total=total)

        yield advance
