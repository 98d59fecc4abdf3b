"""The error that users are meant to read."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches


class InputError(Exception):
    """A mistake in what someone typed, drew or saved. The message names the cause."""


def did_you_mean(
    typed: str, valid: Iterable[str], fold: Callable[[str], str] = str.casefold
) -> str:
    """A sentence, with a leading space, offering the nearest spellings. Empty if none is near."""
    spellings = {fold(word): word for word in valid}
    near = get_close_matches(fold(typed), spellings, n=3)
    offers = " or ".join(f'"{spellings[word]}"' for word in near)
    return f" Did you mean {offers}?" if near else ""
