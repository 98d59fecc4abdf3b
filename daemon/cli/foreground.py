"""Running until told to stop, with a readable log."""

import asyncio
import logging
import signal
import sys
from collections.abc import Coroutine
from contextlib import suppress

from overland.daemon.cli.terminal import printable


class _Printable(logging.Formatter):
    """Names come from the table, so control characters in them never reach the terminal."""

    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        return printable(super().formatMessage(record))


def run_until_stopped(work: Coroutine[None, None, None]) -> None:
    """Ctrl-C and SIGTERM both cancel `work`, and let it tidy up."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Printable("%(asctime)s  %(message)s", "%H:%M:%S"))
    log = logging.getLogger("overland")
    log.addHandler(handler)
    log.setLevel(logging.INFO)

    async def main() -> None:
        task, loop = asyncio.create_task(work), asyncio.get_running_loop()
        signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(task.cancel))
        await task

    with suppress(KeyboardInterrupt, asyncio.CancelledError):
        asyncio.run(main())
    log.info("Stopped.")
