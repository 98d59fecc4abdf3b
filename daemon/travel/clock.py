"""In-game time. Each journey has its own, and the world's clock follows the furthest on."""

from msgspec.structs import replace

from overland.daemon.store import ShiftClock
from overland.daemon.turn import Turn
from overland.rules.journey import REST, Journey


def read_clock(turn: Turn) -> None:
    """Take in any change that someone else has made to the tabletop's clock."""
    shown = _shared_clock(turn)
    if shown is not None and turn.campaign.clock is None:
        turn.campaign.clock = shown
    elif shown is not None and abs(shown - turn.clock) >= 1:
        _carry_journeys(turn, shown - turn.clock)
        turn.campaign.clock = shown


def pass_time(turn: Turn, seconds: float) -> None:
    """Move the clock as the Director might have by hand."""
    _carry_journeys(turn, seconds)
    set_clock(turn, turn.clock + seconds)


def set_clock(turn: Turn, time: float) -> None:
    if time != turn.clock and _shared_clock(turn) is not None:
        key = turn.key("clock", turn.campaign.next_serial())
        turn.parcels.append(ShiftClock(key, time - turn.clock))
    turn.campaign.clock = time


def follows_clock(turn: Turn) -> bool:
    return turn.settings.travel.clock == "follow"


def after_waiting(journey: Journey, seconds: float) -> Journey:
    """The journey once time has passed without travel. Enough of it is a night's rest."""
    later = replace(journey, time=journey.time + seconds)
    if seconds >= REST and journey.today:
        return replace(later, today=0, day=journey.day + 1)
    return later


def _shared_clock(turn: Turn) -> float | None:
    return None if turn.settings.travel.clock == "ignore" else turn.desk.outbox.clock()


def _carry_journeys(turn: Turn, seconds: float) -> None:
    for company in turn.campaign.companies:
        if company.plan and company.plan.made is not None:
            company.plan.made += seconds
        if trip := company.active:
            journey = trip.journey
            if not follows_clock(turn):
                journey = after_waiting(journey, seconds)
            elif seconds < 0:
                # A rewind takes back hours not yet walked first, and never leaves a debt.
                time = min(journey.time, max(journey.time, turn.clock) + seconds)
                journey = replace(journey, time=time)
            company.trip = replace(trip, journey=journey)
