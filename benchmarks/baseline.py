"""The baseline: a stock python-socketio client that knows nothing of travel.

It loads the world, then answers each event with one durable commit and one chat post.
Run it as `python -m benchmarks.baseline URL FOLDER`.
"""

import asyncio
import json
import os
import sqlite3
import sys
from pathlib import Path
from typing import Any

import aiohttp
import socketio


async def connect(url: str, http: aiohttp.ClientSession) -> socketio.AsyncClient:
    io = socketio.AsyncClient(http_session=http, websocket_extra_options={"max_msg_size": 0})
    await io.connect(url, transports=["websocket"])
    return io


async def log_in(url: str, http: aiohttp.ClientSession) -> socketio.AsyncClient:
    await http.get(f"{url}/join")
    guest = await connect(url, http)
    users = (await guest.call("getJoinData"))["users"]
    await guest.disconnect()
    user = next(user["_id"] for user in users if user["name"] == "Overland")
    form = {"action": "join", "userId": user, "password": os.environ["OVERLAND_PASSWORD"]}
    await http.post(f"{url}/join", json=form, headers={"Origin": url})
    return await connect(url, http)


async def main(url: str, folder: str) -> None:
    db = sqlite3.connect(Path(folder, "baseline.sqlite"))
    db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")  # as Overland has it
    db.execute("CREATE TABLE IF NOT EXISTS log (event)")
    async with aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as http:
        io = await log_in(url, http)
        world = await io.call("world", timeout=300)

        async def answer(event: dict[str, Any]) -> None:
            with db:
                db.execute("INSERT INTO log VALUES (?)", (json.dumps(event),))
            post = {"data": [{"author": world["userId"], "content": "Noted."}]}
            request = {"type": "ChatMessage", "action": "create", "operation": post}
            await io.call("modifyDocument", request)

        io.on("modifyDocument", answer)
        print("Connected to", world["world"]["id"], flush=True)
        await io.wait()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
