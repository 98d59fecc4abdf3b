"""A journey as this table plays it, and the lines it leaves in the log."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from overland.rules.journey import REST, AnyFact, Camped, Journey, Remark, Walked
from overland.rules.plane import Box, Route, length, refit

CHAPTER_HOURS = 250
"""A journey longer than this goes on to a new page and trail, so that no hour costs more."""

Hold = Literal["pause", "combat", "painting"]


class Plan(Struct):
    """A route that waits for the Director."""

    route: Route
    dragged: bool
    """The token stands at the end of the route, not at its start."""
    fastest: bool = False
    """Only the ends of `route` count: the way between them is Overland's to find."""
    proposer: str | None = None
    made: float | None = None
    """In-game time at the first drag. Parties planned together leave together."""
    automatic: bool = False
    """It needs no approval, only for the dragging to stop."""


class Trip(Struct, frozen=True):
    """A journey as this table plays it."""

    id: int
    party: str
    token: str
    scene: str
    frame: Box
    """A box that moves with the map, so that points survive the scene being resized."""
    km_per_px: float
    cell: float
    origin: str
    destination: str
    journey: Journey
    began: float
    km: float = 0.0
    """As the party reckons it."""
    true_km: float = 0.0
    minutes: float = 0.0
    idle: float = 0.0
    """Seconds that have passed since it last walked."""
    leave_for: int = 0
    """The Director last said to go on after this many hours, which approves the next."""
    hidden: bool = False
    """Its token was hidden when it began, so players are shown nothing of it."""
    buried: bool = False
    """Prompts have pushed its running card up the chat."""
    auto_rolls: bool = False
    auto_camp: bool = False
    auto_direction: bool = False
    overridden: frozenset[Hold] = frozenset()
    """Holds that the Director has told this journey to go on through."""

    @property
    def chapter(self) -> int:
        """The chapter that its next hour goes in."""
        return self.journey.hours // CHAPTER_HOURS

    @property
    def last_chapter(self) -> int:
        """The chapter that its last hour went in."""
        return max(0, self.journey.hours - 1) // CHAPTER_HOURS

    @property
    def km_left(self) -> float:
        return length((self.journey.at, *self.journey.route)) * self.km_per_px

    def waited(self, seconds: float) -> "Trip":
        """The trip once time has passed without travel. Enough of it is a night's rest."""
        journey = replace(self.journey, time=self.journey.time + seconds)
        idle = max(0, self.idle + seconds)
        if idle >= REST and journey.today:
            journey = replace(journey, today=0, day=journey.day + 1)
        return replace(self, journey=journey, idle=idle)

    def fitted(self, frame: Box) -> "Trip":
        """The same trip on a map that has been moved or stretched."""
        if frame == self.frame:
            return self
        old = self.journey
        at, *route = (refit(point, self.frame, frame) for point in (old.at, *old.route))
        really_at = old.really_at and refit(old.really_at, self.frame, frame)
        journey = replace(old, at=at, route=tuple(route), really_at=really_at)
        return replace(self, frame=frame, journey=journey)


class Entry(Struct, frozen=True):
    """A line of the log."""

    id: int
    turn: int
    """Entries of one turn are undone together."""
    company: int
    before: Trip
    fact: AnyFact
    drift: float | None = 0.0
    """The campaign's `drift` at the time. None if the Director's clock was driving travel."""
    favour: int = 0
    slight: int = 0

    @property
    def seconds(self) -> float:
        """The in-game time that it took."""
        if isinstance(self.fact, Walked):
            return round(self.fact.hour.minutes * 60)
        return self.fact.seconds if isinstance(self.fact, Camped) else 0

    @property
    def is_note(self) -> bool:
        return isinstance(self.fact, Remark) and self.fact.topic == "note"
