"""Commands that build and change parties."""

import re
from collections.abc import Mapping

from overland.adapters.effects import Card
from overland.adapters.world import Sheet
from overland.daemon.commands.figures import name_and_settings, whole_number
from overland.daemon.commands.members import find_member, show_party
from overland.daemon.commands.registry import Call, command
from overland.daemon.state import Company, Traveller
from overland.daemon.travel import plans
from overland.daemon.travel.roster import dissolve, found_company
from overland.daemon.travel.upkeep import find_token
from overland.daemon.turn import Turn
from overland.rules.errors import InputError
from overland.rules.party import Activity
from overland.rules.units import parse_speed
from overland.rules.words import fold, pick

KEYWORDS = ("speed", "survival", "trained", "untrained", "player", "mount", "out", "in")
SOURCE = "the Director"


@command("party", "director", "Show members and activities")
async def party(call: Call) -> None:
    for company in call.companies:
        _show(call.turn, company)


@command("party new TOKEN", "director", "Make a token a party")
async def new(call: Call) -> None:
    company = _found(call.turn, call.rest)
    sheets = await call.turn.table.sheets(company.name, call.turn.settings.sheets)
    for sheet in sheets:
        # A blank sheet that only stands for the party would be a member who cannot walk.
        if sheet.speed or sheet.survival or fold(sheet.name) != fold(company.name):
            _read_into(_enlist(call.turn, company, sheet.name), sheet)
    _show(call.turn, company)


@command(
    "party add NAME [speed 30 ft] [survival N] [trained] [player NAME]", "director", "Add a member"
)
async def add(call: Call) -> None:
    turn, company = call.turn, call.company()
    name, given = name_and_settings(call.rest, KEYWORDS)
    if not name:
        raise InputError("Add whom? Like this: !travel party add Ayla speed 6")
    sheets = await turn.table.sheets(name, turn.settings.sheets)
    for sheet in sheets:
        traveller = _enlist(turn, company, sheet.name)
        _read_into(traveller, sheet)
        _apply(turn, traveller, given)
    if not sheets:
        _apply(turn, _enlist(turn, company, name), given)
    _show(turn, company)


@command(
    "party set NAME [speed 6] [survival N] [trained] [untrained] "
    "[player NAME] [mount 60 ft] [out] [in]",
    "director",
    "Change a member",
)
async def change(call: Call) -> None:
    name, given = name_and_settings(call.rest, KEYWORDS)
    if not given:
        raise InputError(f"Set what? After the name, give any of: {', '.join(KEYWORDS)}.")
    company, traveller = find_member(call, name)
    _apply(call.turn, traveller, given)
    _show(call.turn, company)


@command("party read", "director", "Read the sheets again")
async def read(call: Call) -> None:
    turn, company = call.turn, call.company()
    missing = []
    for traveller in company.travellers:
        match await turn.table.sheets(traveller.name, turn.settings.sheets):
            case [sheet]:
                _read_into(traveller, sheet)
            case _:
                missing.append(f"No sheet was found for {traveller.name}.")
    if missing:
        turn.tell(Card(company.name, lines=tuple(missing)))
    _show(turn, company)


@command("party remove NAME", "director", "Remove a member")
async def remove(call: Call) -> None:
    company, traveller = find_member(call, call.rest)
    company.travellers.remove(traveller)
    _show(call.turn, company)


@command("party navigator NAME", "director", "Choose who rolls")
async def navigator(call: Call) -> None:
    company, traveller = find_member(call, call.rest)
    traveller.activities |= {Activity.NAVIGATE}
    company.chosen = traveller.name
    _show(call.turn, company)


