"""The question that each party has open, worked out from its state."""

from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from overland.adapters.effects import Card, Figure
from overland.daemon.atlas import ScaleUnknownError
from overland.daemon.state import Company, Plan, Trip
from overland.daemon.travel.plans import advice
from overland.daemon.travel.walking import in_secret, outlook_of
from overland.daemon.turn import Turn
from overland.daemon.wording import journey_cards, marks, plan_card
from overland.daemon.wording.places import whereabouts
from overland.rules.errors import InputError
from overland.rules.journey import Stage
from overland.rules.trek import survey_route


class Question(NamedTuple):
    subject: str
    card: Card
    audience: tuple[str, ...] = ()
    figures: tuple[Figure, ...] = ()
    """What to show the Director on the scene while it is open."""


def open_question(turn: Turn, company: Company) -> Question | None:
    if company.plan:
        return None if company.plan.automatic else _about_plan(turn, company, company.plan)
    turn.desk.advisor.forget(company.id)
    trip = company.active
    if trip is None or trip.journey.stage is Stage.WALKING:
        return None
    try:
        question = _about_journey(turn, company, trip)
    except InputError:  # the event that halts the party for this is still in the queue
        return None
    if question.card.tone != "ask":
        return question
    recap = journey_cards.recap(turn.chapter(trip.id, trip.last_chapter), turn.rules)
    return question._replace(card=replace(question.card, footer=recap))


def with_ref(card: Card, ref: str) -> Card:
    """The card with buttons that work only while this prompt is open."""
    rows = (tuple(replace(b, command=f"{b.command} {ref}") for b in row) for row in card.buttons)
    return replace(card, buttons=tuple(rows))


def _about_plan(turn: Turn, company: Company, plan: Plan) -> Question:
    from overland.rules.forecast import forecast  # numpy and shapely load slowly

    title, route, found, cell = "Set out?", plan.route, None, None
    subtitle = f"{company.name}, as {plan.proposer} proposes" if plan.proposer else company.name
    try:
        scene = turn.scene(turn.require_token(company).scene)
        cell = scene.grid.size
        reading, pace = turn.reading(scene.id), turn.pace(company)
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
        odds = (found and found.odds) or forecast(reading.terrain, pace, route, stretches)
        day_hours = turn.settings.travel.day_hours
        card = plan_card.plan_card(
            title, subtitle, stretches, odds, pace, day_hours, found, plan.fastest
        )
    except ScaleUnknownError as error:
        card = plan_card.scale_card(subtitle, str(error))
    except InputError as error:
        card = plan_card.refusal_card(title, subtitle, str(error), bool(found and found.route))
    return Question("plan", card, figures=marks.plan_marks(route, cell) if cell else ())


def _about_journey(turn: Turn, company: Company, trip: Trip) -> Question:
    journey = trip.journey
    subject = f"{trip.id} {journey.hours} {journey.stage}"
    match journey.stage:
        case Stage.CHECK:
            return _about_check(turn, company, trip, subject)
        case Stage.APPROVAL:
            card = journey_cards.approval_card(company, trip, outlook_of(turn, company), turn.rules)
        case Stage.LOST:
            card = journey_cards.lost_card(company, trip, in_secret(turn, journey))
        case Stage.DUSK:
            card = journey_cards.dusk_card(company, trip, turn.rules)
        case _:
            card = journey_cards.halt_card(company, trip, _is_blocked(turn, company))
    return Question(subject, card)


def _about_check(turn: Turn, company: Company, trip: Trip, subject: str) -> Question:
    pace, navigator = turn.pace(company), company.navigator(turn.clock)
    if navigator is None:
        raise InputError("Nobody is navigating.")
    players = [user for user in turn.table.users() if navigator.played_by(user)]
    present = any(player.online for player in players)
    audience = tuple(player.id for player in players if not player.director)
    blind = in_secret(turn, trip.journey)
    card = journey_cards.check_card(company, trip, pace, navigator, present, blind)
    return Question(f"{subject} {navigator.id} {audience}", card, audience)


def _is_blocked(turn: Turn, company: Company) -> bool:
    with suppress(InputError):  # then something else is the matter
        ahead = outlook_of(turn, company).expected
        return ahead.obstacle is not None and ahead.minutes < 1
    return False
