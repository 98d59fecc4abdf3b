"""How an update is merged into a document, and how what changed is reported."""

from typing import Any

Json = dict[str, Any]

OPERATOR = "__$OPERATOR$__"


def expand(update: Json) -> Json:
    """Turn dotted keys into nested objects."""
    nested: Json = {}
    for path, value in update.items():
        key, _, rest = path.partition(".")
        value = {rest: value} if rest else value
        if isinstance(value, dict):
            earlier = nested.get(key)
            value = overlay(earlier, expand(value)) if isinstance(earlier, dict) else expand(value)
        nested[key] = value
    return nested


def flatten(changes: Json) -> Json:
    """Turn nested objects into dotted keys. Operators stay whole."""
    flat: Json = {}
    for key, value in changes.items():
        if isinstance(value, dict) and value and OPERATOR not in value and key[:2] != "==":
            flat |= {f"{key}.{rest}": leaf for rest, leaf in flatten(value).items()}
        else:
            flat[key] = value
    return flat


def overlay(under: Json, over: Json) -> Json:
    """Merge objects recursively, with no operators."""
    both = under | over
    for key in under.keys() & over.keys():
        if isinstance(under[key], dict) and isinstance(over[key], dict):
            both[key] = overlay(under[key], over[key])
    return both


def field_of(key: str) -> str:
    """The field that a key of an update acts on."""
    return key.removeprefix("-=").removeprefix("==")


def merge(document: Json, update: Json, generation: int) -> tuple[Json, Json]:
    """The updated document, and the part of `update` that changed it. Neither input is altered."""
    merged, changed = dict(document), {}
    for key, value in update.items():
        operator = value.get(OPERATOR) if generation >= 14 and isinstance(value, dict) else None
        if operator == "ForcedDeletion" or (generation < 14 and key.startswith("-=")):
            if field_of(key) in merged:
                del merged[field_of(key)]
                changed[key] = value
        elif operator == "ForcedReplacement":
            merged[key], changed[key] = value["value"], value
        elif generation == 13 and key.startswith("=="):
            merged[field_of(key)] = changed[key] = value
        elif isinstance(value, dict):
            is_new = not isinstance(merged.get(key), dict)
            merged[key], inner = merge({} if is_new else merged[key], value, generation)
            if inner or is_new:
                changed[key] = inner
        elif key not in merged or merged[key] != value:
            merged[key] = changed[key] = value
    return merged, changed
