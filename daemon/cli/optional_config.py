"""The `--config` option of the commands that work without one."""

from pathlib import Path
from typing import Annotated

import typer

from overland.config.settings import Config, build_config
from overland.daemon.cli.options import DEFAULT_CONFIG, read_config

OptionalConfig = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="The config file, if not overland.toml here."),
]


def config_or_defaults(path: Path | None) -> Config:
    if path is None and not DEFAULT_CONFIG.exists():
        return build_config({}, DEFAULT_CONFIG, ())
    return read_config(path or DEFAULT_CONFIG)
