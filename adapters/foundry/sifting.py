"""Which Regions and Drawings may be terrain."""

from collections.abc import Collection

from overland.adapters.foundry.documents import OWNER, Document, dig, flag

_NOT_GROUND = (
    "flags.core.MeasuredTemplate",
    "flags.dnd5e.origin",
    "flags.pf2e.origin",
    "attachment.token",
)
"""A Region with any of these is the area of a spell, or an aura."""


def is_decoration(document: Document) -> bool:
    """Whether this is one of Overland's own lines or labels."""
    return flag(document, "figure") in ("Line", "Label")


def is_ground(document: Document) -> bool:
    return not is_decoration(document) and not any(dig(document, path) for path in _NOT_GROUND)


def made_by_player(
    document: Document, players: Collection[str], directors: Collection[str]
) -> bool:
    """A Drawing names its author. A Region lists whoever created it as an owner."""
    if "author" in document:
        return document["author"] in players
    owners = {user for user, level in document.get("ownership", {}).items() if level == OWNER}
    return not owners.isdisjoint(players) and owners.isdisjoint(directors)
