"""Commands that build and change parties."""

import re
from collections.abc import Mapping

from overland.adapters.effects import Card
from overland.adapters.world import Sheet
from overland.daemon.commands.figures import name_and_settings, whole_number
from overland.daemon.commands.members import find_member
from overland.daemon.commands.registry import Call, command
from overland.daemon.state import Company, Traveller
from overland.daemon.travel import plans
from overland.daemon.travel.roster import found_company
from overland.daemon.travel.upkeep import find_token
from overland.daemon.travel.walking import set_stage
from overland.daemon.turn import Turn
from overland.daemon.wording.party_cards import party_card
from overland.rules.errors import InputError
from overland.rules.journey import Stage
from overland.rules.party import Activity
from overland.rules.units import parse_speed
from overland.rules.words import fold, pick

KEYWORDS = ("speed", "survival", "trained", "untrained", "player", "mount", "out", "in")
SOURCE = "the Director"
MAX_MEMBERS = 100


@command("party", "director", "Show each party, with buttons for activities")
async def party(call: Call) -> None:
    if not call.turn.campaign.companies:
        call.company()
    for company in [call.named] if call.named else call.turn.campaign.companies:
        _show(call.turn, company)


@command(
    "party new TOKEN", "director", "Make a party for a token, from its group's sheet if it has one"
)
async def new(call: Call) -> None:
    company = _found(call.turn, call.rest)
    sheets = await call.turn.table.sheets(company.name, call.turn.settings.sheets)
    for sheet in sheets:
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
    "party set NAME ...",
    "director",
    "Change those, or give: untrained, mount 60 ft, mount none, out, in",
)
async def change(call: Call) -> None:
    name, given = name_and_settings(call.rest, KEYWORDS)
    if not given:
        raise InputError(f"Set what? After the name, give any of: {', '.join(KEYWORDS)}.")
    company, traveller = find_member(call, name)
    _apply(call.turn, traveller, given)
    _show(call.turn, company)


@command("party read", "director", "Read speeds and Survival from the members' sheets")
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


@command("party remove NAME", "director", "Take a member out of the party")
async def remove(call: Call) -> None:
    company, traveller = find_member(call, call.rest)
    company.travellers.remove(traveller)
    _show(call.turn, company)


@command("party navigator NAME", "director", "Choose who rolls when several navigate")
async def navigator(call: Call) -> None:
    company, traveller = find_member(call, call.rest)
    traveller.activities |= {Activity.NAVIGATE}
    company.chosen = traveller.name
    _show(call.turn, company)


@command("party split NAME, NAME into TOKEN", "director", "Send members off with another token")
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
    if not target.travellers and source.token and target.token and not target.active:
        target.condition = source.condition
        if source.token.scene == target.token.scene:
            here = source.plan.route[0] if source.plan else plans.position(source, source.token.at)
            target.plan = None
            turn.place(target, here, jump=True)
    _transfer(movers, source, target)
    _show(turn, source)
    _show(turn, target)


@command("party merge TOKEN [into TOKEN]", "director", "Have one party join another")
async def merge(call: Call) -> None:
    turn = call.turn
    parties = {company.name: company for company in turn.campaign.companies}
    source, *named = (
        pick(n, parties, "party") for n in re.split(r"(?i) into ", call.rest, maxsplit=1)
    )
    others = [company for company in named or parties.values() if company is not source]
    if len(others) != 1:
        raise InputError(f"Say which other party: !travel party merge {source.name} into NAME")
    _transfer(list(source.travellers), source, others[0])
    _dissolve(turn, source)
    _show(turn, others[0])


@command("party disband TOKEN", "director", "Forget a party; its journal stays")
async def disband(call: Call) -> None:
    parties = {company.name: company for company in call.turn.campaign.companies}
    company = pick(call.rest, parties, "party")
    _dissolve(call.turn, company)
    call.turn.tell(Card(company.name, lines=("Disbanded. Its token is now an ordinary token.",)))


def _show(turn: Turn, company: Company) -> None:
    company.card = turn.campaign.next_serial()
    turn.show_party(company, party_card(turn, company))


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
    if company.active:
        set_stage(company, Stage.STOPPED)
    turn.dissolved.append(company)
    turn.campaign.companies.remove(company)


def _enlist(turn: Turn, company: Company, name: str) -> Traveller:
    traveller = Traveller(turn.campaign.next_serial(), name[:200])
    _admit(company, traveller)
    return traveller


def _admit(company: Company, traveller: Traveller) -> None:
    if any(fold(other.name) == fold(traveller.name) for other in company.travellers):
        raise InputError(f"{traveller.name} is already in {company.name}.")
    if len(company.travellers) >= MAX_MEMBERS:
        raise InputError(f"A party can have at most {MAX_MEMBERS} members.")
    company.travellers.append(traveller)


def _transfer(travellers: list[Traveller], source: Company, target: Company) -> None:
    for traveller in travellers:
        source.travellers.remove(traveller)
        _admit(target, traveller)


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
