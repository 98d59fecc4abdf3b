"""The question that each party has open, worked out from its state."""

from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from overland.adapters.effects import Card
from overland.daemon.atlas import ScaleUnknownError
from overland.daemon.state import Company, Plan, Trip
from overland.daemon.travel.plans import advice
from overland.daemon.turn import Turn
from overland.daemon.wording import journey_cards, plan_card
from overland.daemon.wording.places import whereabouts
from overland.rules.errors import InputError
from overland.rules.hour import Outlook
from overland.rules.journey import Stage
from overland.rules.plane import Route
from overland.rules.trek import survey_route


class Question(NamedTuple):
    subject: str
    card: Card
    audience: tuple[str, ...] = ()
    route: Route = ()
    """A route to show the Director while it is open."""


def open_question(turn: Turn, company: Company) -> Question | None:
    if company.plan:
        return None if company.plan.automatic else _about_plan(turn, company, company.plan)
    turn.desk.advisor.forget(company.id)
    trip = company.active
    if trip is None or trip.journey.stage is Stage.WALKING:
        return None
    subject = f"{trip.id} {trip.journey.hours} {trip.journey.stage}"
    secret = turn.settings.travel.lost == "secret"
    audience: tuple[str, ...] = ()
    match trip.journey.stage:
        case Stage.CHECK:
            subject, card, audience, _ = _about_check(turn, company, trip, subject, secret)
        case Stage.APPROVAL:
            card = journey_cards.approval_card(company, trip, _outlook(turn, company), turn.rules)
        case Stage.LOST:
            card = journey_cards.lost_card(company, trip, secret)
        case Stage.DUSK:
            card = journey_cards.dusk_card(company, trip, turn.rules)
        case _:
            card = journey_cards.halt_card(company, trip, _is_blocked(turn, company))
    if card.tone == "ask":
        entries = turn.chapter(trip.id, trip.last_chapter)
        card = replace(card, footer=journey_cards.recap(entries, turn.rules))
    return Question(subject, card, audience)


def with_ref(card: Card, ref: str) -> Card:
    """The card with buttons that work only while this prompt is open."""
    rows = (tuple(replace(b, command=f"{b.command} {ref}") for b in row) for row in card.buttons)
    return replace(card, buttons=tuple(rows))


def _about_plan(turn: Turn, company: Company, plan: Plan) -> Question:
    from overland.rules.forecast import forecast  # numpy and shapely load slowly

    assert company.token
    title, route, found = "Set out?", plan.route, None
    subtitle = f"{company.name}, as {plan.proposer} proposes" if plan.proposer else company.name
    try:
        reading, pace = turn.reading(company.token.scene), turn.pace(company)
        title = f"To {whereabouts(reading, route[-1], turn.rules)}"
        search = advice(turn, company)
        found = search.result() if search.done() else None
        if plan.fastest and found is None:
            return Question("plan", plan_card.searching_card(title, subtitle))
        if plan.fastest and found:
            if found.route is None:
                raise InputError(found.problem)
            route = found.route
        stretches = survey_route(reading.terrain, route)
        odds = forecast(reading.terrain, pace, route, stretches)
        day_hours = turn.settings.travel.day_hours
        card = plan_card.plan_card(
            title, subtitle, stretches, odds, pace, day_hours, found, plan.fastest
        )
    except ScaleUnknownError as error:
        card = plan_card.scale_card(subtitle, str(error))
    except InputError as error:
        card = plan_card.refusal_card(title, subtitle, str(error), bool(found and found.route))
    return Question("plan", card, route=route)


def _about_check(turn: Turn, company: Company, trip: Trip, subject: str, blind: bool) -> Question:
    pace = turn.pace(company)
    navigator = company.traveller(pace.navigator.name if pace.navigator else "")
    players = [user for user in turn.table.users() if navigator.played_by(user)]
    absent = None if any(player.online for player in players) else navigator.player
    audience = tuple(player.id for player in players if not player.director)
    card = journey_cards.check_card(company, trip, pace, blind, absent)
    return Question(f"{subject} {navigator.id} {audience}", card, audience)


def _outlook(turn: Turn, company: Company) -> Outlook:
    assert company.trip
    journey = company.trip.journey
    terrain = turn.reading(company.trip.scene).terrain
    return Outlook(terrain, turn.pace(company), (journey.at, *journey.route))


def _is_blocked(turn: Turn, company: Company) -> bool:
    with suppress(InputError):  # then something else is the matter
        ahead = _outlook(turn, company).expected
        return ahead.obstacle is not None and ahead.minutes < 1
    return False
