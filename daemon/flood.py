"""Bounds how much of the daemon's time the players' commands can take."""

import time

from overland.adapters.world import User

WINDOW = 10.0
EACH = 8
TOGETHER = 24


class FloodGate:
    """Admits so many commands in any `WINDOW` seconds, and every one of a Director's."""

    def __init__(self) -> None:
        self._admitted: list[tuple[float, str]] = []

    def admits(self, sender: User) -> bool:
        if sender.director:
            return True
        now = time.monotonic()
        self._admitted = [(at, who) for at, who in self._admitted if now - at < WINDOW]
        theirs = sum(who == sender.id for _, who in self._admitted)
        if theirs >= EACH or len(self._admitted) >= TOGETHER:
            return False
        self._admitted.append((now, sender.id))
        return True
