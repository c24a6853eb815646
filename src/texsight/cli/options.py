"""Options that several verbs take."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from texsight.coding import DEFAULT_TARGET, ROLES, TARGETS
from texsight.imaging.displays import DISPLAYS
from texsight.quality import METRICS

if TYPE_CHECKING:
    from texsight.families import Family
    from texsight.options import Choice

Target = Annotated[
    str | None,
    typer.Option(
        metavar="NAME|SCORE",
        help=f"One of {', '.join(TARGETS)}, or a score; {DEFAULT_TARGET} by default.",
    ),
]
Display = Annotated[str, typer.Option(metavar="NAME", help=f"One of {', '.join(DISPLAYS)}.")]
Bits = Annotated[
    int | None, typer.Option(metavar="8|16", help="Round deeper values to this depth.")
]
Roles = Annotated[
    list[str] | None,
    typer.Option(
        "--role",
        metavar="ROLE[=PATTERN]",
        help=f"One of {', '.join(ROLES)}, for all files or for those like '*_bumps.png'. "
        "By default their names tell. May be repeated.",
    ),
]
Force = Annotated[bool, typer.Option("--force", help="Replace existing outputs.")]
MethodOptions = Annotated[
    list[str] | None,
    typer.Option("--option", metavar="NAME=VALUE", help="A method's own option. May be repeated."),
]
Metrics = Annotated[
    list[str] | None,
    typer.Option(
        "--metric",
        "-m",
        metavar="NAME[,NAME]",
        help=f"Any of {', '.join(METRICS)}, or all; {METRICS.default} by default. May be repeated.",
    ),
]
Paths = Annotated[
    list[str],
    typer.Argument(metavar="PATH", help="Images, or folders to search at any depth."),
]
Report = Annotated[
    Path | None, typer.Option(metavar="FILE.html", help="Also write a report, with pictures.")
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", help="Run on this Dask scheduler's workers, not on this machine."
    ),
]
Workers = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="Files to work on at once; one a core by default."),
]


def group(help: str) -> typer.Typer:
    """A verb with verbs of its own. Alone, it prints its help."""
    verbs = typer.Typer(help=help, rich_markup_mode=None)

    @verbs.callback(invoke_without_command=True)
    def start(context: typer.Context) -> None:
        if context.invoked_subcommand is None:
            typer.echo(context.get_help())

    return verbs


def names_in(lists: list[str] | None) -> list[str]:
    """The names in a repeated option, each of whose values may hold several between commas."""
    return [name.strip() for each in lists or [] for name in each.split(",")]


def metrics_in(lists: list[str] | None) -> list[str]:
    """`names_in`, where "all" stands for every metric."""
    return [name for each in names_in(lists) for name in (METRICS if each == "all" else [each])]


def choice_of(text: str, family: "Family[Callable[..., Any]]") -> "Choice":
    """NAME[:OPTION=VALUE,...], where a bare value is that of the first option."""
    from texsight.options import settings_of

    name, _, given = (part.strip() for part in text.partition(":"))
    first = next(iter(settings_of(family[name], {}, name)), None)
    options: dict[str, object] = {}
    for index, part in enumerate(given.split(",") if given else []):
        key, _, value = (each.strip() for each in part.rpartition("="))
        if first is None:
            raise typer.BadParameter(f"{name} takes no options, but was given {given!r}")
        if (index and not key) or (key or first) in options:
            raise typer.BadParameter(
                f"cannot read {text!r}; write NAME:OPTION=VALUE,OPTION=VALUE, with decimal points"
            )
        options[key or first] = value_of(value)
    return name, options


def parsed_options(texts: list[str] | None) -> dict[str, object]:
    """The values of a repeated NAME=VALUE."""
    return {name: value_of(text) for name, text in named_values(texts).items()}


def named_values(texts: list[str] | None) -> dict[str, str]:
    """`parsed_options`, as text."""
    options = {}
    for text in texts or []:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not equals:
            raise typer.BadParameter(f"cannot read the option {text!r}; write NAME=VALUE")
        options[name] = value
    return options


def size_of(text: str, number: Callable[[str], Any] = int) -> tuple[Any, Any]:
    """(height, width) from WxH, or from one side of a square."""
    found = re.fullmatch(r"\s*([\d.]{1,9})\s*(?:[xX×]\s*([\d.]{1,9})\s*)?", text)
    with suppress(ValueError):
        if found:
            return number(found[2] or found[1]), number(found[1])
    raise typer.BadParameter(f"cannot read the size {text!r}; write WxH, such as 2048x1024")


def value_of(text: str) -> object:
    """What follows NAME=: a number, true or false, a list as JSON writes it, or else text."""
    for read in (int, float, json.loads):
        with suppress(ValueError):
            return read(text.lower() if text.lower() in ("true", "false") else text)
    return text


def target_of(text: str) -> str | float:
    """A score, or else a name."""
    value = value_of(text)
    return value if isinstance(value, int | float) else text


def patterns_of(roles: list[str] | None) -> dict[str, str]:
    """A role for all files comes after every pattern."""
    parts = sorted((text.partition("=") for text in roles or []), key=lambda each: not each[2])
    return {pattern or "*": role.strip() for role, _, pattern in parts}
