"""Keeps each party in step with a tabletop where people change things."""

import math
from collections.abc import Iterator

from overland.adapters.effects import PlaceToken
from overland.adapters.events import Dragged
from overland.adapters.world import Token
from overland.daemon.state import Company, Hold
from overland.daemon.travel.plans import follow_drag, same_spot
from overland.daemon.travel.walking import outlook_of
from overland.daemon.turn import Turn
from overland.rules.errors import InputError
from overland.rules.journey import Stage
from overland.rules.plane import Box, refit
from overland.rules.words import fold


def find_token(turn: Turn, company: Company) -> None:
    """Bind the party to a token of its name. A journey outlasts its token being renamed."""
    token = turn.token(company)
    if token and (company.active or fold(token.name) == fold(company.name)):
        return
    if token:
        company.token = None
    namesakes = _namesakes(turn, company)
    trip = company.active
    found = next((token for token in namesakes if not trip or token.scene == trip.scene), None)
    company.plan = None
    if found:
        company.token = found
        if trip:
            company.amend_trip(token=found.id)
            turn.place(company, trip.journey.at, jump=True)


def prefer_scene_in_play(turn: Turn, company: Company) -> None:
    """An idle party with tokens on several scenes is on the one being played."""
    playing = next(iter(turn.table.scene_names()), None)
    if not (company.plan or company.active or (company.token and company.token.scene == playing)):
        there = (token for token in _namesakes(turn, company) if token.scene == playing)
        company.token = next(there, company.token)


def _namesakes(turn: Turn, company: Company) -> Iterator[Token]:
    return (token for token in turn.table.tokens() if fold(token.name) == fold(company.name))


def check_footing(turn: Turn, company: Company) -> None:
    """Halt a journey that can no longer go on."""
    trip = company.active
    if trip is None or trip.journey.stage is Stage.HALTED:
        return
    try:
        turn.require_token(company)
        turn.reading(trip.scene)
        turn.pace(company)
    except InputError as error:
        company.halt(str(error))


def drop_needless_question(turn: Turn, company: Company) -> None:
    """The party has rested, or its route, map or members have changed, since it was asked."""
    if company.stage is Stage.DUSK and not company.require_trip().journey.today:
        company.amend_journey(stage=Stage.WALKING)
    elif company.stage is Stage.CHECK and not outlook_of(turn, company).needs_check:
        if company.navigator(turn.clock) or turn.settings.travel.approve == "never":
            company.amend_journey(stage=Stage.WALKING)
        else:  # or one click by a player would set the party crawling on for hours
            company.halt("Nobody is navigating now. Choose someone, or go on more slowly.")


def lift_override(turn: Turn, hold: Hold) -> None:
    """The next time this hold comes, it applies again."""
    for company in turn.campaign.companies:
        if (trip := company.active) and hold in trip.overridden:
            company.amend_trip(overridden=trip.overridden - {hold})


def follow_resize(turn: Turn, company: Company) -> None:
    """If the scene was resized and its token moved with the map, move all the party's points."""
    known, token = company.token, turn.token(company)
    if not known or not token or not (company.plan or company.trip):
        return
    if not company.plan and not company.active and same_spot(token.at, known.at):
        return
    try:
        scene = turn.scene(token.scene)
    except InputError:  # `check_footing` tells the Director
        return
    old, company.bounds = company.bounds, scene.bounds
    if old is None or old == scene.bounds:
        return
    carried = refit(known.at, old, scene.bounds)
    if math.dist(token.at, carried) < math.dist(token.at, known.at):
        _refit(company, old, scene.bounds)
        turn.place(company, carried, jump=True)


def _refit(company: Company, old: Box, new: Box) -> None:
    if company.plan:
        company.plan.route = tuple(refit(point, old, new) for point in company.plan.route)
    if trip := company.trip:
        left, top, right, bottom = trip.frame
        frame = (*refit((left, top), old, new), *refit((right, bottom), old, new))
        company.trip = trip.fitted(frame)


def notice_missed_drag(turn: Turn, company: Company, even_if_idle: bool) -> None:
    """Call only when every event is dealt with and every effect delivered."""
    known, token = company.token, turn.token(company)
    if not known or not token or same_spot(token.at, known.at) or turn.campaign.brush:
        return
    if turn.desk.outbox.holds(PlaceToken, known.id):
        return  # it is where it is because Overland's own move was refused
    if company.plan or company.active or even_if_idle:
        follow_drag(turn, Dragged(token, (known.at, token.at), None), may_set_out=False)
    else:
        company.token = token
