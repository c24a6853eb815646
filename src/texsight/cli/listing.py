"""Results on standard output: a table for people, JSON or CSV for programs."""

import io
import json
import shutil
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum, auto
from itertools import zip_longest
from textwrap import indent, wrap
from typing import TYPE_CHECKING, Annotated, Any

import typer

from texsight.cli.terminal import printable, progress_bar
from texsight.tables.writing import Row, write_row

if TYPE_CHECKING:
    from texsight.batch.outcomes import Survey

Rows = Sequence[Row]

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")]
AsCsv = Annotated[bool, typer.Option("--csv", help="Print CSV, not a table.")]

_NARROWEST = 10


class Style(Enum):
    TABLE = auto()
    JSON = auto()
    CSV = auto()


def style_of(as_json: bool, as_csv: bool) -> Style:
    """The style that the two flags ask for."""
    if as_json and as_csv:
        raise typer.BadParameter("choose --json or --csv, not both")
    return Style.JSON if as_json else Style.CSV if as_csv else Style.TABLE


def print_table(rows: Rows, *, words: Collection[str] = ()) -> None:
    """Rows of text under their keys. Columns are figures unless named in `words`.

    Only words are ever wrapped, and in a pipe or a file not even they.
    """
    from rich.cells import cell_len

    if not rows:
        return
    names = list(rows[0])
    lines = [list(map(printable, each)) for each in (names, *(row.values() for row in rows))]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    loose = [index for index, name in enumerate(names) if name in words]
    excess = sum(widths) + 2 * len(widths) - 2 - shutil.get_terminal_size().columns
    for _ in range(excess if loose and sys.stdout.isatty() else 0):
        widest = max(loose, key=widths.__getitem__)
        widths[widest] -= widths[widest] > _NARROWEST

    def padded(cell: str, index: int) -> str:
        space = " " * (widths[index] - cell_len(cell))
        return cell + space if index in loose else space + cell

    _set_output(errors="backslashreplace")
    for line in lines:
        folds = (wrap(c, w) if cell_len(c) > w else [c] for c, w in zip(line, widths, strict=True))
        for cells in zip_longest(*folds, fillvalue=""):
            text = "  ".join(map(padded, cells, range(len(cells)))).rstrip()
            print(
                typer.style(text, bold=True) if line is lines[0] and sys.stdout.isatty() else text
            )
    sys.stdout.flush()


def as_text(record: Row, decimals: int = 2) -> dict[str, str]:
    """A record as a table's row, with all its fields."""

    def text(value: object) -> str:
        return f"{value:.{decimals}f}" if isinstance(value, float) else str(value)

    return {name: "-" if value in (None, "") else text(value) for name, value in record.items()}


def verdict_of(record: Row) -> str:
    """With its cause."""
    cause = f" ({record['mainly']})" if record["mainly"] else ""
    return f"{record['verdict']}{cause}"


def print_json(rows: Rows | Row) -> None:
    """An array of objects, or one object."""
    print(_json(rows), flush=True)


def print_csv(rows: Rows, *, paths: Collection[str] = ()) -> None:
    """A header and the rows. No cell is a formula, and those in the columns `paths` still open."""
    with streamed(Style.CSV, paths=paths) as add:
        for row in rows:
            add({name: row[name] for name in rows[0]})


def print_records(
    records: Rows, style: Style, brief: Callable[[Any], Row], *, words: Collection[str]
) -> None:
    """In any style. `brief` makes a table's row."""
    if style is Style.TABLE:
        print_table(list(map(brief, records)), words=words)
    elif style is Style.JSON:
        print_json(records)
    else:
        print_csv(records, paths=["file", "output"])


@contextmanager
def streamed(
    style: Style, *, flat: Callable[[Any], Row] = dict, paths: Collection[str] = ()
) -> Iterator[Callable[[Row], None]]:
    """A function that prints each record as JSON or CSV as it comes. A table is left to the caller.

    `flat` makes a row of CSV. A terminal gets all at the end, clear of the progress bar.
    """
    count = 0

    def add(record: Row) -> None:
        nonlocal count
        if style is Style.JSON:
            print("," if count else "[", indent(_json(record), "  "), sep="\n", end="", flush=True)
        elif style is Style.CSV:
            _print_row(flat(record), paths, is_first=not count)
        count += 1

    held: list[Row] = []
    finished = False
    try:
        yield held.append if sys.stdout.isatty() else add
        finished = True
    finally:
        for record in held:
            add(record)
        if style is Style.JSON and (count or finished):
            print("\n]" if count else "[]", flush=True)


def run_and_list(
    label: str,
    style: Style,
    run: "Callable[..., Survey]",
    brief: Callable[[Any], Row],
    *,
    words: Collection[str],
    flat: Callable[[Any], Row] = dict,
) -> "Survey":
    """Run a job over files under a progress bar, and print its records.

    `run` takes `progress` and `on_record`. `brief` makes a table's row.
    """
    paths = "file", "output", "mask"
    with streamed(style, flat=flat, paths=paths) as add, progress_bar(label) as progress:
        survey = run(progress=progress, on_record=add)
    if style is Style.TABLE:
        print_table([brief(record) for record in survey.records], words=words)
    return survey


def _json(value: object) -> str:
    return json.dumps(value, indent=2, allow_nan=False)


def _print_row(row: Row, paths: Collection[str], *, is_first: bool) -> None:
    if is_first:
        _set_output(encoding="utf-8", errors="surrogateescape", newline="")
    write_row(sys.stdout, row, paths, is_first=is_first)
    sys.stdout.flush()


def _set_output(**settings: Any) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(**settings)
