"""``texsight study new``."""

from pathlib import Path
from typing import Annotated

import typer

from texsight.cli.options import Paths, Scheduler, Workers, choice_of, names_in
from texsight.cli.terminal import progress_bar, say
from texsight.quality import DEGRADATIONS
from texsight.studies.designs import BREAK_EVERY, DESIGNS, OBSERVERS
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
            metavar="NAME",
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
        int | None, typer.Option(metavar="PX", help="Of each texture's middle that shows.")
    ] = None,
    repeats: Annotated[int, typer.Option(metavar="N", help="Oddity trials for each version.")] = 1,
    observers: Annotated[
        int, typer.Option(metavar="N", help="How many links to make.")
    ] = OBSERVERS,
    break_every: Annotated[
        int, typer.Option(metavar="N", help="Trials between breaks.")
    ] = BREAK_EVERY,
    seed: Annotated[int, typer.Option(metavar="N", help="Of the orders and the key.")] = 0,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Make a study from a folder of textures.

    Fidelity and oddity need at least one condition; oddity also takes the folder of `btf
    experiment`. A bad file is reported, the rest go on, and the exit status is 1.
    """
    from texsight.batch.running import Batch
    from texsight.studies.making import new_study
    from texsight.studies.versions import Brought, Degraded, Synthesized, Version

    versions: list[Version] = [
        Degraded(text.strip(), *choice_of(text, DEGRADATIONS)) for text in degradations or []
    ]
    versions += map(Synthesized, names_in(synthesizers))
    versions += (Brought(path.resolve().name, path) for path in results or [])
    with progress_bar("Making stimuli") as progress:
        study, failures = new_study(
            design,
            paths,
            output,
            versions=versions,
            size_px=size,
            repeats=repeats,
            observers=observers,
            break_every=break_every,
            seed=seed,
            batch=Batch(workers, scheduler, progress),
        )
    if study is None:
        say(f"No texture could be used; {output} is not written")
    else:
        shown = study.stimuli.values()
        trials = sum(not each.is_practice for each in shown)
        size_px = f"{max(each.width for each in shown)}x{max(each.height for each in shown)}"
        say(f"Wrote {output}: {trials} trials of up to {size_px} px. Next: texsight study serve")
    if failures or study is None:
        raise typer.Exit(1)
