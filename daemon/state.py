"""What the daemon knows between events. All of it is stored with each turn."""

from hashlib import sha256
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from overland.adapters.effects import Card
from overland.adapters.world import Token, User
from overland.daemon.atlas import SceneRulings
from overland.rules.errors import InputError
from overland.rules.journey import REST, AnyFact, Camped, Journey, Remark, Stage, Walked
from overland.rules.party import Activity, Member, Pace, Party
from overland.rules.plane import Box, Point, Route, length, refit
from overland.rules.ruleset import Ruleset
from overland.rules.words import fold

CHAPTER_HOURS = 250
"""A journey longer than this goes on to a new page and trail, so that no hour costs more."""

MAX_MEMBERS = 100

NO_PLAN = "No route is waiting. Drag the party's token, or try: !travel to PLACE"
NO_JOURNEY = "No journey is under way."

Hold = Literal["pause", "combat", "painting"]


class Traveller(Struct):
    id: int
    name: str
    speed: float | None = None
    survival: int | None = 0
    """None, like `speed`, while nobody has said and the sheet could not."""
    trained: bool = False
    activities: frozenset[Activity] = frozenset()
    player: str | None = None
    mount: float | None = None
    """A speed that stands in for their own."""
    left_out: bool = False
    sources: dict[str, str] = {}
    """Where each figure came from."""
    listed_under: str | None = None
    """The party in the config file that has them, wherever they have gone since."""

    def played_by(self, user: User) -> bool:
        return self.player is not None and fold(self.player) == fold(user.name)

    def member(self) -> Member:
        speed = self.mount or self.speed
        if speed is None:
            raise self._unknown("speed", "speed 30 ft")
        if self.survival is None and Activity.NAVIGATE in self.activities:
            raise self._unknown("Survival bonus", "survival 2")
        return Member(self.name, speed, self.survival or 0, self.trained, self.activities)

    def _unknown(self, what: str, example: str) -> InputError:
        return InputError(
            f"What is {self.name}'s {what}? Answer like this: "
            f"!travel party set {self.name} {example}"
        )


class Condition(Struct, frozen=True):
    """Something passing, such as a storm."""

    name: str
    slight: int = 0
    slowed: float = 1.0
    until: float | None = None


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


class Prompt(Struct):
    """The one question that a party has open."""

    ref: str
    subject: str
    """What it asks about. When that changes, it is closed."""
    card: Card
    audience: tuple[str, ...] = ()


class Company(Struct):
    """A party, with its token and whatever it is in the middle of."""

    id: int
    name: str
    """Its token's name."""
    travellers: list[Traveller] = []
    chosen: str | None = None
    favour: int = 0
    slight: int = 0
    condition: Condition | None = None
    token: Token | None = None
    """Its token, where Overland last saw or put it."""
    bounds: Box | None = None
    """That token's map, when last seen."""
    plan: Plan | None = None
    trip: Trip | None = None
    """The journey under way, or else the last one."""
    parted_from: Trip | None = None
    """Until it sets out: the journey of the party it split from, as tired and as lost."""
    prompt: Prompt | None = None
    card: int = 0
    """Which posting of its party card is kept up to date."""

    @property
    def active(self) -> Trip | None:
        return self.trip if self.trip and not self.trip.journey.over else None

    @property
    def stage(self) -> Stage | None:
        """What its journey is doing. A plan puts that in abeyance."""
        return self.trip.journey.stage if self.trip and not self.plan else None

    @property
    def last_leg(self) -> Trip | None:
        """The journey that brought its members here, which may have been another party's."""
        return self.parted_from or self.trip

    def require_plan(self) -> Plan:
        if self.plan is None:
            raise InputError(NO_PLAN)
        return self.plan

    def require_trip(self) -> Trip:
        if self.trip is None:
            raise InputError(NO_JOURNEY)
        return self.trip

    def amend_trip(self, **changes: object) -> None:
        self.trip = replace(self.require_trip(), **changes)

    def amend_journey(self, **changes: object) -> None:
        self.amend_trip(journey=replace(self.require_trip().journey, **changes))

    def halt(self, reason: str) -> None:
        self.amend_journey(stage=Stage.HALTED, reason=reason)

    def has_player(self, user: User) -> bool:
        return any(traveller.played_by(user) for traveller in self.travellers)

    def traveller(self, name: str) -> Traveller | None:
        return next((t for t in self.travellers if fold(t.name) == fold(name)), None)

    def navigator(self, clock: float) -> Traveller | None:
        """Who rolls."""
        member = self.party(clock).navigator
        return self.traveller(member.name) if member else None

    def admit(self, traveller: Traveller) -> None:
        if self.traveller(traveller.name):
            raise InputError(f"{traveller.name} is already in {self.name}.")
        if len(self.travellers) >= MAX_MEMBERS:
            raise InputError(f"A party can have at most {MAX_MEMBERS} members.")
        self.travellers.append(traveller)

    def condition_at(self, time: float) -> Condition | None:
        until = self.condition.until if self.condition else None
        return self.condition if until is None or time < until else None

    def party(self, time: float) -> Party:
        members = tuple(t.member() for t in self.travellers if not t.left_out)
        if not members:
            raise InputError(
                f"{self.name} has no members. Add them like this: !travel party add Ayla speed 6"
            )
        condition = self.condition_at(time) or Condition("")
        favour = self.favour - self.slight - condition.slight
        return Party(members, self.chosen, favour, condition.slowed)

    def pace(self, clock: float, rules: Ruleset) -> Pace:
        return Pace(self.party(self.active.journey.time if self.active else clock), rules)


class Brush(Struct):
    """A Director is painting terrain by dragging a token."""

    kind: str | None
    """None rubs out."""
    homes: dict[str, Point] = {}
    """Where each dragged token goes back to."""
    lifted: bool = False
    """The next drag paints nothing."""
    card: str = ""


class Pending(Struct, frozen=True):
    """A command that waits for its sender to say which party it is for."""

    text: str
    card: str


class Campaign(Struct):
    seed: str
    """Secret. With `throws` it fixes Overland's dice, so a crash cannot reroll them."""
    mark: str
    """Sets this campaign's keys apart from any other's on the same tabletop."""
    throws: int = 0
    serial: int = 0
    clock: float | None = None
    """In-game seconds, once every change that Overland has asked for is made."""
    drift: float = 0.0
    """The seconds by which people, and not travel, have moved the clock in all."""
    paused: bool | None = None
    companies: list[Company] = []
    former: list[Company] = []
    """Parties that have merged or disbanded. An undo can bring one back."""
    configured: dict[str, str] = {}
    """Each party in the config file, as it was when last read."""
    rulings: dict[str, SceneRulings] = field(default_factory=dict)
    brush: Brush | None = None
    pending: dict[str, Pending] = {}
    """By user id."""

    def next_serial(self) -> int:
        self.serial += 1
        return self.serial

    def ref(self, serial: int) -> str:
        """Names a prompt or a trip. Players can read it, so it hides how many came before."""
        return f"ref-{sha256(f'{self.seed}/{serial}'.encode()).hexdigest()[:8]}"

    def new_ref(self) -> str:
        return self.ref(self.next_serial())

    def company_called(self, name: str) -> Company | None:
        return next((c for c in self.companies if fold(c.name) == fold(name)), None)

    def company_of(self, token: Token) -> Company | None:
        """The party that a token stands for. Renaming it does not end a journey."""
        walking = (c for c in self.companies if c.active and c.active.token == token.id)
        return next(walking, None) or self.company_called(token.name)
