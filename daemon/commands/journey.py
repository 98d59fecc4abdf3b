"""Commands that steer a journey and answer its prompts."""

from msgspec.structs import replace

from overland.adapters.effects import Card
from overland.adapters.world import Token
from overland.daemon.atlas import places
from overland.daemon.commands.registry import Call, command
from overland.daemon.state import NO_JOURNEY, NO_PLAN, Company, Plan
from overland.daemon.travel import plans, rolls
from overland.daemon.travel.undo import undo_last
from overland.daemon.travel.upkeep import prefer_scene_in_play
from overland.daemon.travel.walking import in_secret, play, resume, trek_of
from overland.daemon.wording.phrases import moment
from overland.rules.checks import Check, Result
from overland.rules.errors import InputError
from overland.rules.journey import Stage
from overland.rules.plane import Point, compass_name, parse_bearing
from overland.rules.trek import Trek
from overland.rules.words import fold, pick

NO_CHECK = "No Survival check is waiting."


@command("to PLACE", "player", "Plan the fastest way there")
async def to(call: Call) -> None:
    turn, director = call.turn, call.by.director
    company = call.company(
        lambda company: director or company.has_player(call.by),
        "You have no member in that party.",
    )
    prefer_scene_in_play(turn, company)
    token = turn.require_token(company)
    if not director and company.plan and company.plan.proposer is None:
        raise InputError("The Director already has a route to decide on.")
    goal = _place(call, token)
    start = plans.standing(company, token)
    if plans.same_spot(start, goal):
        raise InputError("The party is already there.")
    if company.plan:
        plans.cancel(turn, company)
    proposer = None if director else call.by.name
    company.plan = Plan(
        (start, goal), dragged=False, fastest=True, proposer=proposer, made=turn.clock
    )
    company.bounds = turn.scene(token.scene).bounds
    if proposer:
        turn.tell(Card("Proposed", lines=("The Director will decide.",)), call.by)


def _place(call: Call, own: Token) -> Point:
    """Players can name, and be offered, only what they can see."""
    if not call.rest:
        raise InputError("To where? Name a place: !travel to Fenwick")
    scene = call.turn.scene(own.scene)
    tokens = [token for token in call.turn.table.tokens() if token.id != own.id]
    if call.by.director:
        return pick(call.rest, places(scene, tokens), "place")
    return pick(call.rest, {p.name: p.at for p in scene.places if not p.secret}, "place")


@command("go", "director", "Set out, or go on")
async def go(call: Call) -> None:
    turn = call.turn
    turn.retry = turn.desk.outbox.owes
    movable = (_can_go(c) and c.stage is not Stage.CHECK for c in turn.campaign.companies)
    if turn.retry and not any(movable):
        turn.tell(Card("Trying again", lines=("What was refused is being sent again.",)))
        return
    company = call.company(_can_go, NO_PLAN)
    if company.plan:
        await plans.set_out(turn, company)
        return
    journey = company.require_trip().journey
    if journey.stage is Stage.CHECK:
        raise InputError("A Survival check is waiting. Roll it, or try: !travel roll")
    resume(turn, company)
    turn.answers[company.id] = "Pressed on." if journey.stage is Stage.DUSK else "Went on."
    if journey.stage is Stage.LOST:
        await _stray(call, company, journey.bearing or 0)
    elif journey.stage in (Stage.APPROVAL, Stage.DUSK):
        await play(turn, company, Trek.begin_hour)


def _can_go(company: Company) -> bool:
    """It has a plan, a journey, or one that was stopped where its token still stands."""
    trip, token = company.trip, company.token
    stopped = trip and trip.journey.route and token and plans.same_spot(token.at, trip.journey.at)
    return bool(company.plan or company.active or stopped)


@command("fastest", "director", "Take the fastest way to the same place")
async def fastest(call: Call) -> None:
    company = call.company(lambda company: company.plan or company.active, NO_PLAN)
    if company.plan:
        company.plan.fastest, company.plan.automatic = True, False
    elif company.active:
        journey = company.active.journey
        company.plan = Plan((journey.at, journey.route[-1]), dragged=False, fastest=True)


@command("move", "director", "Leave the token where it was dropped, with no travel")
async def move(call: Call) -> None:
    plans.just_move(call.turn, call.company(lambda company: company.plan, NO_PLAN))


@command("cancel", "director", "Forget the route and put the token back")
async def cancel(call: Call) -> None:
    company = call.company(lambda company: company.plan, NO_PLAN)
    proposer = company.require_plan().proposer
    plans.cancel(call.turn, company)
    for user in call.turn.table.users():
        if user.name == proposer:
            call.turn.tell(Card("Not now", lines=("The Director turned that route down.",)), user)


