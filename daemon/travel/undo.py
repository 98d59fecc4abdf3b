"""Takes back a party's last hour: its place, the clock, and the lines in the log."""

from msgspec.structs import replace

from overland.adapters.world import Token
from overland.daemon.state import Company, Entry, Trip
from overland.daemon.travel.clock import set_clock
from overland.daemon.travel.roster import revive
from overland.daemon.travel.upkeep import find_token, follow_resize
from overland.daemon.turn import Turn
from overland.rules.errors import InputError
from overland.rules.journey import Camped, Stage, Walked


def undo_last(turn: Turn, only: Company | None) -> None:
    """Undo the latest hour of one party, or of any. The Director's notes stay."""
    campaign = turn.campaign
    among = [only] if only else [*campaign.companies, *campaign.former]
    steps = [(step, company) for company in among if (step := _last_step(turn, company))]
    if not steps:
        raise InputError("There is no hour to undo.")
    step, company = max(steps, key=lambda pair: pair[0].id)

    news = [
        f"Hour {step.fact.number} is undone."
        if isinstance(step.fact, Walked)
        else "The night is undone."
    ]
    if company in campaign.former:
        revive(campaign, company)
        find_token(turn, company)
        follow_resize(turn, company)
        news.append(f"{company.name} is a party of its own again.")
    if company.stage is Stage.HALTED:
        turn.answers[company.id] = "Undone."
    turn.undone = [entry for entry in _since(turn, company, step) if not entry.is_note]
    _restore(turn, company, step)
    _wind_back(turn, company, step)
    company.halt("\n".join(news))


def _last_step(turn: Turn, company: Company) -> Entry | None:
    """Its last hour, or a night that came before its journey's first."""
    trip = company.trip
    entries = turn.chapter(trip.id, 0) if trip and not trip.journey.hours else ()
    nights = [entry for entry in entries if isinstance(entry.fact, Camped)]
    return nights[-1] if nights else turn.desk.store.last_hour(company.id)


def _since(turn: Turn, company: Company, step: Entry) -> list[Entry]:
    trip = step.before
    chapters = {
        (trip.id, trip.chapter),
        (trip.id, trip.chapter + 1),
        (company.require_trip().id, 0),
    }
    return [e for chapter in chapters for e in turn.chapter(*chapter) if e.turn >= step.turn]


def _restore(turn: Turn, company: Company, step: Entry) -> None:
    current, restored = company.require_trip(), step.before
    token = _token_for(turn, company, restored)
    if current.scene == restored.scene:
        restored = restored.fitted(current.frame)
    if current.id == restored.id:  # what the Director has said since still stands
        restored = replace(
            restored,
            auto_rolls=current.auto_rolls,
            auto_camp=current.auto_camp,
            auto_direction=current.auto_direction,
        )
    else:
        turn.abandoned = replace(current, journey=replace(current.journey, stage=Stage.STOPPED))
    if current.journey.over or turn.abandoned:
        company.favour, company.slight = step.favour, step.slight
    company.trip = replace(restored, token=token.id)
    company.amend_journey(check=None, bearing=None)
    company.token, company.plan, company.parted_from = token, None, None
    turn.place(company, restored.journey.at, jump=True)


def _token_for(turn: Turn, company: Company, trip: Trip) -> Token:
    for token in (turn.table.token(trip.token), turn.token(company)):
        if token and token.scene == trip.scene:
            return token
    raise InputError(f'Put a token named "{company.name}" back on that journey\'s scene first.')


def _wind_back(turn: Turn, company: Company, step: Entry) -> None:
    """Take back the time that travel took, and none that people have added since."""
    trip, campaign = company.require_trip(), turn.campaign
    if turn.follows_clock or step.drift is None:
        company.amend_journey(time=min(trip.journey.time, turn.clock))
        return
    company.trip = trip.waited(campaign.drift - step.drift)
    # An hour that another party also walked has still passed.
    others = [c for c in (*campaign.companies, *campaign.former) if c is not company]
    reached = [time for other in others for time in _times_reached(turn, other)]
    set_clock(turn, min(turn.clock, max([company.trip.journey.time, *reached])))
    for waiting in campaign.companies:
        if (its := waiting.active) and its.journey.time > turn.clock:
            waiting.amend_journey(time=turn.clock)
            waiting.amend_trip(began=min(its.began, turn.clock))


def _times_reached(turn: Turn, company: Company) -> list[float]:
    """When its last hour, and any night after it, ended: by the clock as it is now set."""
    step = _last_step(turn, company)
    return [
        entry.fact.time + entry.seconds + turn.campaign.drift - entry.drift
        for entry in (_since(turn, company, step) if step else ())
        if entry.seconds and entry.drift is not None
    ]
