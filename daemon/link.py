"""Keeps a tabletop connected, and hands over each of its events once."""

import asyncio
import logging
from collections.abc import Callable, Coroutine

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, wait_exponential

from overland.adapters.events import Connected, Event
from overland.adapters.tabletop import LinkDownError, Listener, RefusedError, Tabletop
from overland.rules.errors import InputError

Work = Callable[[], Coroutine[None, None, None]]

BACK_OFF = wait_exponential(multiplier=0.05, max=5)

log = logging.getLogger(__name__)


class Link:
    def __init__(
        self, table: Tabletop, listener: Listener, world: str | None, bookmark: str | None
    ) -> None:
        self._table, self._listener = table, listener
        self._world, self._bookmark = world, bookmark
        self._early: list[Event] | None = None
        """Events held back until the world is known to be the right one."""
        self._ever_up = False
        self._complaint = ""
        self.up = asyncio.Event()

    async def keep(self, work: Work) -> None:
        """Run `work` whenever the link is up, for ever. A refusal at first login is an error."""
        try:
            while True:
                retrying = AsyncRetrying(
                    retry=retry_if_exception(self._may_pass),
                    wait=BACK_OFF,
                    before_sleep=self._complain,
                )
                await retrying(self._connect)
                await self._serve(work)
        except RefusedError as error:
            raise InputError(str(error)) from None
        finally:
            await self._table.close()

    async def _connect(self) -> None:
        await self._table.close()
        self._early = []
        await self._table.connect(self._bookmark, self._hear)
        world = self._table.world_id()
        if self._world not in (None, world):
            await self._table.close()
            raise RefusedError(
                f'These journeys belong to the world "{self._world}", but the tabletop is '
                f'running "{world}". Give that world its own config file or --state folder.'
            )
        log.info("Connected to %s.", world)
        self._world, self._ever_up, self._complaint = world, True, ""
        early, self._early = self._early, None
        for event in early:
            self._hear(event)

    async def _serve(self, work: Work) -> None:
        self.up.set()
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(work())
                await self._table.wait_closed()
                raise LinkDownError("the tabletop closed the connection")
        except* LinkDownError as dropped:
            log.warning("Connection lost: %s", dropped.exceptions[0])
        finally:
            self.up.clear()

    def _hear(self, event: Event) -> None:
        if self._early is not None:
            self._early.append(event)
        else:
            self._bookmark = bookmark_after(event, self._bookmark)
            self._listener(event)

    def _may_pass(self, error: BaseException) -> bool:
        # Later refusals are waited out: the Director may have another world open for a while.
        return isinstance(error, LinkDownError) or (
            isinstance(error, RefusedError) and self._ever_up
        )

    def _complain(self, attempt: RetryCallState) -> None:
        complaint = str(attempt.outcome and attempt.outcome.exception())
        if complaint != self._complaint:
            log.warning("%s Still trying.", complaint)
        self._complaint = complaint


def bookmark_after(event: Event, bookmark: str | None) -> str | None:
    """Where to resume once `event` is dealt with."""
    if isinstance(event, Connected):
        return bookmark or event.bookmark
    return event.bookmark or bookmark
