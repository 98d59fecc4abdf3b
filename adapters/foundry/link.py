"""One Socket.IO connection to Foundry."""

import asyncio
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, TypedDict

import aiohttp
import msgspec
import socketio
from socketio.packet import ACK, Packet
from yarl import URL

from overland.adapters.tabletop import LinkDownError, RefusedError
from overland.rules.limits import MAX_FRAME_BYTES

Handlers = Mapping[str, Callable[..., None]]


class Patience(msgspec.Struct, frozen=True):
    """How long to wait, in seconds."""

    reply: float = 30
    load: float = 180
    """For a reply that may run to tens of megabytes."""
    silence: float = 70
    """Foundry pings every 20 seconds, but takes 10 minutes to give up on a dead link itself."""


class Reply(TypedDict, total=False):
    """All that is read of any acknowledgement. The rest, which can be huge, is never decoded."""

    type: str
    action: str
    operation: Any
    result: Any
    results: Any
    error: Any
    users: Any
    userId: Any
    paused: Any


class _Codec:
    def __init__(self, shape: object) -> None:
        self._decode = msgspec.json.Decoder(shape).decode

    def loads(self, text: str) -> Any:
        try:
            return self._decode(text)
        except msgspec.DecodeError:
            # JavaScript can send half of an emoji, which is not valid Unicode.
            mended = json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace")
            return self._decode(mended)

    def dumps(self, data: object, **_: object) -> str:
        return msgspec.json.encode(data).decode()


_ANYTHING, _REPLIES = _Codec(Any), _Codec(list[Reply | bool | None])


class _Packet(Packet):  # type: ignore[misc]
    uses_binary_events = False

    @property
    def json(self) -> _Codec:
        return _REPLIES if self.packet_type == ACK else _ANYTHING


class QuietSocket(aiohttp.ClientWebSocketResponse):
    """Drops cursor movements, which are most of the traffic, before any work is spent on them.

    A user's first is let through, since it may be the only sign that they are online.
    """

    _ACTIVITY = '42["userActivity","'

    @cached_property
    def _present(self) -> set[str]:
        return set()

    async def receive(self, timeout: float | None = None) -> Any:  # noqa: ASYNC109
        while True:
            message = await super().receive(timeout)
            frame = message.data
            if not (isinstance(frame, str) and frame.startswith(self._ACTIVITY)):
                return message
            user_id = frame.removeprefix(self._ACTIVITY).partition('"')[0]
            if '"active"' in frame:
                self._present.discard(user_id)
                return message
            if user_id not in self._present:
                self._present.add(user_id)
                return message


class Link:
    """Handlers and `on_reply` callbacks are plain functions, so they run in wire order."""

    def __init__(self, http: aiohttp.ClientSession, cookie: str, patience: Patience) -> None:
        self._cookie, self._patience = cookie, patience
        self._waiting: set[asyncio.Future[Any]] = set()
        self.down = asyncio.Event()
        self._io = socketio.AsyncClient(
            reconnection=False,
            handle_sigint=False,
            serializer=_Packet,
            http_session=http,
            websocket_extra_options={
                "headers": {"Cookie": f"session={cookie}"},
                "max_msg_size": MAX_FRAME_BYTES,
                "timeout": aiohttp.ClientWSTimeout(ws_receive=patience.silence, ws_close=1),
            },
        )

    async def open(self, url: URL, handlers: Handlers) -> str | None:
        """Connect, and return the id of the user whom the server takes this socket for."""
        greeting = self._expect()

        def greeted(session: dict[str, Any] | None = None) -> None:
            if not greeting.done():
                greeting.set_result(session and session.get("userId"))

        closing = dict.fromkeys(("shutdown", "reload"), self._lose)
        every: Handlers = {**handlers, **closing, "session": greeted}

        def heard(event: str, *data: object) -> None:
            if event in every and not self.down.is_set():
                every[event](*data)

        self._io.on("*", heard)
        self._io.on("disconnect", self._lose)
        try:
            async with asyncio.timeout(self._patience.reply):
                # v14 reads the session from the cookie, earlier versions from the query.
                await self._io.connect(
                    str(url.with_query(session=self._cookie)),
                    transports=["websocket"],
                    socketio_path=(url / "socket.io").raw_path,
                    wait_timeout=self._patience.reply,
                )
        except (socketio.exceptions.SocketIOError, aiohttp.ClientError, OSError):
            raise LinkDownError(
                f"Foundry at {url} did not accept a WebSocket. "
                "If it is behind a proxy, the proxy must pass WebSocket upgrades."
            ) from None
        user_id: str | None = await self._answer(greeting, self._patience.reply)
        return user_id

    async def emit(self, event: str, *data: object, ack: Callable[..., None] | None = None) -> None:
        if self.down.is_set():
            raise LinkDownError("The link to Foundry is down.")
        await self._io.emit(event, data, callback=ack)

    async def call(
        self,
        event: str,
        *data: object,
        on_reply: Callable[[Reply], None] | None = None,
        large: bool = False,
    ) -> Reply:
        answer = self._expect()

        def acknowledged(reply: Reply | None = None, *_: object) -> None:
            if on_reply and reply and not self.down.is_set():
                on_reply(reply)
            if not answer.done():
                answer.set_result(reply or {})

        await self.emit(event, *data, ack=acknowledged)
        patience = self._patience.load if large else self._patience.reply
        reply: Reply = await self._answer(answer, patience)
        return reply

    async def close(self) -> None:
        self._lose()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._io.disconnect(), 2)

    def _expect(self) -> asyncio.Future[Any]:
        future = asyncio.get_running_loop().create_future()
        self._waiting.add(future)
        future.add_done_callback(self._waiting.discard)
        return future

    async def _answer(self, future: asyncio.Future[Any], seconds: float) -> Any:
        try:
            async with asyncio.timeout(seconds):
                answer = await future
        except TimeoutError:
            # The request may or may not have been carried out. Only a fresh load can tell.
            self._lose()
            raise LinkDownError(f"Foundry did not answer within {seconds:g} seconds.") from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _lose(self, *_: object) -> None:
        self.down.set()
        error: Exception = LinkDownError("The link to Foundry dropped.")
        socket = self._io.eio.ws
        if socket and socket.close_code == aiohttp.WSCloseCode.MESSAGE_TOO_BIG:
            error = RefusedError(
                f"Foundry sent over {MAX_FRAME_BYTES // 2**20} MB at once, which is the limit. "
                "Clear the chat log, or move unused scenes and actors to a compendium."
            )
        for future in self._waiting:
            if not future.done():
                future.set_result(error)
