"""From a drag or a named place to a journey under way."""

import asyncio
import math
from itertools import pairwise

from msgspec.structs import replace

from overland.adapters.effects import PlaceToken
from overland.adapters.events import Dragged
from overland.adapters.world import Token
from overland.daemon.advisor import Advice, Question
from overland.daemon.state import Company, Plan, Trip
from overland.daemon.travel.walking import resume
from overland.daemon.turn import Turn
from overland.daemon.wording.places import whereabouts
from overland.rules.errors import InputError
from overland.rules.journey import Journey
from overland.rules.limits import MAX_WAYPOINTS
from overland.rules.plane import Point, Route
from overland.rules.trek import survey_route

ROUNDING = 1.5
"""Pixels by which a tabletop may misplace a token."""
DRAG_SETTLES = 0.5
"""Seconds without another waypoint after which a drag is over."""


def same_spot(one: Point, other: Point) -> bool:
    return math.dist(one, other) <= ROUNDING


def follow_drag(turn: Turn, drag: Dragged, may_set_out: bool = True) -> None:
    """Start or extend the plan of the party whose token this is."""
    token = drag.token
    company = turn.campaign.company_of(token)
    if company is None:
        return
    if company.token is None or company.token.id != token.id:
        if company.active:
            return  # a copy of the token, elsewhere
        company.plan = None
    company.token = replace(token, at=drag.path[-1])
    company.bounds = turn.scene(token.scene).bounds
    if turn.desk.outbox.holds(PlaceToken, token.id):
        turn.place(company, drag.path[-1], jump=True)

    route = _route_so_far(turn, company) or (position(company, drag.path[0]),)
    if len(drag.path) == 2 and len(route) > 1 and same_spot(drag.path[-1], route[-2]):
        route = route[:-1]  # a step straight back takes the last one away
    else:
        route = (*route[:MAX_WAYPOINTS], *drag.path[1:])
    automatic = may_set_out and turn.settings.travel.approve == "never"
    made = company.plan.made if company.plan else turn.clock
    company.plan = Plan(route, True, made=made, automatic=automatic) if len(route) > 1 else None
    if automatic:
        turn.breather = DRAG_SETTLES


def position(company: Company, token_at: Point) -> Point:
    """Where the party stands: exactly, if its token is where its last journey left it."""
    trip = company.trip
    if not trip or not company.token or trip.token != company.token.id:
        return token_at
    return trip.journey.at if company.active or same_spot(trip.journey.at, token_at) else token_at


def standing(company: Company, token: Token) -> Point:
    """Where the party stands, although a drag may have taken its token elsewhere."""
    return company.plan.route[0] if company.plan else position(company, token.at)


def _route_so_far(turn: Turn, company: Company) -> Route:
    plan = company.plan
    if plan is None or not plan.dragged:
        return ()
    if plan.fastest and (job := advice(turn, company)).done():
        return job.result().route or plan.route
    return plan.route


def advice(turn: Turn, company: Company) -> asyncio.Task[Advice]:
    """The search for a better way than the party's plan, started if need be."""
    plan, token = company.require_plan(), turn.require_token(company)
    pace = turn.pace(company)
    question = Question(turn.reading(token.scene).terrain, pace.party, plan.route, plan.fastest)
    return turn.desk.advisor.ask(company.id, question, pace)


async def set_out(turn: Turn, company: Company) -> None:
    """Begin the planned journey, or turn the one under way onto the new route."""
    plan, token = company.require_plan(), turn.require_token(company)
    reading, route = turn.reading(token.scene), plan.route
    turn.pace(company)  # refuses a party that cannot travel
    if plan.fastest:
        found = await advice(turn, company)
        if found.route is None:
            raise InputError(found.problem)
        route = found.route
    survey_route(reading.terrain, route)

    destination = whereabouts(reading, route[-1], turn.rules)
    if company.active:
        company.amend_journey(route=route[1:])
        company.amend_trip(destination=destination)
    else:
        last = company.trip
        time = turn.clock if plan.made is None or turn.follows_clock else min(plan.made, turn.clock)
        fresh = Trip(
            id=turn.campaign.next_serial(),
            party=company.name,
            token=token.id,
            scene=token.scene,
            frame=last.frame if last and last.scene == token.scene else reading.scene.bounds,
            km_per_px=reading.terrain.km_per_px,
            cell=reading.scene.grid.size,
            origin=whereabouts(reading, route[0], turn.rules),
            destination=destination,
            journey=Journey(route[0], route[1:], time),
            began=time,
            hidden=token.hidden,
        )
        company.trip = _following(company.last_leg, fresh)
    company.plan, company.bounds = None, reading.scene.bounds
    turn.answers[company.id] = f"Set out for {destination}."
    resume(turn, company)


def _following(last: Trip | None, fresh: Trip) -> Trip:
    """A new journey still has the day's walking behind it, and is still lost if it was."""
    if last is None:
        return fresh
    rested = last.waited(fresh.began - last.journey.time)
    unmoved = last.scene == fresh.scene and same_spot(last.journey.at, fresh.journey.at)
    really_at = last.journey.really_at if unmoved else None
    journey = replace(fresh.journey, today=rested.journey.today, really_at=really_at)
    return replace(fresh, journey=journey, idle=rested.idle)


def just_move(turn: Turn, company: Company) -> None:
    """The party is at the end of its plan, knows it, and no time has passed."""
    there = company.require_plan().route[-1]
    company.plan = company.parted_from = None
    turn.place(company, there, jump=True)
    turn.answers[company.id] = "Moved, with no travel."
    if company.trip:
        company.amend_journey(really_at=None, check=None)
    if trip := company.active:
        company.amend_journey(at=there, route=_still_ahead(trip.journey, there))
        company.halt("The party was moved. It can go on from here.")


def _still_ahead(journey: Journey, there: Point) -> Route:
    """The waypoints from the leg that is nearest to `there`."""
    import shapely

    legs = shapely.linestrings(list(pairwise((journey.at, *journey.route))))
    return journey.route[int(shapely.distance(legs, shapely.Point(there)).argmin()) :]


def cancel(turn: Turn, company: Company) -> None:
    plan = company.require_plan()
    company.plan = None
    if plan.dragged:
        turn.place(company, plan.route[0], jump=True)
    turn.answers[company.id] = "Cancelled."
