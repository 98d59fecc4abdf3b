"""Cards, drawings and journal pages, as views of the state and the log."""

import logging
from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec.structs import replace

from overland.adapters.effects import Attend, Card, Draw, Figure, ShowCard, WritePage
from overland.daemon.prompts import Question, open_question, with_ref
from overland.daemon.state import Campaign, Company, Prompt, Trip
from overland.daemon.store import Parcel
from overland.daemon.travel.walking import held_by
from overland.daemon.turn import Turn, edition_of
from overland.daemon.wording import journal, journey_cards, marks
from overland.rules.journey import Stage, Walked

View = ShowCard | Draw | WritePage

REMEMBERED = 64

log = logging.getLogger(__name__)


class Views:
    """Remembers what it last showed, so that a turn sends only what changed."""

    def __init__(self) -> None:
        self._shown: dict[str, Parcel] = {}

    def changes(self, turn: Turn, before: Campaign) -> list[Parcel]:
        """The turn's own effects, then those that bring every view up to date."""
        old = {company.id: company for company in (*before.companies, *before.former)}
        noted = {entry.company for entry in turn.logged}
        views: list[View] = []
        for company in (*turn.campaign.companies, *turn.campaign.former):
            was = old.get(company.id) or Company(company.id, company.name)
            if turn.redraw or company != was or company.id in noted:
                views += _views_of(turn, company, was)
        if turn.abandoned:
            views += _abandoned(turn, turn.abandoned)
        # Attention comes first, so that no card asks for a roll or drag that would go unheard.
        parcels = (_attention(turn), *turn.parcels, *views)
        return [parcel for parcel in parcels if self._shown.get(parcel.key) != parcel]

    def remember(self, parcels: Iterable[Parcel]) -> None:
        for parcel in parcels:
            if isinstance(parcel, View | Attend):
                self._shown.pop(parcel.key, None)
                self._shown[parcel.key] = parcel
        for key in list(self._shown)[:-REMEMBERED]:
            del self._shown[key]

    def forget(self, key: str | None = None) -> None:
        """Have one view, or all of them, sent again the next time it is worked out."""
        self._shown = {k: view for k, view in self._shown.items() if key not in (None, k)}


def _attention(turn: Turn) -> Attend:
    """Rolls matter between checks too, or this would have to be sent twice an hour."""
    companies = turn.campaign.companies
    tokens = (*(c.name for c in companies), *(c.token.id for c in companies if c.token))
    stages = {company.stage for company in companies if company.active}
    on_the_move = bool(stages - {Stage.HALTED, Stage.DUSK}) and not turn.table.in_combat()
    rolls = on_the_move or Stage.CHECK in stages
    return Attend("attention", None if turn.campaign.brush else tokens, rolls)


def _views_of(turn: Turn, company: Company, was: Company) -> Iterator[View]:
    question = open_question(turn, company)
    closing, opening = _prompt_cards(turn, company, question)
    yield from closing
    # What is left of a finished journey is the Director's to delete, so it is not redrawn.
    touched = any(entry.company == company.id for entry in (*turn.logged, *turn.undone))
    trip = company.trip if company.active or company.trip != was.trip or touched else None
    if trip:
        yield from _progress(turn, company, trip, was)
    yield from opening
    if question and question.figures and company.token:
        yield _draw(turn, company, company.token.scene, "plan", question.figures, secret=True)
    if trip:
        yield from _record(turn, company, trip, _stale_chapters(turn, trip, was.trip))
    for scene_id, name in sorted(_drawings(was) - _drawings(company)):
        yield _draw(turn, company, scene_id, name, ())


def _prompt_cards(
    turn: Turn, company: Company, question: Question | None
) -> tuple[list[View], list[View]]:
    """Close the party's prompt if it has been overtaken, and open or refresh the right one."""
    prompt, closing = company.prompt, []
    answer = turn.answers.get(company.id)
    if prompt and (question is None or question.subject != prompt.subject or answer):
        card = journey_cards.answered_card(prompt.card, answer)
        closing.append(ShowCard(turn.key(prompt.ref), card, prompt.audience, quiet=True))
        prompt = company.prompt = None
    if question is None:
        return [*closing], []
    ref = prompt.ref if prompt else turn.campaign.new_ref()
    if prompt is None:
        if company.active:
            company.amend_trip(buried=True)
        log.info("%s: waiting on “%s”", company.name, question.card.title)
    card = with_ref(question.card, ref)
    company.prompt = Prompt(
        ref, question.subject, Card(card.title, card.subtitle), question.audience
    )
    return [*closing], [ShowCard(turn.key(ref), card, question.audience, edition_of(card))]


