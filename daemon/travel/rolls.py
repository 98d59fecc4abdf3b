"""Decides whether a roll in chat is the check that a party is waiting for."""

from overland.adapters.effects import Card
from overland.adapters.events import Rolled
from overland.adapters.world import User
from overland.daemon.state import Company
from overland.daemon.travel.walking import in_secret, play
from overland.daemon.turn import Turn
from overland.daemon.wording import phrases
from overland.daemon.wording.journey_cards import hour_lines
from overland.rules.checks import Check, Dice
from overland.rules.journey import Stage, Walked
from overland.rules.party import Member


def awaits_check(company: Company) -> bool:
    return company.stage is Stage.CHECK


def may_roll(turn: Turn, company: Company, user: User) -> bool:
    return user.director or _plays_navigator(turn, company, user)


def _plays_navigator(turn: Turn, company: Company, user: User) -> bool:
    navigator = company.navigator(turn.clock)
    return navigator is not None and navigator.played_by(user)


async def take_roll(turn: Turn, rolled: Rolled) -> None:
    waiting = [company for company in turn.campaign.companies if awaits_check(company)]
    if rolled.command:
        ref = rolled.command.rpartition(" ")[2]
        waiting = [company for company in waiting if company.prompt and company.prompt.ref == ref]
        if not waiting:
            _decline(turn, rolled, "That check has already been settled.", "settled")
    elif rolled.purpose == "other" or turn.table.in_combat():
        return
    # A Director's roll goes to a navigator of their own before anyone else's.
    for company in sorted(waiting, key=lambda c: not _plays_navigator(turn, c, rolled.by)):
        pace = turn.pace(company)
        if not (pace.navigator and pace.dice and may_roll(turn, company, rolled.by)):
            continue
        if check := _as_check(turn, rolled, pace.navigator, pace.dice):
            seen = not (rolled.private or rolled.command or rolled.by.director)
            if seen and in_secret(turn, company.require_trip().journey):
                _decline(turn, rolled, "This check is rolled in secret. Use its button.", "open")
            else:
                await settle(turn, company, check)
            return
        nearly = rolled.dice and rolled.dice.sides == pace.dice.sides and not rolled.by.director
        if nearly or rolled.command or rolled.purpose == "survival":
            why = f"That roll did not count: {pace.navigator.name}'s check is {pace.dice}."
            _decline(turn, rolled, why, "dice")


async def settle(turn: Turn, company: Company, check: Check) -> None:
    secret = check.private or in_secret(turn, company.require_trip().journey)
    await play(turn, company, lambda trek, journey: trek.settle(journey, check))
    if secret:
        turn.answers[company.id] = "Rolled in secret."
    else:
        hours = [entry.fact.hour for entry in turn.logged if isinstance(entry.fact, Walked)]
        why = hour_lines(company.require_trip(), hours, turn.rules)
        turn.answers[company.id] = "\n".join([f"{phrases.roll(check)}.", *why])


def _as_check(turn: Turn, rolled: Rolled, navigator: Member, asked: Dice) -> Check | None:
    dice, total = rolled.dice, rolled.total
    from_sheet = rolled.purpose == "survival" and turn.rules.check.sheet_rolls
    if not from_sheet:
        if dice is None or not dice.same_throw(asked):
            return None
        if rolled.command or (rolled.purpose != "survival" and not dice.bonus):
            # Bare dice get the navigator's bonus, and so does a button whose bonus is out of date.
            dice, total = asked, total - dice.bonus + asked.bonus
    return Check(turn.rules.check.result(total), navigator.name, dice, total, rolled.private)


def _decline(turn: Turn, rolled: Rolled, why: str, topic: str) -> None:
    """Say why, but once for each prompt however often the dice are thrown."""
    open_prompts = "-".join(c.prompt.ref for c in turn.campaign.companies if c.prompt)
    turn.tell(Card("Not counted", lines=(why,)), rolled.by, once=f"{topic}-{open_prompts}")
