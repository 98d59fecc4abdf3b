from contextlib import AsyncExitStack

import pytest

from tests.contract.session import Session
from tests.foundry.rig import open_rig


@pytest.fixture
async def play(tmp_path):
    """Opens a table, with any of `open_rig`'s options, and returns a session connected to it."""
    async with AsyncExitStack() as stack:

        async def start(data=None, **options):
            rig = await stack.enter_async_context(open_rig(tmp_path, data, **options))
            session = Session(rig, tmp_path)
            stack.push_async_callback(lambda: session.tabletop.close())
            await session.connect()
            return session

        yield start


@pytest.fixture
async def session(play):
    return await play()


@pytest.fixture
def rig(session):
    return session.rig
