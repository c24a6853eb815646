"""``texsight compress``."""

from functools import partial
from typing import Annotated, Any

import typer

import texsight as ts
from texsight.cli.listing import AsCsv, AsJson, run_and_list, style_of
from texsight.cli.options import (
    Bits,
    Display,
    MethodOptions,
    Paths,
    Report,
    Roles,
    Scheduler,
    Target,
    Workers,
    names_in,
    parsed_options,
    patterns_of,
    target_of,
)
from texsight.cli.terminal import finish, say, say_written
from texsight.coding import CODECS, DEFAULT_METRIC
from texsight.imaging.displays import EVERYDAY_DISPLAY
from texsight.quality import METRICS

_BROWSERS = ", ".join(name for name, codec in CODECS.items() if codec.in_browsers)
_ERRORS = "mean_deg", "rms_deg", "max_deg", "rms_levels", "max_levels"


def compress(
    paths: Paths,
    output: Annotated[
        str,
        typer.Option("--output", "-o", metavar="PATH", help="A folder, or a file for one image."),
    ],
    formats: Annotated[
        list[str] | None,
        typer.Option(
            "--format",
            "-f",
            metavar="NAME[,NAME]",
            help=f"Those allowed: any of {', '.join(CODECS)}, all, or auto (the default), which is "
            f"those that every browser opens: {_BROWSERS}.",
        ),
    ] = None,
    target: Target = None,
    budget: Annotated[
        str | None,
        typer.Option(
            metavar="SIZE", help="In place of a target: bytes for the whole set, as 20MB."
        ),
    ] = None,
    metric: Annotated[
        str,
        typer.Option(
            "--metric", "-m", metavar="NAME", help=f"For colour maps: one of {', '.join(METRICS)}."
        ),
    ] = DEFAULT_METRIC,
    options: MethodOptions = None,
    display: Display = EVERYDAY_DISPLAY,
    roles: Roles = None,
    alpha: Annotated[
        str,
        typer.Option(metavar="data|opacity", help="With opacity, colour under alpha 0 may go."),
    ] = "data",
    bits: Bits = None,
    no_search: Annotated[
        bool, typer.Option("--no-search", help="Encode once, at the predicted quality.")
    ] = False,
    report: Report = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Annotated[
        bool, typer.Option("--force", help="Redo finished work, and replace other files.")
    ] = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Write the smallest standard files that look the same.

    Each texture gets its own format and quality, found by scoring the decoded file. Normal maps
    are judged by angle and data maps by value. Alpha and 16-bit depth are kept. The folder tree is
    mirrored, and a second run skips finished work. A bad file is reported, the rest go on, and the
    exit status is 1.
    """

    survey = run_and_list(
        "Compressing",
        style_of(as_json, as_csv),
        partial(
            ts.compress_files,
            paths,
            output,
            names_in(formats) or "auto",
            target=None if target is None else target_of(target),
            budget=budget,
            metric=metric,
            options=parsed_options(options),
            display=display,
            role=patterns_of(roles),
            alpha=alpha,
            bits=bits,
            search=not no_search,
            report=report,
            force=force,
            workers=workers,
            scheduler=scheduler,
        ),
        _brief,
        words=["output", "role", "setting", "judged by"],
        flat=_flat,
    )
    _say_totals(survey.records)
    say_written(report, had_results=bool(survey.records))
    finish(survey.failures)


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    row = dict(record)
    details = row.pop("details")
    return row | {name: details.get(name) for name in _ERRORS}


def _brief(record: dict[str, Any]) -> dict[str, str]:
    from rich.filesize import decimal

    from texsight.coding.results import judge_in_words, setting_in_words

    return {
        "output": record["output"],
        "role": record["role"],
        "setting": setting_in_words(record),
        "before": decimal(record["source_bytes"]),
        "after": decimal(record["bytes"]),
        "score": "-" if record["lossless"] else f"{record['score']:#.4g}",
        "judged by": judge_in_words(record),
    }


def _say_totals(records: list[dict[str, Any]]) -> None:
    from rich.filesize import decimal

    if not records:
        return
    before, after = (sum(record[name] for record in records) for name in ("source_bytes", "bytes"))
    counts = {
        "stored without loss": sum(each["lossless"] and not each["kept"] for each in records),
        "kept as they were": sum(each["kept"] for each in records),
        "short of the target": sum(not each["reached"] for each in records),
        "done already": sum(each["skipped"] for each in records),
    }
    notes = "".join(f"; {count} {words}" for words, count in counts.items() if count)
    change = f"{1 - after / before:.0%} saved" if after <= before else "larger"
    files = f"{len(records)} file{'s' * (len(records) > 1)}"
    say(f"{files}: {decimal(before)} to {decimal(after)}, {change}{notes}")
