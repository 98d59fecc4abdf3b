"""Spends as little as can be on what Foundry sends that travel does not need."""

import json
from contextlib import suppress
from functools import cached_property
from typing import Any, TypedDict

import aiohttp
import msgspec
from socketio.packet import ACK, Packet

_ACTIVITY, _ACKNOWLEDGEMENT = b'42["userActivity","', b"43"
_HUGE = 2**20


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


class TextPacket(Packet):  # type: ignore[misc]
    uses_binary_events = False

    @property
    def json(self) -> _Codec:
        return _REPLIES if self.packet_type == ACK else _ANYTHING


class QuietSocket(aiohttp.ClientWebSocketResponse[Any]):
    """Sifts frames while they are still bytes, since each later layer makes a copy."""

    @cached_property
    def _present(self) -> set[bytes]:
        return set()

    async def receive(self, timeout: float | None = None) -> Any:  # noqa: ASYNC109
        while True:
            message = await super().receive(timeout)
            if message.type is not aiohttp.WSMsgType.TEXT:
                return message
            frame: Any = message.data
            if not frame.startswith(_ACTIVITY) or self._is_news(frame):
                return message._replace(data=_trimmed(frame).decode(errors="replace"))

    def _is_news(self, activity: bytes) -> bool:
        """Cursors are most of the traffic. A user's first may be the only sign of them online."""
        user_id = activity.removeprefix(_ACTIVITY).partition(b'"')[0]
        if b'"active"' in activity:
            self._present.discard(user_id)
            return True
        news = user_id not in self._present
        self._present.add(user_id)
        return news


def _trimmed(frame: bytes) -> bytes:
    """A huge acknowledgement, such as the whole world, with only the keys of a `Reply`."""
    if len(frame) > _HUGE and frame.startswith(_ACKNOWLEDGEMENT):
        head = frame[: frame.find(b"[")]
        with suppress(msgspec.DecodeError):
            body = memoryview(frame)[len(head) :]
            (reply,) = msgspec.json.decode(body, type=tuple[dict[str, msgspec.Raw]])
            kept = {key: reply[key] for key in reply.keys() & Reply.__optional_keys__}
            return head + msgspec.json.encode([kept])
    return frame
