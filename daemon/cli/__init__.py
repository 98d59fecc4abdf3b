"""The `overland` command. Each subcommand is the `command` function of a module here."""

import gc
import os
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Annotated

import typer

from overland.daemon.cli.terminal import printable
from overland.rules.errors import InputError

COMMANDS = {
    "demo": "demo",
    "init": "init",
    "doctor": "doctor",
    "run": "run",
    "simulate": "simulate",
    "plan": "plan",
    "terrain": "terrain",
    "import": "import_map",
    "journal": "journal",
}


def build_app(names: list[str]) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"max_content_width": 100},
    )

    @app.callback()
    def overland(
        _: Annotated[
            bool, typer.Option("--version", callback=_show_version, help="Show the version.")
        ] = False,
    ) -> None:
        """Overland travel for Foundry, Roll20 and PlanarAlly. Try `overland demo`."""

    for name in names:
        command = import_module(f"{__name__}.{COMMANDS[name]}").command
        app.command(name, short_help=command.__doc__)(command)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"Overland {version('overland')}")
        raise typer.Exit


def main() -> None:
    # At its default pace, the collector takes a seventh of the launch and frees almost nothing.
    gc.set_threshold(20_000)
    # Our arrays are small, so numpy's threads would only spin beside the video call.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # redirected on Windows, it is not Unicode
    # Only the subcommand being run is imported, so that none waits for another's libraries.
    asked = [name for name in sys.argv[1:2] if name in COMMANDS]
    try:
        build_app(asked or list(COMMANDS))(prog_name="overland")
    except InputError as error:
        typer.echo(f"overland: {printable(str(error))}", err=True)
        sys.exit(2)
