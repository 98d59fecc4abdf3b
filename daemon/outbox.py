"""Sends stored effects to the tabletop, in order, until each has been taken."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from overland.adapters.effects import SetClock, ShowCard
from overland.adapters.tabletop import RefusedError, Tabletop
from overland.daemon.store import Changes, Parcel, ShiftClock, Store, StoreError

MAX_ATTEMPTS = 10
"""An effect that has lost the link this many times running is taken to be the cause."""

log = logging.getLogger(__name__)


class Undelivered(Struct, frozen=True):
    """An effect was given up on."""

    parcel: Parcel
    reason: str


class Outbox:
    def __init__(
        self, store: Store, table: Tabletop, report: Callable[[Undelivered], None]
    ) -> None:
        self._store, self._table, self._report = store, table, report
        self._waiting = store.outbox()
        self._last = max(self._waiting, default=0)
        self._sent: list[int] = []
        """Delivered, but still on disk until the next transaction."""
        self._attempts = 0
        self._work = asyncio.Event()
        self.drained = asyncio.Event()

    def commit(self, changes: Changes, parcels: Iterable[Parcel] = ()) -> None:
        """Store `changes` and `parcels` in one transaction. Each replaces any it makes stale."""
        latest = {_slot(parcel): parcel for parcel in parcels}
        stale = [number for number, old in self._waiting.items() if _slot(old) in latest]
        queued = dict(enumerate(latest.values(), self._last + 1)) | changes.queued
        self._store.commit(replace(changes, queued=queued, sent=[*self._sent, *stale]))
        self._sent.clear()
        for number in stale:
            del self._waiting[number]
        self._queue(queued)

    def send_unstored(self, card: ShowCard) -> None:
        """Send a card although the store cannot be written."""
        self._queue({self._last + 1: card})

    def _queue(self, parcels: dict[int, Parcel]) -> None:
        if parcels:
            self._waiting |= parcels
            self._last = max(self._last, *parcels)
            self.drained.clear()
            self._work.set()

    def holds(self, kind: type[Parcel], key: str) -> bool:
        return any(type(parcel) is kind and parcel.key == key for parcel in self._waiting.values())

    def clock(self) -> float | None:
        """What the tabletop's clock will say once everything here is delivered."""
        now = self._table.clock()
        if now is None:
            return None
        shifts = (parcel for parcel in self._waiting.values() if isinstance(parcel, ShiftClock))
        return now + sum(s.seconds for s in shifts if s.was is None or s.was + s.seconds != now)

    async def deliver(self) -> None:
        """Send for as long as the link lasts. Ends only by `LinkDownError`."""
        while True:
            self._work.clear()
            while self._waiting:
                await self._send(*next(iter(self._waiting.items())))
            if self._sent:
                with suppress(StoreError):  # they are harmless to send again
                    self.commit(Changes())
            self.drained.set()
            await self._work.wait()

    async def _send(self, number: int, parcel: Parcel) -> None:
        self._attempts += 1
        try:
            if self._attempts > MAX_ATTEMPTS:
                raise RefusedError("The connection dropped each time it was sent.")
            if isinstance(parcel, ShiftClock):
                await self._shift_clock(number, parcel)
            else:
                await self._table.apply(parcel)
        except (RefusedError, StoreError) as error:
            log.warning("Gave up on %s: %s", type(parcel).__name__, error)
            self._report(Undelivered(parcel, str(error)))
        self._attempts = 0
        if self._waiting.pop(number, None):
            self._sent.append(number)

    async def _shift_clock(self, number: int, shift: ShiftClock) -> None:
        now = self._table.clock()
        if now is None or (shift.was is not None and now == shift.was + shift.seconds):
            return
        if shift.was is None:
            self.commit(Changes(queued={number: replace(shift, was=now)}))
        elif now != shift.was:
            # Whether it arrived before their change cannot be known, and theirs must stand.
            raise RefusedError(
                "Someone changed the clock while Overland was cut off, so it was left as it is. "
                "Check that it includes the last hour of travel."
            )
        await self._table.apply(SetClock(shift.key, now, now + shift.seconds))


def _slot(parcel: Parcel) -> tuple[type, str]:
    return type(parcel), parcel.key
