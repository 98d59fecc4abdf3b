"""Rolls as the dice tool reports them. The server checks neither a roll nor who made it."""

import json
from random import Random
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from overland.rules.checks import Dice

LUCK = Random()

Count = Annotated[int, Meta(ge=0, le=1000)]


class _Part(Struct, rename="camel"):
    input: str
    die: Annotated[str, Meta(pattern=r"\Ad[1-9][0-9]{0,3}\Z")] | None = None
    amount: Count = 1
    operator: str | None = None
    selector: str | None = None
    selector_value: Count | None = None
    value: Count | None = None


class _Roll(Struct):
    parts: list[_Part]
    result: Annotated[int, Meta(ge=-(10**9), le=10**9)]


def read_roll(roll: str) -> tuple[int, Dice | None] | None:
    """The total, and the dice if they are one plain pool. None if it is not a roll."""
    try:
        parsed = msgspec.json.decode(roll, type=_Roll, strict=False)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        return None
    return parsed.result, _pool(parsed.parts)


def throw(dice: Dice) -> tuple[int, str]:
    """A total, and the roll that shows it in a browser."""
    total = dice.roll(LUCK)
    part = {"input": str(dice), "shortResult": str(total), "longResult": str(total)}
    return total, json.dumps({"parts": [part], "result": str(total)})


def _pool(parts: list[_Part]) -> Dice | None:
    pools, bonus, sign = [], 0, 1
    for part in parts:
        if part.die and sign > 0:
            pools.append((part, int(part.die[1:])))
        elif part.value is not None:
            bonus += sign * part.value
        elif part.input.strip() in ("+", "-"):
            sign = -1 if "-" in part.input else 1
        else:
            return None
    return _dice(*pools[0], bonus) if len(pools) == 1 else None


def _dice(pool: _Part, sides: int, bonus: int) -> Dice | None:
    count, chosen = pool.amount, pool.selector_value
    if pool.operator is None:
        keep, lowest = count, False
    elif pool.selector not in ("highest", "lowest") or chosen is None:
        return None
    elif pool.operator == "keep":
        keep, lowest = min(chosen, count), pool.selector == "lowest"
    elif pool.operator == "drop":
        keep, lowest = count - chosen, pool.selector == "highest"
    else:
        return None
    return Dice(count, sides, keep, lowest and keep < count, bonus) if keep > 0 else None
