"""Reading a user's file, and saying exactly what is wrong with it."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from overland.rules.errors import InputError, did_you_mean
from overland.rules.limits import MAX_FRAME_BYTES


class Section(BaseModel):
    """A table in a TOML file. An unknown key is a mistake, not something to ignore."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        str_strip_whitespace=True,
        allow_inf_nan=False,
        defer_build=True,
    )


S = TypeVar("S", bound=Section)


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FRAME_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_FRAME_BYTES // 2**20} MB.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError:
        raise InputError(f"{str(path)!r} is not a file name.") from None


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        pasted = re.search(r"(?m)(^|=) *[“”\xa0]|\xa0=", text)
        hint = " It has curly quotes or no-break spaces: type plain ones." if pasted else ""
        raise InputError(f"{path} is not valid TOML: {error}.{hint}") from None


def validate(model: type[S], data: object, path: Path, under: str = "") -> S:
    """Check `data` against `model`. The error names the file, the key and the nearest spelling."""
    try:
        return model.model_validate(data)
    except ValidationError as invalid:
        # A misspelt key is also a missing one, and the spelling is the cause.
        error = min(invalid.errors(), key=lambda e: e["type"] != "extra_forbidden")
        location = (step for step in error["loc"] if step != "[key]")
        steps = (f"[{s + 1}]" if isinstance(s, int) else f".{s}" for s in location)
        key = (under + "".join(steps)).lstrip(".")
        raise InputError(f"{path}: {f'{key}: ' if key else ''}{_explain(error, model)}") from None


def _explain(error: ErrorDetails, model: type[Section]) -> str:
    context: Mapping[str, Any] = error.get("ctx", {})
    match error["type"]:
        case "extra_forbidden":
            valid = _keys_beside(model, error["loc"])
            hint = did_you_mean(str(error["loc"][-1]), valid)
            return f"unknown key.{hint or ' The keys here are ' + ', '.join(valid) + '.'}"
        case "missing":
            return "this key is missing."
        case "literal_error" | "enum":
            choices = re.findall(r"'([^']*)'", context["expected"])
            hint = did_you_mean(str(error["input"]), choices)
            return f'"{error["input"]}" is not one of {", ".join(choices)}.{hint}'
        case "value_error":
            return str(context["error"])
        case "model_type" | "dict_type":
            return "this should be a [table] of keys."
        case "tuple_type" | "frozen_set_type":
            return "this should be a list. Tables in a list take [[double brackets]]."
        case "string_type":
            return 'this should be text, in "quotes".'
        case "string_too_short":
            return "this should not be empty."
    return re.sub(r"^\w+ should", "this should", error["msg"]) + "."


def _keys_beside(model: type[Section], location: tuple[int | str, ...]) -> list[str]:
    for step in location[:-1]:
        fields = {field.alias or name: field for name, field in model.model_fields.items()}
        if step in fields:
            model = next(_sections_in(fields[str(step)].annotation), model)
    return [field.alias or name for name, field in model.model_fields.items()]


def _sections_in(annotation: object) -> Iterator[type[Section]]:
    if inner := get_args(annotation):
        for argument in inner:
            yield from _sections_in(argument)
    elif isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation
