"""The error that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """A mistake in what someone typed, drew or saved. The message names the cause."""


def did_you_mean(typed: str, valid: Iterable[str]) -> str:
    """A sentence, with a leading space, offering the nearest spellings. Empty if none is near."""
    spellings = {word.casefold(): word for word in valid}
    near = get_close_matches(typed.casefold(), spellings, n=3)
    offers = " or ".join(f'"{spellings[word]}"' for word in near)
    return f" Did you mean {offers}?" if near else ""
