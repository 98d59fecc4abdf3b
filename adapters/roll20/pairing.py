"""Writes a Mod and an extension that only this daemon can talk to, and reads their secrets back.

The secrets have to be in those two anyway, so they stay in the same private folder.
"""

import secrets
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from overland.config.files import read_text
from overland.rules.errors import InputError

VERSION = 2
"""Of the messages. Raise it when an older Mod would no longer do."""
PORT = 20720
MOD, EXTENSION = "overland-mod.js", "extension"

_HERE = Path(__file__).parent
_MOD_PARTS = ("seal", "sandbox", "records", "attention", "events", "handouts", "operations", "link")
_PAIRING = "pairing.json"
_Secret = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]


class Pairing(Struct, frozen=True):
    port: Annotated[int, Meta(ge=1, le=65535)]
    token: _Secret
    """Lets the extension connect."""
    key: _Secret
    """Seals frames. Only the Mod shares it."""

    def __repr__(self) -> str:
        return f"Pairing(port={self.port})"


def new_pairing(port: int = PORT) -> Pairing:
    return Pairing(port, secrets.token_hex(32), secrets.token_hex(32))


def read_pairing(folder: Path) -> Pairing:
    path, fix = folder / _PAIRING, "Run `overland init` to write the Mod and the extension."
    if not path.exists():
        raise InputError(f"Roll20 is not paired: there is no {path}. {fix}")
    try:
        return msgspec.json.decode(read_text(path), type=Pairing)
    except msgspec.DecodeError:
        raise InputError(f"{path} is damaged. {fix}") from None


def mod_script(pairing: Pairing) -> str:
    """One function, because all of a game's Mods share their global names."""
    parts = "\n".join(read_text(_HERE / "mod" / f"{name}.js") for name in _MOD_PARTS)
    return (
        "// Overland for Roll20. This copy holds your pairing key: do not share it.\n"
        f'(() => {{\n"use strict";\nconst VERSION = {VERSION};\nconst KEY = "{pairing.key}";\n\n'
        f"{parts}}})();\n"
    )


def write_kit(folder: Path, pairing: Pairing) -> None:
    files = {f"{EXTENSION}/{f.name}": read_text(f) for f in (_HERE / EXTENSION).iterdir()} | {
        f"{EXTENSION}/{_PAIRING}": _json({"port": pairing.port, "token": pairing.token}),
        MOD: mod_script(pairing),
        _PAIRING: _json(pairing),
        ".gitignore": "*\n",
    }
    try:
        (folder / EXTENSION).mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
