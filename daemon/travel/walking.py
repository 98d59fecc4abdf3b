"""Feeds a journey's inputs to the rules, and takes in what comes out."""

import asyncio
import logging
from collections.abc import Callable

from msgspec.structs import replace

from overland.daemon.state import Company, Hold, Trip
from overland.daemon.travel.clock import set_clock
from overland.daemon.travel.encounters import look_around
from overland.daemon.turn import Turn
from overland.daemon.wording import journal
from overland.rules.hour import Outlook
from overland.rules.journey import HOUR, Journey, Policy, Stage, Walked
from overland.rules.party import Activity, Pace
from overland.rules.trek import Outcome, Trek

log = logging.getLogger(__name__)

Move = Callable[[Trek, Journey], Outcome]


def holds(turn: Turn) -> set[Hold]:
    """What, at the table, keeps hours from passing by themselves."""
    found: dict[Hold, object] = {
        "pause": turn.campaign.paused,
        "combat": turn.table.in_combat(),
        "painting": turn.campaign.brush,
    }
    return {hold for hold, present in found.items() if present}


def held_by(turn: Turn, trip: Trip) -> Hold | None:
    return min(holds(turn) - trip.overridden, default=None)


def ready_to_walk(turn: Turn) -> list[Company]:
    """The parties whose next hour can begin: those furthest behind, so that all keep in step."""
    times = {
        company.id: trip.journey.time
        for company in turn.campaign.companies
        if (trip := company.trip)
        and company.stage is Stage.WALKING
        and not held_by(turn, trip)
        and not (turn.follows_clock and turn.clock - trip.journey.time < HOUR)
    }
    soon = min(times.values(), default=0) + HOUR
    return [company for company in turn.campaign.companies if times.get(company.id, soon) < soon]


def in_secret(turn: Turn, journey: Journey) -> bool:
    """Whether checks are kept from the players. A change of config spoils no secret."""
    seen_to_fail = journey.check is not None and not journey.check.private
    wanted = turn.settings.travel.lost == "secret" and not seen_to_fail
    return wanted or journey.really_at is not None


def trek_of(turn: Turn, company: Company) -> Trek:
    """The rules for a party's journey, on the map and with the party as they are now."""
    trip, pace = company.require_trip(), turn.pace(company)
    if trip.journey.check and not pace.navigator:
        pace = _still_guided(pace, trip.journey.check.navigator)
    return Trek(turn.reading(trip.scene).terrain, pace, _policy(turn, trip), turn.dice)


def _still_guided(pace: Pace, navigator: str) -> Pace:
    """Whoever got the party lost cannot undo that by giving up navigating."""
    members = tuple(
        replace(m, activities=m.activities | {Activity.NAVIGATE}) if m.name == navigator else m
        for m in pace.party.members
    )
    return Pace(replace(pace.party, members=members), pace.rules)


def outlook_of(turn: Turn, company: Company) -> Outlook:
    trip = company.require_trip()
    route = (trip.journey.at, *trip.journey.route)
    return Outlook(turn.reading(trip.scene).terrain, turn.pace(company), route)


async def play(turn: Turn, company: Company, move: Move) -> None:
    """Make one move of the party's journey, and take in what it leads to."""
    before = company.require_trip()
    turn.require_token(company)
    reading, trek = turn.reading(before.scene), trek_of(turn, company)
    # In a thread, since a party that strays may need a way found round a lake.
    journey, facts = await asyncio.to_thread(move, trek, before.journey)

    if journey.at != before.journey.at:
        turn.place(company, journey.at)
    if journey.time > max(turn.clock, before.journey.time) and not turn.follows_clock:
        set_clock(turn, journey.time)
    hours = [fact for fact in facts if isinstance(fact, Walked)]
    company.trip = replace(
        before,
        journey=journey,
        km_per_px=reading.terrain.km_per_px,
        cell=reading.scene.grid.size,
        km=before.km + sum(walked.seen.km for walked in hours),
        true_km=before.true_km + sum(walked.hour.km for walked in hours),
        minutes=before.minutes + sum(walked.hour.minutes for walked in hours),
        idle=0 if hours else before.idle,
    )
    for fact in facts:
        turn.record(company, before, fact)
        turn.breather = turn.settings.travel.pause
        if log.isEnabledFor(logging.INFO):
            row = journal.row(fact, turn.rules, secrets=True)
            log.info("%s: %s", company.name, " | ".join(filter(None, row)))
    for walked in hours:
        await look_around(turn, company, before, walked)
    if journey.stage is Stage.ARRIVED:
        company.favour = company.slight = 0


def resume(turn: Turn, company: Company) -> None:
    """The Director says go: whatever was holding the journey no longer does."""
    trip, token = company.require_trip(), turn.require_token(company)
    journey = trip.journey
    # Time that passed while the party stood still was not spent walking.
    if journey.over:
        company.trip = trip.waited(turn.clock - journey.time)
    elif journey.stage is Stage.HALTED and turn.follows_clock:
        company.trip = trip.waited(max(0, turn.clock - journey.time))
    if journey.over or journey.stage in (Stage.HALTED, Stage.APPROVAL):
        company.amend_journey(stage=Stage.LOST if journey.check else Stage.WALKING, reason="")
    company.parted_from = None
    overridden = holds(turn)
    if turn.campaign.paused is None:
        overridden.add("pause")
    company.amend_trip(overridden=frozenset(overridden), leave_for=journey.hours, token=token.id)
    if company.token and company.token.at != journey.at:
        turn.place(company, journey.at, jump=True)
        turn.breather = turn.settings.travel.pause


def _policy(turn: Turn, trip: Trip) -> Policy:
    travel = turn.settings.travel
    asks = travel.approve != "never"
    return Policy(
        ask_each_hour=travel.approve == "every-hour" and trip.leave_for != trip.journey.hours,
        ask_checks=travel.rolls == "ask" and not trip.auto_rolls,
        ask_direction=asks and not trip.auto_direction,
        ask_camp=asks and not trip.auto_camp,
        secret=in_secret(turn, trip.journey),
        day_hours=travel.day_hours,
        morning=travel.morning,
    )
