"""Values as sheets store them."""

import re

from overland.adapters.foundry.documents import Document, dig
from overland.adapters.world import Sourced
from overland.rules.errors import InputError
from overland.rules.units import parse_km


def whole_number(value: object) -> int | None:
    """None for anything else, such as a formula."""
    match = re.fullmatch(r"([+-]?[0-9]{1,4})(\.0*)?", str(value).replace(" ", ""))
    return int(match[1]) if match else None


def speed_from(value: object, unit: str, where: str) -> Sourced[float] | None:
    """None unless it is a length above zero whose unit is known."""
    text = str(value).strip()
    try:
        metres = round(parse_km(text, unit) * 1000, 9)
    except InputError:
        return None
    return Sourced(metres, f"{where}, {text} {unit if text[-1].isdigit() else ''}".rstrip())


def listed(data: object, path: str) -> list[Document]:
    value = dig(data, path)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def items(actor: Document, *kinds: str) -> list[Document]:
    return [item for item in listed(actor, "items") if item.get("type") in kinds]