@command("stop", "director", "End the journey here")
async def stop(call: Call) -> None:
    company = call.company(lambda company: company.plan or company.active, NO_JOURNEY)
    if company.plan:
        plans.cancel(call.turn, company)
    if company.active:
        company.amend_journey(stage=Stage.STOPPED, reason="")
        company.favour = company.slight = 0
        call.turn.answers[company.id] = "Stopped."


@command("roll", "player", "Have Overland roll this check")
async def roll(call: Call) -> None:
    turn = call.turn
    company = call.company(rolls.awaits_check, NO_CHECK)
    # Not every tabletop lets a player roll blind, so then their button asks Overland to.
    blind = in_secret(turn, company.require_trip().journey)
    if not call.by.director and not (blind and rolls.may_roll(turn, company, call.by)):
        raise InputError('Only the Director can use "roll". The navigator rolls their own dice.')
    await rolls.settle(turn, company, trek_of(turn, company).roll())


@command("auto [off]", "director", "Have Overland roll the rest of this journey")
async def auto(call: Call) -> None:
    company = call.company(lambda company: company.active, NO_JOURNEY)
    if not pick(call.rest or "on", {"on": True, "off": False}, "choice"):
        company.amend_trip(auto_rolls=False, auto_camp=False, auto_direction=False)
        _confirm(call, company, "Rolls, directions and camps are no longer settled for you.")
        return
    company.amend_trip(auto_rolls=True)
    if rolls.awaits_check(company):
        await rolls.settle(call.turn, company, trek_of(call.turn, company).roll())
    else:
        _confirm(call, company, "Overland rolls the rest of this journey's checks.")


def _confirm(call: Call, company: Company, news: str) -> None:
    """For a command whose effect would not otherwise show."""
    call.turn.tell(Card(company.name, lines=(news,)))


@command("result RESULT", "director", "Name this check's result, such as partial success")
async def result(call: Call) -> None:
    company = call.company(lambda company: company.stage in (Stage.CHECK, Stage.LOST), NO_CHECK)
    navigator = trek_of(call.turn, company).pace.navigator
    check = Check(Result.parse(call.rest), navigator.name if navigator else "")
    await rolls.settle(call.turn, company, check)


@command(
    "direction WAY", "director", "Settle where a lost party strays: north, 120, reroll, always"
)
async def direction(call: Call) -> None:
    company = call.company(
        lambda company: company.stage is Stage.LOST, "The party is not waiting for a direction."
    )
    way, rolled = fold(call.rest), company.require_trip().journey.bearing or 0
    if way == "reroll":
        throws = iter(trek_of(call.turn, company).roll_direction, None)
        company.amend_journey(bearing=next(bearing for bearing in throws if bearing != rolled))
        return
    if way == "always":
        company.amend_trip(auto_direction=True)
    await _stray(call, company, rolled if way in ("", "accept", "always") else parse_bearing(way))


async def _stray(call: Call, company: Company, bearing: float) -> None:
    await play(call.turn, company, lambda trek, journey: trek.stray(journey, bearing))
    call.turn.answers[company.id] = f"They strayed {compass_name(bearing)}."


@command("camp [always]", "director", "Rest until morning, tonight or every night")
async def camp(call: Call) -> None:
    idle = f"{NO_JOURNEY} To pass the night: !travel hours 8"
    company = call.company(lambda company: company.active, idle)
    if pick(call.rest or "tonight", {"tonight": False, "always": True}, "choice"):
        company.amend_trip(auto_camp=True)
        if company.stage is not Stage.DUSK:
            _confirm(call, company, "The party camps each night of this journey.")
            return
    _no_plan(company)
    if company.require_trip().journey.check:
        raise InputError("The party is lost for this hour. Settle its direction first.")
    await play(call.turn, company, Trek.camp)
    company.amend_journey(reason="")
    call.turn.answers[company.id] = f"Camped until {moment(company.require_trip().journey.time)}."


def _no_plan(company: Company) -> None:
    if company.plan:
        raise InputError("A new route is waiting. Set out on it, or cancel it, first.")


@command("reveal", "director", "Let a party that is lost in secret find out")
async def reveal(call: Call) -> None:
    company = call.company(
        lambda company: company.last_leg and company.last_leg.journey.really_at,
        "No party is lost without knowing it.",
    )
    _no_plan(company)
    if company.parted_from and (really_at := company.parted_from.journey.really_at):
        found = replace(company.parted_from.journey, at=really_at, really_at=None)
        company.parted_from = replace(company.parted_from, journey=found)
        call.turn.place(company, really_at)
    else:
        await play(call.turn, company, Trek.reveal)


@command("undo", "director", "Take back the last hour")
async def undo(call: Call) -> None:
    undo_last(call.turn, call.named)
