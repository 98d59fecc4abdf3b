"""Printing text that users wrote, so that it stays text."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """The text without the characters that a terminal would obey."""
    return _CONTROL.sub(" ", text)


def plain_console() -> "Console":
    """A console that reads no markup or emoji codes in what it prints."""
    from rich.console import Console  # slow to load, and JSON does without

    return Console(markup=False, emoji=False, highlight=False)
