"""The cards of a journey under way."""

from collections.abc import Iterable, Iterator, Sequence

from overland.adapters.effects import Button, Card
from overland.daemon.state import Company, Entry, Hold, Trip
from overland.daemon.wording import phrases
from overland.daemon.wording.journal import account, heading
from overland.daemon.wording.phrases import count, distance, duration, moment
from overland.rules.hour import Hour, Outlook
from overland.rules.journey import Stage, Walked
from overland.rules.party import Pace
from overland.rules.plane import COMPASS, INITIALS, compass_name
from overland.rules.ruleset import Ruleset

_STOP = Button("Stop", "stop")
_HOLDS: dict[Hold, str] = {
    "pause": "Waiting: the game is paused.",
    "combat": "Waiting: a combat is under way.",
}
_ENDINGS = {Stage.ARRIVED: "Arrived.", Stage.STOPPED: "Stopped.", Stage.HALTED: "Halted."}


def progress_card(
    company: Company, entries: Sequence[Entry], hold: Hold | None, rules: Ruleset
) -> Card:
    """The journey's one public card. It reads the same when the party is secretly lost."""
    trip = company.trip
    assert trip
    journey = trip.journey
    left = trip.km_left
    rows = [
        ("Time", moment(journey.time)),
        ("Travelled", f"{distance(trip.km, rules)} in {duration(trip.minutes)}"),
    ]
    if left:
        rows.append(("To go", distance(left, rules)))
    if condition := company.condition_at(journey.time):
        rows.append(("Condition", condition.name))
    last = _last_walked(entries)
    held = _HOLDS[hold] if hold and journey.stage is Stage.WALKING else None
    status = held or _ENDINGS.get(journey.stage)
    go_on = (Button("Go on", f"go party-{company.id}", primary=True),) if held else ()
    return Card(
        heading(trip),
        company.name,
        progress=trip.km / (trip.km + left) if left else 1.0,
        lines=(status,) if status else (),
        rows=tuple(rows),
        buttons=() if journey.over else ((*go_on, Button("Stop", f"stop party-{company.id}")),),
        footer=_last_hour(last, rules) if last and not journey.over else "",
        tone="good" if journey.stage is Stage.ARRIVED else "plain",
    )


def arrival_card(trip: Trip, rules: Ruleset) -> Card:
    walked = f"{distance(trip.km, rules)} in {duration(trip.minutes)}"
    when = f"{trip.party} · {moment(trip.journey.time)}"
    return Card(f"Reached {trip.destination}", when, lines=(f"{walked}.",), tone="good")


def recap(entries: Sequence[Entry], rules: Ruleset) -> str:
    """The last hour in brief, for the foot of a prompt: not every chat can rewrite a card."""
    walked = _last_walked(entries)
    if walked is None:
        return ""
    hour, check, _ = account(walked, secrets=False)
    parts = (check.result.label if check else "", phrases.strayed(hour), distance(hour.km, rules))
    return f"Last hour: {', '.join(filter(None, parts))}."


def _last_walked(entries: Sequence[Entry]) -> Walked | None:
    return next((e.fact for e in reversed(entries) if isinstance(e.fact, Walked)), None)


def _last_hour(walked: Walked, rules: Ruleset) -> str:
    hour, check, withheld = account(walked, secrets=False)
    if withheld:
        parts = [f"{phrases.surfaces(hour.steps)}, {distance(hour.km, rules)}"]
    else:
        parts = [phrases.roll(check) if check else "", phrases.arithmetic(hour, rules)]
    return f"Hour {walked.number}. {'. '.join(filter(None, [*parts, phrases.strayed(hour)]))}."


def check_card(company: Company, trip: Trip, pace: Pace, blind: bool, absent: str | None) -> Card:
    """`absent` names the navigator's player if they are not at the table."""
    assert pace.navigator
    favour = pace.party.net_favour
    lines = []
    if favour:
        lines.append(f"With {abs(favour)} {'favour' if favour > 0 else 'slight'}.")
    if absent:
        lines.append(f"{absent} is not here, so the Director can roll.")
    return Card(
        f"{pace.navigator.name}, roll Survival",
        _hour_of(company, trip),
        lines=tuple(lines),
        buttons=(
            (Button(f"Roll {pace.dice}", "roll", pace.dice, blind, primary=True),),
            (Button("Director: roll the rest", "auto"),),
        ),
        tone="ask",
    )


def approval_card(company: Company, trip: Trip, outlook: Outlook, rules: Ruleset) -> Card:
    ahead = outlook.expected
    rows = (("Ahead", phrases.surfaces(ahead.steps)), ("On course", distance(ahead.km, rules)))
    return Card(
        "Travel the next hour?",
        _hour_of(company, trip),
        rows=rows,
        buttons=((Button("Go on", "go", primary=True), _STOP),),
        tone="ask",
    )


def lost_card(company: Company, trip: Trip, secret: bool) -> Card:
    journey = trip.journey
    assert journey.check
    way = compass_name(journey.bearing or 0)
    points = [
        Button(i.upper(), f"direction {name}") for i, name in zip(INITIALS, COMPASS, strict=True)
    ]
    return Card(
        "The party is lost",
        _hour_of(company, trip),
        lines=(f"{phrases.roll(journey.check)}.", f"They stray {way}."),
        buttons=(
            (
                Button("Accept", f"direction {way}", primary=True),
                Button("Reroll", "direction reroll"),
            ),
            tuple(points[:4]),
            tuple(points[4:]),
            (Button("Always accept", "direction always"),),
        ),
        footer="The players will not be told." if secret else "",
        tone="bad",
    )


def dusk_card(company: Company, trip: Trip, rules: Ruleset) -> Card:
    journey = trip.journey
    return Card(
        "The day's march is done",
        f"{company.name} · {moment(journey.time)}",
        lines=(
            f"{count(journey.today / 60, 'hour')} walked today, and {_to_go(trip, rules)} to go.",
        ),
        buttons=(
            (Button("Camp", "camp", primary=True), Button("Press on", "go")),
            (Button("Camp every night", "camp always"), _STOP),
        ),
        tone="ask",
    )


def halt_card(company: Company, trip: Trip, blocked: bool) -> Card:
    onward = (
        Button("Fastest", "fastest", primary=True)
        if blocked
        else Button("Go on", "go", primary=True)
    )
    undo = (Button("Undo an hour", "undo"),) if trip.journey.hours else ()
    return Card(
        "The party has halted",
        f"{company.name} · {moment(trip.journey.time)}",
        lines=tuple(trip.journey.reason.splitlines()),
        buttons=((onward, _STOP, *undo),),
        tone="bad",
    )


def answered_card(prompt: Card, answer: str | None) -> Card:
    """The answer's first line takes the place of the question."""
    if answer is None:
        return Card(prompt.title, "No longer needed")
    title, *lines = answer.splitlines()
    return Card(title.removesuffix("."), prompt.subtitle, lines=tuple(lines))


def hour_lines(trip: Trip, hours: Iterable[Hour], rules: Ruleset) -> Iterator[str]:
    """What a check led to, for those who may know."""
    for hour in hours:
        yield f"{phrases.arithmetic(hour, rules)}."
        arrived = trip.journey.stage is Stage.ARRIVED
        rest = f"reached {trip.destination}" if arrived else f"has {_to_go(trip, rules)} to go"
        yield f"The party made {distance(hour.km, rules)} and {rest}."


def _to_go(trip: Trip, rules: Ruleset) -> str:
    return distance(trip.km_left, rules)


def _hour_of(company: Company, trip: Trip) -> str:
    return f"{company.name} · hour {trip.journey.hours + 1}"
