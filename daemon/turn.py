"""One turn of the daemon: everything that follows from one event, kept together or not at all."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from zlib import crc32

from msgspec import json
from msgspec.structs import replace

from overland.adapters.effects import Card, PlaceToken, ShowCard
from overland.adapters.tabletop import Tabletop
from overland.adapters.world import Scene, Token, User
from overland.config.settings import Config
from overland.daemon.advisor import Advisor
from overland.daemon.atlas import Atlas, Reading
from overland.daemon.outbox import Outbox
from overland.daemon.state import Campaign, Company, Entry, Trip
from overland.daemon.store import Parcel, Store
from overland.rules.errors import InputError
from overland.rules.journey import HOUR, AnyFact
from overland.rules.party import Pace
from overland.rules.plane import Point


@dataclass(frozen=True)
class Desk:
    """What every turn works with."""

    config: Config
    table: Tabletop
    store: Store
    outbox: Outbox
    atlas: Atlas
    advisor: Advisor


def edition_of(card: Card) -> str:
    """An edition that changes whenever the card does."""
    return f"{crc32(json.encode(card)):x}"


class Turn:
    def __init__(self, desk: Desk, campaign: Campaign) -> None:
        self.desk, self.campaign = desk, campaign
        self.table, self.rules = desk.table, desk.config.rules
        self.settings = desk.config.settings
        self.id = campaign.serial
        self.parcels: list[Parcel] = []
        self.logged: list[Entry] = []
        self.undone: list[Entry] = []
        self.abandoned: Trip | None = None
        """A journey whose very start has been undone."""
        self.answers: dict[int, str] = {}
        """For each company whose prompt was answered, what its card should now say."""
        self.redraw = False
        """The views may be stale although no company changed."""
        self.retry = False
        """Send again whatever the tabletop refused."""
        self.breather: float | None = None
        """Seconds for the table to watch before anything happens by itself."""

    @property
    def clock(self) -> float:
        kept = self.campaign.clock
        return self.settings.travel.morning * HOUR if kept is None else kept

    @property
    def follows_clock(self) -> bool:
        return self.settings.travel.clock == "follow"

    @cached_property
    def dice(self) -> Random:
        self.campaign.throws += 1
        return Random(f"{self.campaign.seed}:{self.campaign.throws}")

    def key(self, *parts: object) -> str:
        return ":".join(map(str, (self.campaign.mark, *parts)))

    def scene(self, scene_id: str) -> Scene:
        scene = self.table.scene(scene_id)
        if scene is None:
            raise InputError("The party's scene has been deleted.")
        return scene

    def reading(self, scene_id: str) -> Reading:
        return self.desk.atlas.read(self.scene(scene_id), self.campaign.rulings.get(scene_id))

    def pace(self, company: Company) -> Pace:
        return company.pace(self.clock, self.rules)

    def token(self, company: Company) -> Token | None:
        """The party's token as it is on the tabletop, unless it is gone."""
        return company.token and self.table.token(company.token.id)

    def require_token(self, company: Company) -> Token:
        token = self.token(company)
        if token is None:
            raise InputError(
                f'The party\'s token is gone. Put one named "{company.name}" on its scene.'
            )
        return token

    def is_hidden(self, company: Company) -> bool:
        token = self.token(company)
        return bool((token and token.hidden) or (company.active and company.active.hidden))

    def tell(self, card: Card, user: User | None = None, once: str | None = None) -> None:
        """Whisper a card to the Directors and `user`. One with the same `once` replaces it."""
        self.parcels.append(self._reply(card, user, once or self.campaign.next_serial()))

    def retire(self, once: str, card: Card, user: User | None = None) -> None:
        """Rewrite a card that was told, to take its buttons away."""
        self.parcels.append(replace(self._reply(card, user, once), quiet=True))

    def _reply(self, card: Card, user: User | None, name: object) -> ShowCard:
        audience = (user.id,) if user and not user.director else ()
        return ShowCard(self.key("reply", name, *audience), card, audience)

    def place(self, company: Company, at: Point, jump: bool = False) -> None:
        if company.token:
            company.token = replace(company.token, at=at)
            self.parcels.append(PlaceToken(company.token.id, at, jump))

    def record(self, company: Company, before: Trip, fact: AnyFact) -> None:
        serial, drift = self.campaign.next_serial(), self.campaign.drift
        entry = Entry(
            serial,
            self.id,
            company.id,
            before,
            fact,
            None if self.follows_clock else drift,
            company.favour,
            company.slight,
        )
        self.logged.append(entry)

    def ended_since(self, before: Campaign) -> list[Trip]:
        was = [company.trip for company in (*before.companies, *before.former)]
        now = [company.trip for company in (*self.campaign.companies, *self.campaign.former)]
        return [t for t in (*now, self.abandoned) if t and t.journey.over and t not in was]

    def chapter(self, trip: int, chapter: int) -> Sequence[Entry]:
        """Part of the log as it will be after this turn."""
        entries = self.desk.store.chapter(trip, chapter)
        if self.undone:
            entries = [entry for entry in entries if entry not in self.undone]
        new = (e for e in self.logged if (e.before.id, e.before.chapter) == (trip, chapter))
        return [*entries, *new]
