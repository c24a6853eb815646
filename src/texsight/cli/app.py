"""The ``texsight`` command. Verbs import the library only when they run, so help is quick."""

import sys
from typing import Annotated

import typer

import texsight
from texsight.cli.analyze import analyze
from texsight.cli.btf import btf
from texsight.cli.compare import compare
from texsight.cli.compress import compress
from texsight.cli.degrade import degrade
from texsight.cli.demo import demo
from texsight.cli.evaluate import evaluate
from texsight.cli.gaze import gaze
from texsight.cli.index import index
from texsight.cli.inspect import inspect
from texsight.cli.pack import pack
from texsight.cli.saliency import saliency
from texsight.cli.search import search
from texsight.cli.segment import segment
from texsight.cli.signature import signature
from texsight.cli.stopping import STOPPED, stopping_promptly
from texsight.cli.study import study
from texsight.cli.synthesize import synthesize
from texsight.cli.terminal import complain
from texsight.cli.unpack import unpack
from texsight.errors import OptionError, TexsightError, interruptible

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(demo)
app.command()(analyze)
app.command()(compare)
app.command()(signature)
app.command()(synthesize)
app.command()(compress)
app.command()(segment)
app.command()(pack)
app.command()(unpack)
app.command()(inspect)
app.command()(index)
app.command()(search)
app.command()(degrade)
app.command()(evaluate)
app.command()(saliency)
app.add_typer(gaze, name="gaze")
app.add_typer(btf, name="btf")
app.add_typer(study, name="study")


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Measure textures as people see them."""
    if version or context.invoked_subcommand is None:
        typer.echo(f"texsight {texsight.__version__}" if version else context.get_help())
        raise typer.Exit


def main() -> None:
    """Run the command. An error is one line, with status 1, or 2 if an option is at fault."""
    try:
        with stopping_promptly(), interruptible():
            status = app(prog_name="texsight", standalone_mode=False)
    except KeyboardInterrupt:
        status = STOPPED
    except typer.TyperException as error:
        complain(f"{error.format_message()} (see --help)")
        status = 2
    except TexsightError as error:
        complain(str(error))
        status = 2 if isinstance(error, OptionError) else 1
    except MemoryError:
        complain("there is not enough memory for this job; free some, or make the job smaller")
        status = 1
    sys.exit(status)
