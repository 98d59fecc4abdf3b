"""The protocol that every tabletop adapter speaks: events in, effects out."""

from collections.abc import Callable, Collection, Sequence
from typing import Protocol

from overland.adapters.effects import Effect
from overland.adapters.events import Event
from overland.adapters.world import Scene, Sheet, Token, User
from overland.config.settings import SheetPaths

Listener = Callable[[Event], None]


class LinkDownError(Exception):
    """The tabletop cannot be reached just now. Trying again later may work."""


class RefusedError(Exception):
    """The tabletop said no, and would again. The message gives the cause and the fix."""


class Tabletop(Protocol):
    """One world on one tabletop. After `close` it can be connected again.

    The plain methods read the adapter's live copy of the world, which includes the effects
    applied so far, and keep answering from it while the link is down. The async ones raise
    only `LinkDownError` or `RefusedError`, and never wait for ever.
    """

    async def connect(self, bookmark: str | None, listener: Listener) -> None:
        """Log in and load the world. Report `Connected`, what followed `bookmark`, then live play.

        With no bookmark, what happened before now is not reported.
        """

    async def wait_closed(self) -> None:
        """Return when the link drops, however long that takes."""

    async def close(self) -> None:
        """Let go of the link. Safe to call in any state."""

    async def apply(self, effect: Effect) -> None:
        """Return once the tabletop has taken the effect."""

    def world_id(self) -> str:
        """Names this world and no other, on every connection: "foundry:my-world"."""

    def users(self) -> Collection[User]:
        """Everyone but Overland."""

    def tokens(self) -> Collection[Token]:
        """Every token, those on the scene being played first."""

    def token(self, token_id: str) -> Token | None: ...

    def scene_names(self) -> dict[str, str]:
        """Names by id, the scene being played first."""

    def scene(self, scene_id: str) -> Scene | None:
        """The very same object until something in it changes. `InputError` if it is too big."""

    def drawn(self, scene_id: str) -> Collection[str]:
        """The keys that have figures on a scene."""

    def clock(self) -> float | None:
        """The world's time in seconds, or None on a tabletop with no clock."""

    def in_combat(self) -> bool:
        """Whether a fight is under way."""

    async def is_paused(self) -> bool:
        """May be slow: it is asked only when a connection finds a journey under way."""

    async def sheets(self, name: str, paths: SheetPaths) -> Sequence[Sheet]:
        """The sheet of the character or token so named, or one for each member of a group."""

    async def roll_table(self, name: str) -> Sequence[tuple[str, float]]:
        """The plain text and weight of each entry. Empty if there is no such table."""
