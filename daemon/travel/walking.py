"""Feeds a journey's inputs to the rules, and takes in what comes out."""

import asyncio
import logging
from collections.abc import Callable

from msgspec.structs import replace

from overland.adapters.world import Token
from overland.daemon.state import Company, Hold, Trip
from overland.daemon.travel.clock import after_waiting, follows_clock, set_clock
from overland.daemon.travel.encounters import look_around
from overland.daemon.turn import Turn
from overland.daemon.wording import journal
from overland.rules.errors import InputError
from overland.rules.journey import HOUR, Journey, Policy, Stage, Walked
from overland.rules.trek import Outcome, Trek

log = logging.getLogger(__name__)

Move = Callable[[Trek, Journey], Outcome]


def holds(turn: Turn) -> set[Hold]:
    """What, at the table, keeps hours from passing by themselves."""
    found: dict[Hold, object] = {"pause": turn.campaign.paused, "combat": turn.table.in_combat()}
    return {hold for hold, present in found.items() if present}


def held_by(turn: Turn, trip: Trip) -> Hold | None:
    return min(holds(turn) - trip.overridden, default=None)


def ready_to_walk(turn: Turn) -> list[Company]:
    """The parties whose next hour can begin: those furthest behind, so that all keep in step."""
    times = {
        company.id: trip.journey.time
        for company in turn.campaign.companies
        if (trip := company.trip)
        and trip.journey.stage is Stage.WALKING
        and not company.plan
        and not held_by(turn, trip)
        and not (follows_clock(turn) and turn.clock - trip.journey.time < HOUR)
    }
    soon = min(times.values(), default=0) + HOUR
    return [company for company in turn.campaign.companies if times.get(company.id, soon) < soon]


def trek_of(turn: Turn, company: Company) -> Trek:
    """The rules for a party's journey, on the map and with the party as they are now."""
    assert company.trip
    terrain = turn.reading(company.trip.scene).terrain
    return Trek(terrain, turn.pace(company), _policy(turn, company.trip), turn.dice)


async def play(turn: Turn, company: Company, move: Move) -> None:
    """Make one move of the party's journey, and take in what it leads to."""
    before = company.trip
    assert before
    require_token(turn, company)
    reading, trek = turn.reading(before.scene), trek_of(turn, company)
    # In a thread, since a party that strays may need a way found round a lake.
    journey, facts = await asyncio.to_thread(move, trek, before.journey)

    if journey.at != before.journey.at:
        turn.place(company, journey.at)
    if journey.time > max(turn.clock, before.journey.time) and not follows_clock(turn):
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


def set_stage(company: Company, stage: Stage, reason: str = "") -> None:
    assert company.trip
    journey = replace(company.trip.journey, stage=stage, reason=reason)
    company.trip = replace(company.trip, journey=journey)


def resume(turn: Turn, company: Company) -> None:
    """The Director says go: whatever was holding the journey no longer does."""
    trip = company.trip
    assert trip
    require_token(turn, company)
    journey = trip.journey
    if journey.over or (journey.stage is Stage.HALTED and follows_clock(turn)):
        # Time that passed while the party stood still was not spent walking.
        waited = turn.clock - journey.time
        journey = after_waiting(journey, waited if journey.over else max(0, waited))
    if journey.over or journey.stage is Stage.HALTED:
        journey = replace(journey, stage=Stage.WALKING, reason="")
    overridden = holds(turn)
    if turn.campaign.paused is None:
        overridden.add("pause")
    company.trip = replace(
        trip, journey=journey, overridden=frozenset(overridden), leave_for=journey.hours
    )
    if company.token and company.token.at != journey.at:
        turn.place(company, journey.at, jump=True)
        turn.breather = turn.settings.travel.pause


def require_token(turn: Turn, company: Company) -> Token:
    token = company.token and turn.table.token(company.token.id)
    if token is None:
        raise InputError(
            f'The party\'s token is gone. Put one named "{company.name}" on its scene.'
        )
    return token


def _policy(turn: Turn, trip: Trip) -> Policy:
    travel = turn.settings.travel
    asks = travel.approve != "never"
    return Policy(
        ask_each_hour=travel.approve == "every-hour" and trip.leave_for != trip.journey.hours,
        ask_checks=travel.rolls == "ask" and not trip.auto_rolls,
        ask_direction=asks and not trip.auto_direction,
        ask_camp=asks and not trip.auto_camp,
        secret=travel.lost == "secret",
        day_hours=travel.day_hours,
        morning=travel.morning,
    )
