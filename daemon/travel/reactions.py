"""What each event leads to."""

from contextlib import suppress

from msgspec import Struct

from overland.adapters.effects import Attend, Card, Draw, PlaceToken, ShowCard, Tidy, WritePage
from overland.adapters.events import (
    Changed,
    Connected,
    Deleted,
    Dragged,
    Event,
    Paused,
    Rolled,
    Said,
)
from overland.adapters.tabletop import RefusedError
from overland.daemon.commands import obey
from overland.daemon.outbox import Undelivered
from overland.daemon.store import ShiftClock
from overland.daemon.travel import upkeep
from overland.daemon.travel.painting import paint
from overland.daemon.travel.plans import follow_drag, set_out
from overland.daemon.travel.rolls import take_roll
from overland.daemon.travel.roster import adopt_configured_parties
from overland.daemon.travel.walking import play, ready_to_walk
from overland.daemon.turn import Turn
from overland.rules.errors import InputError
from overland.rules.journey import Stage
from overland.rules.trek import Trek


class Lull(Struct, frozen=True):
    """Every event is dealt with and every effect delivered, so the next hour may pass."""

    catching_up: bool
    """Overland was away for a short while, and may have missed a drag."""


Stimulus = Event | Undelivered | Lull

_ATTEMPTS = {
    PlaceToken: "move the token",
    ShowCard: "post a card",
    Draw: "draw on the scene",
    WritePage: "write the journal",
    ShiftClock: "move the clock",
}


async def react(turn: Turn, stimulus: Stimulus) -> None:
    match stimulus:
        case Lull():
            await _go_on(turn, stimulus)
        case Said():
            await obey(turn, stimulus)
        case Rolled():
            await take_roll(turn, stimulus)
        case Dragged():
            await _follow(turn, stimulus)
        case Connected():
            adopt_configured_parties(turn.campaign, turn.settings)
            turn.campaign.paused = None
            _look_again(turn)
        case Paused():
            turn.campaign.paused = stimulus.paused
            upkeep.lift_override(turn, "pause")
            turn.redraw = True
        case Changed() | Deleted():
            _look_again(turn)
        case Undelivered():
            _give_up(turn, stimulus)
    for company in turn.campaign.companies:
        upkeep.check_footing(turn, company)
        if not isinstance(stimulus, Lull):  # which has only just asked it
            upkeep.drop_needless_question(turn, company)


def has_work(turn: Turn) -> bool:
    """Whether a `Lull` would move anyone."""
    setting_out = (company.plan and company.plan.automatic for company in turn.campaign.companies)
    return any(setting_out) or bool(ready_to_walk(turn))


async def _go_on(turn: Turn, lull: Lull) -> None:
    for company in turn.campaign.companies:
        upkeep.notice_missed_drag(turn, company, even_if_idle=lull.catching_up)
    await _learn_pause(turn)
    for company in ready_to_walk(turn):
        try:
            await play(turn, company, Trek.advance)
        except InputError as error:
            company.halt(str(error))
    for company in turn.campaign.companies:
        if company.plan and company.plan.automatic:
            company.plan.automatic = False
            with suppress(InputError):  # the plan's card will say what is wrong
                await set_out(turn, company)


async def _follow(turn: Turn, drag: Dragged) -> None:
    brush = turn.campaign.brush
    if brush is None:
        follow_drag(turn, drag)
    elif drag.by is None or drag.by.director:
        await paint(turn, brush, drag)


async def _learn_pause(turn: Turn) -> None:
    """Asking can be slow, so it is done only when the answer would hold the next hour."""
    trips = (company.trip for company in ready_to_walk(turn) if company.trip)
    if turn.campaign.paused is None and any("pause" not in trip.overridden for trip in trips):
        with suppress(RefusedError):
            turn.campaign.paused = await turn.table.is_paused()
            turn.redraw = True


def _look_again(turn: Turn) -> None:
    turn.redraw = True
    if not turn.table.in_combat():
        upkeep.lift_override(turn, "combat")
    for company in turn.campaign.companies:
        upkeep.find_token(turn, company)
        upkeep.follow_resize(turn, company)


def _give_up(turn: Turn, failure: Undelivered) -> None:
    """Stop travel and tell the Director, unless that is the very thing that failed."""
    parcel = failure.parcel
    if isinstance(parcel, Tidy | Attend):
        return
    news = f"Overland could not {_ATTEMPTS[type(parcel)]}. {failure.reason}"
    moving = [c for c in turn.campaign.companies if c.active and c.stage is not Stage.HALTED]
    for company in moving:
        company.halt(news)
    if not moving and not isinstance(parcel, ShowCard):
        lines = (news, "Once that is put right, type !travel go.")
        turn.tell(Card("Something was refused", lines=lines, tone="bad"))
