"""Options that several subcommands share."""

from pathlib import Path
from typing import Annotated

import typer

from overland.adapters.registry import tabletop_names
from overland.config.settings import Config, load_config

DEFAULT_CONFIG = Path("overland.toml")

ConfigFile = Annotated[Path, typer.Option("--config", metavar="FILE", help="The config file.")]
StateDir = Annotated[
    Path | None,
    typer.Option("--state", metavar="DIR", help="Where journeys are kept, if not the usual place."),
]
Seed = Annotated[int | None, typer.Option(metavar="N", help="Overland rolls the same every time.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def read_config(path: Path) -> Config:
    return load_config(path, tabletop_names())
