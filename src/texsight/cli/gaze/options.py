"""The options that say how recordings are read, which every verb of ``texsight gaze`` takes."""

import inspect
from collections.abc import Callable, Collection
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from texsight.cli.options import named_values, size_of
from texsight.cli.terminal import finish, say
from texsight.gaze.presets import DEFAULT_PRESET, EYES, PLACEMENTS, PRESETS

if TYPE_CHECKING:
    from texsight.jobs.gaze.looks import Setup, Study
    from texsight.jobs.gaze.score import GazeSurvey

Recordings = Annotated[
    list[str],
    typer.Argument(
        metavar="RECORDING", help="Tables, Tobii exports, EyeLink ASC files, or folders."
    ),
]


def _option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help)


def _setup(
    images: Annotated[
        list[str] | None, _option("PATH", "The stimuli or their folder. May be repeated.")
    ] = None,
    ppd: Annotated[float | None, _option("N", "The screen's pixels per degree.")] = None,
    screen: Annotated[str | None, _option("WxH", "The screen's size in pixels.")] = None,
    screen_cm: Annotated[str | None, _option("WxH", "Its size in cm, in place of --ppd.")] = None,
    distance_cm: Annotated[float | None, _option("N", "From the eye to the screen.")] = None,
    placement: Annotated[
        str, _option("NAME", f"Of images on it: {', '.join(PLACEMENTS)}.")
    ] = PLACEMENTS[0],
    eye: Annotated[str, _option("NAME", f"One of {', '.join(EYES)}.")] = EYES[0],
    observers: Annotated[
        list[str] | None, _option("NAME", "Only this one. May be repeated.", "--observer")
    ] = None,
    preset: Annotated[
        str, _option("NAME", f"Of a fixation: {' or '.join(PRESETS)}.")
    ] = DEFAULT_PRESET,
    dispersion_deg: Annotated[float | None, _option("N", "Its greatest width plus height.")] = None,
    duration_ms: Annotated[
        float | None, _option("N", "Its least duration. It also filters a table of fixations.")
    ] = None,
    max_gap_ms: Annotated[float | None, _option("N", "The longest loss within it.")] = None,
    columns: Annotated[
        list[str] | None, _option("ROLE=NAME", "Such as time=clock. May be repeated.", "--column")
    ] = None,
    listed: Annotated[bool, typer.Option("--fixations", help="Each row is a fixation.")] = False,
    decimal: Annotated[
        str | None, _option("MARK", "A table's decimal mark, if it is open.")
    ] = None,
    encoding: Annotated[str | None, _option("NAME", "If neither Unicode nor Western.")] = None,
) -> "Setup":
    from texsight.gaze.screens import Screen
    from texsight.jobs.gaze.looks import Setup

    for text in (each for each in (screen, screen_cm) if each and each.strip(" .0123456789") == ""):
        raise typer.BadParameter(f"cannot read the screen's size {text!r}; write WxH")
    return Setup(
        images=images or (),
        screen=Screen(
            size_px=size_of(screen) if screen else None,
            size_cm=size_of(screen_cm, float) if screen_cm else None,
            distance_cm=distance_cm,
            ppd=ppd,
            placement=placement,
        ),
        reading={
            "eye": eye,
            "columns": named_values(columns),
            "fixations": listed,
            "decimal": decimal,
            "encoding": encoding,
        },
        detection={
            "preset": preset,
            "dispersion_deg": dispersion_deg,
            "duration_ms": duration_ms,
            "max_gap_ms": max_gap_ms,
        },
        observers=observers or (),
    )


def with_setup(verb: Callable[..., None], without: Collection[str] = ()) -> Callable[..., None]:
    """The verb with those options in place of its first parameter, which gets them as a `Setup`."""
    shared = {n: e for n, e in inspect.signature(_setup).parameters.items() if n not in without}
    _, *own = inspect.signature(verb).parameters.values()

    @wraps(verb, ("__name__", "__doc__"), ())
    def run(**options: Any) -> None:
        verb(_setup(**{name: options.pop(name) for name in shared}), **options)

    del run.__wrapped__
    run.__signature__ = inspect.Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in (*own, *shared.values())}
    return run


def conclude(study: "Study | GazeSurvey") -> None:
    for note in study.notes:
        say(f"note: {note}")
    finish(study.failures)
