"""Serve a world in a process of its own: `python -m overland.adapters.practice WORLD.json`."""

import asyncio
import json
from contextlib import suppress
from pathlib import Path

import typer

from overland.adapters.practice.release import VERSIONS
from overland.adapters.practice.server import PracticeTable


async def serve(table: PracticeTable) -> None:
    async with table:
        print(table.url, flush=True)
        await asyncio.Event().wait()


def main(world: Path, version: str = VERSIONS[-1], port: int = 0, padding: int = 0) -> None:
    """Print the table's address once it is listening, then serve until interrupted."""
    table = PracticeTable(json.loads(world.read_bytes()), version, port=port, padding=padding)
    with suppress(KeyboardInterrupt):
        asyncio.run(serve(table))


if __name__ == "__main__":
    typer.run(main)
