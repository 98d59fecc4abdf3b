"""The `!travel` chat commands."""

from overland.daemon.commands import general, journey, members, party, terrain
from overland.daemon.commands.registry import obey

__all__ = ["general", "journey", "members", "obey", "party", "terrain"]
