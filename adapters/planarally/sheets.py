"""PlanarAlly has no character sheets, so figures come from a token's custom data and trackers."""

from collections.abc import Collection

from overland.adapters.planarally.wire import Datum, Piece
from overland.adapters.world import Sheet, Sourced
from overland.config.settings import SheetPaths
from overland.rules.errors import InputError
from overland.rules.units import parse_speed
from overland.rules.words import fold

_YES_OR_NO = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def read_sheet(piece: Piece, paths: SheetPaths, players: Collection[str]) -> Sheet:
    owners = [owner.user for owner in piece.owners if owner.user in players]
    return Sheet(
        piece.name,
        _speed(_find(piece, paths.speed or "speed"), _find(piece, paths.speed_unit or "unit")),
        _bonus(_find(piece, paths.survival or "survival")),
        _flag(_find(piece, paths.trained or "trained")),
        owners[0] if len(owners) == 1 else None,
    )


def _find(piece: Piece, path: str) -> Sourced[str] | None:
    """The one entry with that name, or with that whole path: "skills/survival"."""
    found = [
        Sourced(_written(datum), f"{kind} {datum.name}, {_written(datum)}")
        for kind, data in (("custom data", piece.custom_data), ("tracker", piece.trackers))
        for datum in data
        if _plain(path) in (_plain(datum.name), _plain(f"{datum.prefix.rstrip('/')}/{datum.name}"))
    ]
    return found[0] if len(found) == 1 else None


def _plain(path: str) -> str:
    return fold(path).strip("/")


def _written(datum: Datum) -> str:
    return f"{datum.value:g}" if isinstance(datum.value, float) else str(datum.value).strip()


def _speed(found: Sourced[str] | None, unit: Sourced[str] | None) -> Sourced[float] | None:
    """A bare number could be feet, metres or squares, so it counts only beside a unit."""
    if found is None:
        return None
    suffix = ""
    if found.value[-1:].isdigit():
        if unit is None or not unit.value:
            return None
        suffix = f" {unit.value}"
    try:
        return Sourced(parse_speed(found.value + suffix), found.source + suffix)
    except InputError:
        return None


def _bonus(found: Sourced[str] | None) -> Sourced[int] | None:
    try:
        return None if found is None else Sourced(int(found.value), found.source)
    except ValueError:
        return None


def _flag(found: Sourced[str] | None) -> Sourced[bool] | None:
    if found is None or fold(found.value) not in _YES_OR_NO:
        return None
    return Sourced(_YES_OR_NO[fold(found.value)], found.source)
