"""Help, status, the clock and the journal."""

import math

from overland.adapters.effects import Card
from overland.adapters.events import PREFIX
from overland.daemon.commands.figures import number
from overland.daemon.commands.registry import COMMANDS, Call, command
from overland.daemon.state import Company
from overland.daemon.travel.clock import pass_time
from overland.daemon.travel.walking import held_by
from overland.daemon.wording.journey_cards import progress_card
from overland.daemon.wording.party_cards import duties_line
from overland.daemon.wording.phrases import distance, moment, side
from overland.rules.errors import InputError
from overland.rules.journey import HOUR, Remark
from overland.rules.words import pick

TOPICS = ("journey", "members", "party", "terrain")


@command("help [TOPIC]", "anyone", "List the commands")
async def show_help(call: Call) -> None:
    usable = [c for c in COMMANDS.values() if call.by.director or c.right != "director"]
    if not call.by.director:
        listed, footer = [c for c in usable if c.name != "roll"], ""
    elif call.rest:
        topic = pick(call.rest, {topic: topic for topic in TOPICS}, "topic")
        listed, footer = [c for c in usable if c.topic == topic], ""
    else:
        listed = [
            c for c in usable if c.topic == "general" or c.name in ("to", "go", "stop", "undo")
        ]
        footer = f"More: {PREFIX} help {' | '.join(TOPICS)}"
    card = Card(
        "Overland",
        f"Drag the party's token, or type {PREFIX} and then:",
        rows=tuple((c.usage, c.help) for c in listed),
        footer=footer,
    )
    call.turn.tell(card, call.by)


@command("status", "anyone", "Where the party is, and what it is waiting for")
async def status(call: Call) -> None:
    turn = call.turn
    if not turn.campaign.companies:
        call.company()
    for company in [call.named] if call.named else turn.campaign.companies:
        if call.by.director or not (company.active and company.active.hidden):
            turn.tell(_status(call, company), call.by)
        if company.prompt and (call.by.director or call.by.id in company.prompt.audience):
            turn.answers[company.id] = "Asked again below."
            turn.redraw = True


def _status(call: Call, company: Company) -> Card:
    turn, trip = call.turn, company.active
    busy = (duties_line(traveller) for traveller in company.travellers if traveller.activities)
    footer = " ".join(busy) or "Nobody is navigating."
    lines = []
    if call.by.director and not (company.token and turn.table.token(company.token.id)):
        lines.append(f'No scene has a token named "{company.name}".')
    if call.by.director and company.trip and (really := company.trip.journey.really_at):
        at = company.trip.journey.at
        off = distance(math.dist(at, really) * company.trip.km_per_px, turn.rules)
        lines.append(f"Secretly lost: really {off} {side(at, really)} of the token.")
    if call.by.director and turn.campaign.brush:
        lines.append(f"Drags are painting terrain. To stop: {PREFIX} terrain done")
    if trip is None:
        lines.append("Not travelling.")
        return Card(company.name, moment(turn.clock), lines=tuple(lines), footer=footer)
    card = progress_card(company, (), held_by(turn, trip), turn.rules)
    return Card(
        card.title, card.subtitle, card.progress, (*card.lines, *lines), card.rows, (), footer
    )


@command("hours N", "director", "Move the clock by that many hours")
async def hours(call: Call) -> None:
    turn = call.turn
    pass_time(turn, round(number(call.rest, "Hours", -10_000, 10_000) * HOUR))
    if turn.table.clock() is None or turn.settings.travel.clock == "ignore":
        turn.tell(Card("The clock", lines=(f"It is now {moment(turn.clock)}.",)))


@command("note TEXT", "director", "Add a line to the journey's page in the journal")
async def note(call: Call) -> None:
    turn = call.turn
    trips = [company for company in turn.campaign.companies if company.trip]
    company = max(trips, key=lambda c: (bool(c.active), c.trip and c.trip.id), default=None)
    if company is None or company.trip is None:
        raise InputError("There is no journey to add that to yet.")
    if not call.rest:
        raise InputError("Note what? Like this: !travel note We found a cold campfire.")
    journey = company.trip.journey
    turn.record(company, company.trip, Remark(journey.time, journey.day, "note", call.rest))
    turn.tell(Card("Noted", company.name, lines=(call.rest,)))
