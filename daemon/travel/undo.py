"""Takes back a party's last hour: its place, the clock, and the lines in the log."""

from msgspec.structs import replace

from overland.daemon.state import Company, Entry
from overland.daemon.travel.clock import follows_clock, set_clock
from overland.daemon.turn import Turn
from overland.rules.errors import InputError
from overland.rules.journey import AnyFact, Camped, Stage, Walked


def undo_hour(turn: Turn, company: Company, last: Entry) -> None:
    """Go back to before `last`. Any night after it goes too; the Director's notes stay."""
    restored, current = last.before, company.trip
    token = turn.table.token(restored.token)
    if token is None and company.token and company.token.scene == restored.scene:
        token = turn.table.token(company.token.id)
    if token is None:
        raise InputError(f'Put a token named "{company.name}" back on that journey\'s scene first.')

    chapters = {(restored.id, restored.chapter), (restored.id, restored.chapter + 1)}
    if current:
        chapters.add((current.id, 0))
        if current.scene == restored.scene:
            restored = restored.fitted(current.frame)
    later = (e for chapter in chapters for e in turn.chapter(*chapter) if e.turn >= last.turn)
    turn.undone = [entry for entry in later if not entry.is_note]

    time = restored.journey.time
    if not follows_clock(turn):
        seconds = sum(_seconds(entry.fact) for entry in turn.undone)
        time = (company.active.journey.time if company.active else turn.clock) - seconds
        # An hour that another party also walked has still passed.
        others = (
            c.trip.journey.time for c in turn.campaign.companies if c.trip and c is not company
        )
        set_clock(turn, min(turn.clock, max([turn.clock - seconds, *others])))

    reason = f"Hour {restored.journey.hours + 1} is undone."
    journey = replace(
        restored.journey, stage=Stage.HALTED, reason=reason, time=time, check=None, bearing=None
    )
    company.trip = replace(restored, journey=journey, token=token.id)
    company.token, company.plan = token, None
    turn.place(company, journey.at, jump=True)


def _seconds(fact: AnyFact) -> float:
    if isinstance(fact, Walked):
        return round(fact.hour.minutes * 60)
    return fact.seconds if isinstance(fact, Camped) else 0
