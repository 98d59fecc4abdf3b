"""Help, status, the clock and the journal."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec.structs import replace

from overland.adapters.effects import Button, Card
from overland.adapters.events import PREFIX
from overland.daemon.commands.figures import number
from overland.daemon.commands.registry import COMMANDS, Call, Command, command, obey, take_pending
from overland.daemon.state import Company
from overland.daemon.travel.clock import pass_time
from overland.daemon.travel.plans import standing
from overland.daemon.travel.walking import held_by
from overland.daemon.turn import Turn
from overland.daemon.wording.journey_cards import progress_card
from overland.daemon.wording.party_cards import duties_line
from overland.daemon.wording.phrases import distance, moment, sentence, side
from overland.daemon.wording.places import whereabouts
from overland.rules.errors import InputError
from overland.rules.journey import HOUR, Remark
from overland.rules.words import fold, pick

TOPICS = ("journey", "members", "party", "terrain")
EVERYDAY = ("to", "go", "stop", "undo", "status", "hours", "note")


@command("help [TOPIC]", "anyone", "List the commands, or explain one")
async def show_help(call: Call) -> None:
    usable = {n: c for n, c in COMMANDS.items() if call.by.director or c.right != "director"}
    topic = fold(call.rest)
    if call.by.director and not topic:
        topics = [Button(sentence(topic), f"help {topic}") for topic in TOPICS]
        listed = _listed("Overland", (usable[name] for name in EVERYDAY))
        card = replace(listed, buttons=(tuple(topics[:2]), tuple(topics[2:])))
    elif call.by.director and topic in TOPICS:
        listed = _listed(sentence(topic), (c for c in usable.values() if c.topic == topic))
        card = replace(listed, footer=f"For one in full: {PREFIX} help COMMAND")
    elif topic:
        one = pick(call.rest, usable, "command")
        card = Card(sentence(one.name), f"{PREFIX} {one.usage}", lines=(f"{one.help}.",))
    else:
        card = _listed("Overland", (c for n, c in usable.items() if n not in ("roll", "for")))
    call.turn.tell(card, call.by)


def _listed(title: str, commands: Iterable[Command]) -> Card:
    """A run of options is cut short, to suit a sidebar."""
    rows = tuple((re.sub(r"( \[[^]]*]){2,}", "…", c.usage), c.help) for c in commands)
    return Card(title, f"Drag the party's token, or type {PREFIX} and:", rows=rows)


@command("for PARTY", "anyone", "Answer “Which party?”")
async def which(call: Call) -> None:
    company = call.named or call.party_called(call.rest)
    text = take_pending(call.turn, call.by, company.name)
    if text is None:
        raise InputError("No command of yours is waiting for a party.")
    await obey(call.turn, replace(call.said, text=f"{text} party-{company.id}"))


@command("status", "anyone", "Show where things stand")
async def status(call: Call) -> None:
    turn = call.turn
    for company in call.companies:
        if call.by.director or not turn.is_hidden(company):
            card = _status(turn, company)
            asides = _asides(turn, company) if call.by.director else ()
            busy = (duties_line(t) for t in company.travellers if t.activities and not t.left_out)
            footer = " ".join(busy) or "Nobody is navigating."
            turn.tell(replace(card, lines=(*card.lines, *asides), footer=footer), call.by)
        if company.prompt and (call.by.director or call.by.id in company.prompt.audience):
            turn.answers[company.id] = "Asked again below."
            turn.redraw = True


def _status(turn: Turn, company: Company) -> Card:
    if trip := company.active:
        return progress_card(company, trip, (), held_by(turn, trip), turn.follows_clock, turn.rules)
    rows = []
    with suppress(InputError):  # it has no token, or its scene has no scale
        token = turn.require_token(company)
        where = whereabouts(turn.reading(token.scene), standing(company, token), turn.rules)
        rows.append(("Where", sentence(where)))
    return Card(company.name, moment(turn.clock), lines=("Not travelling.",), rows=tuple(rows))


def _asides(turn: Turn, company: Company) -> Iterator[str]:
    """What only Directors are told."""
    if turn.token(company) is None:
        yield f'No scene has a token named "{company.name}".'
    trip = company.last_leg
    if trip and (really := trip.journey.really_at):
        at = trip.journey.at
        off = distance(math.dist(at, really) * trip.km_per_px, turn.rules)
        yield f"Secretly lost: really {off} {side(at, really)} of the token."
    if turn.campaign.brush:
        yield f"Drags are painting terrain. To stop: {PREFIX} terrain done"


@command("hours N", "director", "Move the clock")
async def hours(call: Call) -> None:
    pass_time(call.turn, round(number(call.rest, "Hours", -10_000, 10_000) * HOUR))
    call.turn.tell(Card("The clock", lines=(f"It is now {moment(call.turn.clock)}.",)))


@command("note TEXT", "director", "Add a line to the journal")
async def note(call: Call) -> None:
    turn, text, companies = call.turn, call.rest, call.companies
    match = re.match(r"(?i)for (.+?): ?", text)
    if match and (named := turn.campaign.company_called(match[1])):
        text, companies = text[match.end() :], [named]
    if not text:
        raise InputError("Note what? Like this: !travel note We found a cold campfire.")
    trips = [(company, company.trip) for company in companies if company.trip]
    if not trips:
        raise InputError("There is no journey to add that to yet.")
    company, trip = max(trips, key=lambda pair: (bool(pair[0].active), pair[1].id))
    turn.record(company, trip, Remark(trip.journey.time, trip.journey.day, "note", text))
    turn.tell(Card("Noted", company.name, lines=(text,)))
