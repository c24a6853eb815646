"""``texsight study new``."""

import math
from pathlib import Path
from typing import Annotated

import typer

import texsight as ts
from texsight.cli.options import Paths, Scheduler, Workers, choice_of, names_in
from texsight.cli.terminal import finish, progress_bar, say
from texsight.quality import DEGRADATIONS
from texsight.studies.designs import BREAK_EVERY, DESIGNS, OBSERVERS, PRACTICE
from texsight.synthesis import SYNTHESIZERS


def new(
    design: Annotated[str, typer.Argument(metavar="DESIGN", help=f"One of {', '.join(DESIGNS)}.")],
    paths: Paths,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="The new study.")
    ],
    degradations: Annotated[
        list[str] | None,
        typer.Option(
            "--degradation",
            "-d",
            metavar="NAME[:OPTIONS]",
            help=f"A condition: any of {', '.join(DEGRADATIONS)}. May be repeated.",
        ),
    ] = None,
    synthesizers: Annotated[
        list[str] | None,
        typer.Option(
            "--synthesizer",
            "-s",
            metavar="NAME[:OPTIONS]",
            help=f"A condition: any of {', '.join(SYNTHESIZERS)}. May be repeated.",
        ),
    ] = None,
    results: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FOLDER", help="A condition: your own results, named like the originals."
        ),
    ] = None,
    size: Annotated[
        int | None, typer.Option(metavar="PX", help="The most that shows of a texture's side.")
    ] = None,
    repeats: Annotated[
        int, typer.Option(metavar="N", help="Oddity trials for each version, with other crops.")
    ] = 1,
    observers: Annotated[
        int, typer.Option(metavar="N", help="How many links to make.")
    ] = OBSERVERS,
    break_every: Annotated[
        int, typer.Option(metavar="N", help="Trials between breaks.")
    ] = BREAK_EVERY,
    seed: Annotated[
        int, typer.Option(metavar="N", help="Of the orders, the key and the syntheses.")
    ] = 0,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Make a study from a folder of textures.

    Fidelity and oddity need at least one condition; oddity also takes the folder of `btf
    experiment`. A bad file is reported, the rest go on, and the exit status is 1.
    """
    methods = [
        choice_of(name, SYNTHESIZERS)
        for text in synthesizers or []
        for name in ([text] if ":" in text else names_in([text]))
    ]
    with progress_bar("Making stimuli") as progress:
        survey = ts.new_study(
            design,
            paths,
            output,
            degradations=[choice_of(text, DEGRADATIONS) for text in degradations or []],
            synthesizers=methods,
            results=results or (),
            size_px=size,
            repeats=repeats,
            observers=observers,
            break_every=break_every,
            seed=seed,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    if not survey.records:
        say(f"No texture could be used; {output} is not written")
        raise typer.Exit(1)
    sizes = {(each["picture_width"], each["picture_height"]) for each in survey.records}
    ends = dict.fromkeys("{}x{}".format(*end(sizes, key=math.prod)) for end in (min, max))
    say(
        f"Wrote {output}: {len(survey.records)} trials, after {PRACTICE} for practice, with "
        f"pictures of {' to '.join(ends)} px. Next: texsight study serve"
    )
    finish(survey.failures)
