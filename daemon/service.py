"""The daemon: one ordered queue of events, and one transaction for each."""

import asyncio
import logging
import secrets
from hashlib import sha256
from pathlib import Path

from msgspec import json

from overland.adapters.effects import Card, ShowCard, Tidy
from overland.adapters.events import Changed, Connected, Deleted, Dragged, Event, Rolled, Said
from overland.adapters.tabletop import LinkDownError, RefusedError, Tabletop
from overland.config.settings import Config
from overland.daemon.advisor import Advisor
from overland.daemon.atlas import Atlas
from overland.daemon.flood import FloodGate
from overland.daemon.link import Link, bookmark_after
from overland.daemon.outbox import Outbox
from overland.daemon.state import Campaign
from overland.daemon.store import Changes, Store, StoreError, open_store
from overland.daemon.travel.clock import read_clock
from overland.daemon.travel.reactions import Lull, Stimulus, has_work, react
from overland.daemon.turn import Desk, Turn
from overland.daemon.views import Views
from overland.rules.errors import InputError

SHORT_ABSENCE = 30 * 60
"""Seconds. After a longer one, a token found somewhere new was not dragged for Overland."""

log = logging.getLogger(__name__)
_campaigns = json.Decoder(Campaign)


class Daemon:
    def __init__(self, config: Config, table: Tabletop, state: Path, seed: object = None) -> None:
        """`seed` fixes the dice of a new campaign."""
        self._config, self._table, self._state, self._seed = config, table, state, seed

    async def run(self) -> None:
        """Run until cancelled. Raises `InputError` if it cannot start."""
        with open_store(self._state) as store:
            await Loop(self._config, self._table, store, self._seed).run()


class Loop:
    def __init__(self, config: Config, table: Tabletop, store: Store, seed: object) -> None:
        self._queue: asyncio.Queue[Stimulus] = asyncio.Queue()
        outbox = Outbox(store, table, self._queue.put_nowait)
        advisor = Advisor(ready=lambda: self._hear(Changed()))
        self._desk = Desk(config, table, store, outbox, Atlas(config), advisor)
        self._bookmark = store.text("bookmark")
        self._link = Link(table, self._hear, store.text("world"), self._bookmark)
        self._views, self._gate = Views(), FloodGate()
        self._saved = (store.text("campaign") or "").encode() or _new_campaign(seed)
        self._campaign = _campaigns.decode(self._saved)
        """As last stored. A turn works on its own copy."""
        self._change_queued = False
        self._parties_known = False
        self._catching_up = False
        self._just_started = store.seconds_since_written() < SHORT_ABSENCE
        self._lull_wanted = False
        self._not_before = 0.0
        self._stalled = False

    async def run(self) -> None:
        tasks = [
            asyncio.create_task(self._link.keep(self._desk.outbox.deliver)),
            asyncio.create_task(self._take_turns()),
        ]
        try:
            await asyncio.gather(*tasks)
        finally:
            self._desk.advisor.close()
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    def _hear(self, event: Event) -> None:
        """Queue an event, unless it is plainly of no account."""
        match event:
            case Said() if not self._gate.admits(event.by):
                return
            case Dragged() if not self._matters(event):
                return
            case Changed() if self._change_queued and not event.bookmark:
                return
            case Changed():
                self._change_queued = True
            case Connected():
                self._parties_known = False
        self._queue.put_nowait(event)

    def _matters(self, drag: Dragged) -> bool:
        campaign = self._campaign
        return bool(not self._parties_known or campaign.brush or campaign.company_of(drag.token))

    async def _take_turns(self) -> None:
        while True:
            stimulus = await self._next()
            self._note(stimulus)
            try:
                await self._take_turn(stimulus)
            except StoreError as error:
                self._stall(f"Overland cannot save: {error}. Free some disk space.")
            except Exception:
                log.exception("This is a bug in Overland. Please report it.")
                self._stall("Overland hit a bug. Its window has the details: please report them.")

    async def _next(self) -> Stimulus:
        """The next event, or a `Lull` if one is wanted and comes first."""
        if not self._queue.empty() or not self._lull_wanted or self._stalled:
            return await self._queue.get()
        event, lull = asyncio.create_task(self._queue.get()), asyncio.create_task(self._lull())
        try:
            await asyncio.wait([event, lull], return_when=asyncio.FIRST_COMPLETED)
        finally:
            event.cancel()
            lull.cancel()
        if event.done():
            return event.result()
        return Lull(self._catching_up) if self._queue.empty() else self._queue.get_nowait()

    async def _lull(self) -> None:
        await asyncio.sleep(self._not_before - asyncio.get_running_loop().time())
        drained, up = self._desk.outbox.drained, self._link.up
        while not (up.is_set() and drained.is_set()):
            await up.wait()
            await drained.wait()

    def _note(self, stimulus: Stimulus) -> None:
        """Keep the loop's own books."""
        if isinstance(stimulus, Event):
            self._bookmark = bookmark_after(stimulus, self._bookmark)
        match stimulus:
            case Connected():
                self._views.forget()
                self._catching_up, self._just_started = self._just_started, True
                self._lull_wanted = True
            case Changed():
                self._change_queued = False
            case Deleted():
                self._views.forget(stimulus.key)
            case Lull():
                self._catching_up = self._lull_wanted = False

    async def _take_turn(self, stimulus: Stimulus) -> None:
        turn = self._open_turn()
        try:
            await react(turn, stimulus)
        except (InputError, LinkDownError, RefusedError) as error:
            turn = self._open_turn()
            sender = stimulus.by if isinstance(stimulus, Said | Rolled) else None
            turn.tell(Card("Not done", lines=(str(error),), tone="bad"), sender)
        if isinstance(stimulus, Said) and stimulus.litter:
            turn.parcels.append(Tidy(stimulus.litter))
        parcels = self._views.changes(turn, self._campaign)

        state = json.encode(turn.campaign, order="deterministic")
        if parcels or state != self._saved or isinstance(stimulus, Connected):
            world = self._desk.table.world_id()
            meta = {"campaign": state, "bookmark": self._bookmark, "world": world}
            changes = Changes(meta, turn.logged, turn.undone, turn.ended_since(self._campaign))
            self._desk.outbox.commit(changes, parcels)
            self._saved, self._campaign = state, turn.campaign
            self._views.remember(parcels)
            self._stalled &= not (isinstance(stimulus, Said) and stimulus.by.director)
        self._parties_known |= isinstance(stimulus, Connected)
        if turn.breather is not None:
            self._not_before = asyncio.get_running_loop().time() + turn.breather
        self._lull_wanted = self._lull_wanted or has_work(turn)

    def _open_turn(self) -> Turn:
        turn = Turn(self._desk, _campaigns.decode(self._saved))
        read_clock(turn)
        return turn

    def _stall(self, why: str) -> None:
        """Nothing of that turn was kept. Hold travel until a Director's command goes through."""
        log.error("%s", why)
        if not self._stalled:
            card = Card("Travel has stopped", lines=(why, "Then type !travel status."), tone="bad")
            self._desk.outbox.send_unstored(ShowCard(f"stalled:{secrets.token_hex(8)}", card))
        self._stalled = True


def _new_campaign(seed: object) -> bytes:
    secret = secrets.token_hex(16) if seed is None else str(seed)
    return json.encode(Campaign(secret, mark=sha256(secret.encode()).hexdigest()[:4]))
