import logging
from contextlib import AsyncExitStack

import pytest

from tests.faults.watched import impatient, open_watched


@pytest.fixture(autouse=True)
def quick():
    with impatient():
        yield


@pytest.fixture
async def watch(tmp_path):
    async with AsyncExitStack() as stack:
        yield lambda **options: stack.enter_async_context(open_watched(tmp_path, **options))


@pytest.fixture
async def game(watch):
    return await watch()


@pytest.fixture(autouse=True)
def no_bugs(caplog, request):
    yield
    if "expects_bug" not in request.fixturenames:
        records = caplog.get_records("call")
        assert [r.exc_info for r in records if r.levelno >= logging.ERROR and r.exc_info] == []


@pytest.fixture
def expects_bug():
    """For a test that plants one."""
