"""``texsight compare``."""

import math
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import texsight as ts
from texsight.cli.listing import AsCsv, AsJson, Style, print_table, streamed, style_of, verdict_of
from texsight.cli.options import (
    Force,
    MethodOptions,
    Metrics,
    Report,
    Scheduler,
    Workers,
    metrics_in,
    parsed_options,
)
from texsight.cli.terminal import finish, progress_bar, say, say_written
from texsight.imaging.displays import DISPLAYS
from texsight.quality import METRICS


def compare(
    reference: Annotated[
        str, typer.Argument(metavar="REFERENCE", help="An image or a signature, or a folder.")
    ],
    test: Annotated[str, typer.Argument(metavar="TEST", help="An image or a folder.")],
    metrics: Metrics = None,
    map: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH", help="A PNG, white where they differ; for folders, a folder of them."
        ),
    ] = None,
    report: Report = None,
    fail_below: Annotated[
        float | None,
        typer.Option(metavar="SCORE", help="Exit with status 3 if any pair scores lower."),
    ] = None,
    fail_above: Annotated[
        float | None,
        typer.Option(metavar="SCORE", help="Likewise, for a metric by which lower is better."),
    ] = None,
    display: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=f"For fidelity and vdp: one of {', '.join(DISPLAYS)}."),
    ] = None,
    options: MethodOptions = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    force: Force = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Say whether a person would notice the difference.

    The default metric scores from 0 to 1 and gives a verdict. It takes a compressed copy, and also
    a synthesis of any size that shares no pixel with the original. In two folders, files go
    together by name, whatever their suffixes. The map and the limits are those of the first metric.
    A bad file is reported, the rest go on, and the exit status is 1.
    """
    from texsight.jobs.compare import planned

    style = style_of(as_json, as_csv)
    settings = parsed_options(options) | ({"display": display} if display else {})
    plan, parts = planned(reference, metrics_in(metrics), settings, needs_map=map is not None)
    names = list(plan)
    limit = _limit(names[0], fail_below, fail_above)
    flat = partial(_flat, parts=parts)
    with (
        streamed(style, flat=flat, paths=["reference", "test"]) as add,
        progress_bar("Comparing") as progress,
    ):
        survey = ts.compare_files(
            reference,
            test,
            names,
            options=settings,
            map=map,
            report=report,
            force=force,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            on_record=add,
        )
    if style is Style.TABLE:
        print_comparisons(survey.records)
    leading = [record for record in survey.records if record["metric"] == names[0]]
    say_written(map, had_results=bool(leading))
    say_written(report, had_results=bool(survey.records))
    sign, side = (1, "below") if fail_above is None else (-1, "above")
    failed = [
        record for record in leading if limit is not None and sign * record["score"] < sign * limit
    ]
    for record in failed:
        say(f"{record['test']}: {names[0]} is {record['score']:.4g}, {side} {limit:g}")
    finish(survey.failures, is_bad=bool(failed))


def print_comparisons(records: list[dict[str, Any]]) -> None:
    """A line for each pair, for people."""
    lines: dict[str, dict[str, str]] = defaultdict(dict)
    for record in records:
        heading = record["metric"] + ("" if record["higher_is_better"] else " distance")
        lines[record["test"]] |= {"test": record["test"], heading: f"{record['score']:#.4g}"}
    has_several = len({record["metric"] for record in records}) > 1
    for record in records:
        if record["verdict"]:
            heading = f"verdict ({record['metric']})" if has_several else "verdict"
            lines[record["test"]][heading] = verdict_of(record)
    ordered = sorted(lines.values(), key=len, reverse=True)  # Some may lack a metric.
    blank = {heading: "-" for line in ordered for heading in line}
    print_table(
        [blank | line for line in lines.values()],
        words=["test", *(name for name in blank if name.startswith("verdict"))],
    )


def _flat(record: dict[str, Any], parts: list[str]) -> dict[str, Any]:
    row = dict(record)
    details = row.pop("details")
    return row | {name: details.get(name) for name in parts}


def _limit(metric: str, below: float | None, above: float | None) -> float | None:
    """The limit on the side that is bad for this metric. One that could never act is refused."""
    member = METRICS[metric]
    limit, wrong = (below, above) if member.higher_is_better else (above, below)
    if wrong is not None:
        better, flag = ("higher", "below") if member.higher_is_better else ("lower", "above")
        raise typer.BadParameter(f"{better} is better by {metric}; use --fail-{flag}")
    if limit is not None and math.isnan(limit):
        raise typer.BadParameter("a limit must be a number")
    return limit