@command("party split NAME, NAME into TOKEN", "director", "Send members off")
async def split(call: Call) -> None:
    turn = call.turn
    names, *token = re.split(r"(?i) into ", call.rest, maxsplit=1)
    if not token:
        raise InputError("Say who and which token: !travel party split Ayla, Brom into The Scouts")
    leaving = [find_member(call, name) for name in re.split(r", *| and ", names.strip(", "))]
    source, movers = leaving[0][0], list({t.id: t for _, t in leaving}.values())
    if any(company is not source for company, _ in leaving):
        raise InputError("Those members are not all in one party.")
    if len(movers) == len(source.travellers):
        raise InputError(f"That would leave nobody in {source.name}.")
    target = turn.campaign.company_called(token[0]) or _found(turn, token[0])
    if target is source:
        raise InputError(f"They are already in {source.name}.")
    if not target.travellers and not target.active:
        _start_alike(turn, source, target)
    for traveller in movers:
        source.travellers.remove(traveller)
        target.admit(traveller)
    _show(turn, source)
    _show(turn, target)


def _start_alike(turn: Turn, source: Company, target: Company) -> None:
    """A new party is where the old one is, in the same weather, and as tired and as lost."""
    target.condition, target.parted_from = source.condition, source.last_leg
    if source.token and target.token and source.token.scene == target.token.scene:
        target.plan = None
        turn.place(target, plans.standing(source, source.token), jump=True)


@command("party merge TOKEN [into TOKEN]", "director", "Have one party join another")
async def merge(call: Call) -> None:
    turn = call.turn
    source, *named = map(call.party_called, re.split(r"(?i) into ", call.rest, maxsplit=1))
    others = [company for company in named or call.companies if company is not source]
    if len(others) != 1:
        raise InputError(f"Say which other party: !travel party merge {source.name} into NAME")
    for traveller in source.travellers:
        others[0].admit(traveller)
    _dissolve(turn, source)
    _show(turn, others[0])


@command("party disband TOKEN", "director", "Forget a party; its journal stays")
async def disband(call: Call) -> None:
    company = call.party_called(call.rest)
    _dissolve(call.turn, company)
    call.turn.tell(Card(company.name, lines=("Disbanded. Its token is now an ordinary token.",)))


def _show(turn: Turn, company: Company) -> None:
    company.card = turn.campaign.next_serial()
    show_party(turn, company)


def _found(turn: Turn, token_name: str) -> Company:
    name = pick(token_name, {token.name: token.name for token in turn.table.tokens()}, "token")
    if turn.campaign.company_called(name):
        raise InputError(f"{name} is already a party.")
    company = found_company(turn.campaign, name)
    find_token(turn, company)
    return company


def _dissolve(turn: Turn, company: Company) -> None:
    if company.plan:
        plans.cancel(turn, company)
    dissolve(turn.campaign, company)


def _enlist(turn: Turn, company: Company, name: str) -> Traveller:
    traveller = Traveller(turn.campaign.next_serial(), name[:200])
    company.admit(traveller)
    return traveller


def _read_into(traveller: Traveller, sheet: Sheet) -> None:
    """Take what the sheet says. What it does not say stays as someone gave it, or unknown."""
    if "survival" not in traveller.sources:
        traveller.survival = None
    for figure in ("speed", "survival", "trained"):
        if found := getattr(sheet, figure):
            setattr(traveller, figure, found.value)
            traveller.sources[figure] = found.source
    traveller.player = traveller.player or sheet.player


def _apply(turn: Turn, traveller: Traveller, given: Mapping[str, str]) -> None:
    for keyword, value in given.items():
        nothing = fold(value) in ("none", "no", "off", "nobody")
        match keyword:
            case "speed":
                traveller.speed = parse_speed(value)
            case "mount":
                traveller.mount = None if nothing else parse_speed(value)
            case "survival":
                traveller.survival = whole_number(value, "Survival", -100, 100)
            case "player":
                names = {user.name: user.name for user in turn.table.users()}
                traveller.player = None if nothing else pick(value, names, "player")
            case _ if value and not nothing:
                raise InputError(f'"{keyword}" takes nothing after it, but has "{value}".')
            case "trained" | "untrained":
                traveller.trained = keyword == "trained" and not nothing
            case _:
                traveller.left_out = keyword == "out"
        traveller.sources[keyword.removeprefix("un")] = SOURCE
