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
from overland.adapters.world import Scene, User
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
        self.dissolved: list[Company] = []
        self.answers: dict[int, str] = {}
        """For each company whose prompt was answered, what its card should now say."""
        self.redraw = False
        """The views may be stale although no company changed."""
        self.breather: float | None = None
        """Seconds for the table to watch before anything happens by itself."""

    @property
    def clock(self) -> float:
        kept = self.campaign.clock
        return self.settings.travel.morning * HOUR if kept is None else kept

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
        time = company.active.journey.time if company.active else self.clock
        return Pace(company.party(time), self.rules)

    def tell(self, card: Card, user: User | None = None, once: str | None = None) -> None:
        """Whisper a card to the Directors and `user`. One with the same `once` replaces it."""
        audience = (user.id,) if user and not user.director else ()
        key = self.key("reply", once or self.campaign.next_serial(), *audience)
        self.parcels.append(ShowCard(key, card, audience))

    def show_party(self, company: Company, card: Card) -> None:
        """Post or refresh a party's card, for the Directors and its players."""
        players = (u for u in self.table.users() if any(t.played_by(u) for t in company.travellers))
        audience = tuple(user.id for user in players if not user.director)
        key = self.key("party", company.id, company.card, *audience)
        self.parcels.append(ShowCard(key, card, audience, edition_of(card)))

    def place(self, company: Company, at: Point, jump: bool = False) -> None:
        if company.token:
            company.token = replace(company.token, at=at)
            self.parcels.append(PlaceToken(company.token.id, at, jump))

    def record(self, company: Company, before: Trip, fact: AnyFact) -> None:
        self.logged.append(Entry(self.campaign.next_serial(), self.id, company.id, before, fact))

    def ended_since(self, before: Campaign) -> list[Trip]:
        was = [company.trip for company in before.companies]
        trips = (company.trip for company in (*self.campaign.companies, *self.dissolved))
        return [trip for trip in trips if trip and trip.journey.over and trip not in was]

    def chapter(self, trip: int, chapter: int) -> Sequence[Entry]:
        """Part of the log as it will be after this turn."""
        entries = self.desk.store.chapter(trip, chapter)
        if self.undone:
            entries = [entry for entry in entries if entry not in self.undone]
        new = (e for e in self.logged if (e.before.id, e.before.chapter) == (trip, chapter))
        return [*entries, *new]