def _progress(turn: Turn, company: Company, trip: Trip, was: Company) -> Iterator[ShowCard]:
    """The running card and, if that has scrolled away, word of the arrival."""
    entries = turn.chapter(trip.id, trip.last_chapter)
    hold = held_by(turn, trip)
    card = journey_cards.progress_card(company, trip, entries, hold, turn.follows_clock, turn.rules)
    card = with_ref(
        replace(card, buttons=journey_cards.controls(trip, hold)), turn.campaign.ref(trip.id)
    )
    announced = trip.buried and trip.journey.stage is Stage.ARRIVED
    edition = "".join(card.lines)
    yield ShowCard(turn.key("journey", trip.id), card, _audience(trip), edition, quiet=announced)
    key = turn.key("arrival", trip.id)
    if announced:
        arrival = journey_cards.arrival_card(trip, turn.rules)
        # After an undo the party can arrive again in the very same way, and that is news too.
        last_hour = max((e.id for e in entries if isinstance(e.fact, Walked)), default=0)
        yield ShowCard(key, arrival, _audience(trip), str(last_hour))
    elif trip.buried and turn.undone and not (was.active and was.active.id == trip.id):
        yield ShowCard(key, Card("Undone", trip.party), _audience(trip), quiet=True)


def _stale_chapters(turn: Turn, trip: Trip, was: Trip | None) -> list[int]:
    """The latest, unless something that every chapter shows has changed."""

    def common(one: Trip) -> object:
        return one.id, one.frame, one.destination, one.journey.over

    alike = was is not None and common(was) == common(trip)
    usual = [trip.last_chapter] if alike else range(trip.last_chapter + 1)
    touched = (e.before.chapter for e in (*turn.logged, *turn.undone) if e.before.id == trip.id)
    return sorted({*usual, *touched})


def _record(turn: Turn, company: Company, trip: Trip, chapters: list[int]) -> Iterator[View]:
    """The marks on the scene and the pages in the journal."""
    route = marks.route_marks(trip, turn.rules)
    hidden = trip.hidden or turn.is_hidden(company)
    yield _draw(turn, company, trip.scene, "route", route, hidden)
    trail: tuple[Figure, ...] = ()
    for chapter in chapters:
        if chapter <= trip.last_chapter:
            trail = marks.trail_marks(trip, turn.chapter(trip.id, chapter), route)
            yield _draw(turn, company, trip.scene, f"trail-{chapter}", trail, hidden)
    if really_at := trip.journey.really_at:
        entries = turn.chapter(trip.id, trip.last_chapter)
        truth = marks.truth_marks(trip, really_at, entries, (*route, *trail))
        yield _draw(turn, company, trip.scene, "truth", truth, secret=True)
    for chapter in chapters:
        yield from _pages(turn, trip, chapter)


def _pages(turn: Turn, trip: Trip, chapter: int) -> Iterator[WritePage]:
    """A journey under way has a page from the start. One that came to nothing has none."""
    entries = turn.chapter(trip.id, chapter)
    order = trip.id * 100 + chapter
    secrets_now, secrets_undone = (
        any(journal.is_secret(entry.fact) for entry in some) for some in (entries, turn.undone)
    )

    def page(secret: bool, wanted: bool) -> WritePage:
        text = journal.page(trip, chapter, entries, turn.rules, secret) if wanted else None
        return WritePage(turn.key("truth" if secret else "page", order), text, order, secret)

    yield page(trip.hidden, wanted=bool(entries) or (chapter == 0 and not trip.journey.over))
    if (secrets_now or secrets_undone) and not trip.hidden:
        yield page(True, wanted=secrets_now)


def _abandoned(turn: Turn, trip: Trip) -> Iterator[View]:
    """Undo has gone back past the start of this journey."""
    card = Card(journal.heading(trip), trip.party, lines=("Undone.",))
    yield ShowCard(turn.key("journey", trip.id), card, _audience(trip), quiet=True)
    yield from _pages(turn, trip, 0)


def _audience(trip: Trip) -> Literal["everyone"] | tuple[()]:
    return () if trip.hidden else "everyone"


def _drawings(company: Company) -> set[tuple[str, str]]:
    """The scene and name of each drawing that a party in this state may have."""
    found = {(company.token.scene, "plan")} if company.plan and company.token else set()
    if trip := company.trip:
        trails = (f"trail-{chapter}" for chapter in range(trip.last_chapter + 1))
        truth = ["truth"] if trip.journey.really_at else []
        found |= {(trip.scene, name) for name in ("route", *trails, *truth)}
    return found


def _draw(
    turn: Turn,
    company: Company,
    scene: str,
    name: str,
    figures: tuple[Figure, ...],
    secret: bool = False,
) -> Draw:
    return Draw(turn.key(name, company.id, scene), scene, figures, secret)
