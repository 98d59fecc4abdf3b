"""The cards of a journey under way."""

from collections.abc import Iterable, Iterator, Sequence

from overland.adapters.effects import Button, Card
from overland.daemon.state import Company, Entry, Hold, Traveller, Trip
from overland.daemon.wording import phrases
from overland.daemon.wording.journal import account, heading
from overland.daemon.wording.phrases import count, distance, moment
from overland.rules.hour import Hour, Outlook
from overland.rules.journey import Stage, Walked
from overland.rules.party import Pace
from overland.rules.plane import COMPASS, INITIALS, compass_name
from overland.rules.ruleset import Ruleset

_GO_ON = Button("Go on", "go", primary=True)
_STOP = Button("Stop", "stop")
_HOLDS: dict[Hold, str] = {
    "pause": "Waiting: the game is paused.",
    "combat": "Waiting: a combat is under way.",
    "painting": "Waiting: the Director is working on the map.",
}
_ENDINGS = {Stage.ARRIVED: "Arrived.", Stage.STOPPED: "Stopped.", Stage.HALTED: "Halted."}


def progress_card(
    company: Company,
    trip: Trip,
    entries: Sequence[Entry],
    hold: Hold | None,
    follows_clock: bool,
    rules: Ruleset,
) -> Card:
    """The journey's one public card. It reads the same when the party is secretly lost."""
    journey = trip.journey
    left = trip.km_left
    rows = [
        ("Time", moment(journey.time)),
        ("Travelled", phrases.progress(trip.km, trip.minutes, rules)),
    ]
    if left:
        rows.append(("To go", distance(left, rules)))
    if condition := company.condition_at(journey.time):
        rows.append(("Condition", condition.name))
    last = _last_walked(entries)
    status = _ENDINGS.get(journey.stage)
    if hold and journey.stage is Stage.WALKING:
        status = _HOLDS[hold]
    elif follows_clock and not status:
        status = "The party walks as the clock moves."
    return Card(
        heading(trip),
        company.name,
        progress=trip.km / (trip.km + left) if left else 1.0,
        lines=(status,) if status else (),
        rows=tuple(rows),
        footer=_last_hour(last, rules) if last and not journey.over else "",
        tone="good" if journey.stage is Stage.ARRIVED else "plain",
    )


def controls(trip: Trip, hold: Hold | None) -> tuple[tuple[Button, ...], ...]:
    """The buttons of the running card."""
    if trip.journey.over:
        return ()
    return ((_GO_ON, _STOP),) if hold and trip.journey.stage is Stage.WALKING else ((_STOP,),)


def arrival_card(trip: Trip, rules: Ruleset) -> Card:
    walked = phrases.progress(trip.km, trip.minutes, rules)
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


def check_card(
    company: Company, trip: Trip, pace: Pace, navigator: Traveller, present: bool, blind: bool
) -> Card:
    """`present` says whether the navigator's player is at the table."""
    favour = pace.party.net_favour
    lines = []
    if favour:
        lines.append(f"With {abs(favour)} {'favour' if favour > 0 else 'slight'}.")
    if navigator.player and not present:
        lines.append(f"{navigator.player} is not here, so the Director can roll.")
    return Card(
        f"{navigator.name}, roll Survival",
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
        buttons=((_GO_ON, _STOP),),
        tone="ask",
    )


def lost_card(company: Company, trip: Trip, secret: bool) -> Card:
    journey = trip.journey
    why = (f"{phrases.roll(journey.check)}.",) if journey.check else ()
    way = compass_name(journey.bearing or 0)
    points = [
        Button(i.upper(), f"direction {name}") for i, name in zip(INITIALS, COMPASS, strict=True)
    ]
    return Card(
        "The party is lost",
        _hour_of(company, trip),
        lines=(*why, f"They stray {way}."),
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
    onward = Button("Fastest", "fastest", primary=True) if blocked else _GO_ON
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
