"""The report of `evaluate`: the figures, each metric's plot, and the rows that it gets wrong."""

from pathlib import Path
from typing import Any

import numpy as np

from texsight.report.agreement import Agreement, Entry, brief
from texsight.report.evaluation_plots import bars_svg, scatter_svg
from texsight.report.pages import failure_lines, render, svg_url
from texsight.tables.table import Table

_MISSES = 3


def page_of(agreement: Agreement) -> bytes:
    """The page. The table's folder, and any outside it, stay private."""
    table = agreement.table
    names = {each.path: _within(each.path, table.path.parent) for each in agreement.failures}
    entries = [entry for entry in agreement.entries if entry.overall.evaluation]
    return render(
        "evaluation.html",
        table=table.path.name,
        opinion=agreement.opinion,
        higher=agreement.higher_opinion,
        by=agreement.by,
        lines=[record | {"cells": brief(record)} for record in agreement.records],
        plots=[
            {
                "name": entry.name,
                "picture": svg_url(scatter_svg(agreement, entry)),
                "misses": _misses(table, entry),
            }
            for entry in entries
        ],
        bars=(bars := bars_svg(agreement)) and svg_url(bars),
        notes=[note.replace(str(table.path), table.path.name) for note in agreement.notes],
        failures=failure_lines(agreement.failures, names),
    )


def _within(path: Path, folder: Path) -> str:
    is_inside = path.absolute().is_relative_to(folder.absolute())
    return path.absolute().relative_to(folder.absolute()).as_posix() if is_inside else path.name


def _misses(table: Table, entry: Entry) -> list[dict[str, Any]]:
    """The rows farthest from the curve."""
    found, rows = entry.overall.evaluation, entry.overall.rows
    assert found is not None
    names = _names(table)
    return [
        {
            "row": table.rows[rows[index]],
            "name": names[rows[index]].replace("\\", "/").rpartition("/")[2],
            "opinion": found.opinions[index],
            "predicted": found.predicted[index],
        }
        for index in np.argsort(-np.abs(found.predicted - found.opinions))[:_MISSES]
    ]


def _names(table: Table) -> list[str]:
    """The column of text that best tells the rows apart."""
    texts = [table.cells[:, i] for i, name in enumerate(table.names) if not table.is_numeric(name)]
    return list(max(texts, key=lambda cells: len({*cells}), default=[""] * len(table.rows)))
