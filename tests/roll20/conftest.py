import pytest

from tests.roll20.rig import open_rig
from tests.roll20.seat import seated


@pytest.fixture
async def rig(tmp_path):
    async with open_rig(tmp_path) as rig:
        yield rig


@pytest.fixture
async def seat(rig):
    async with seated(rig) as seat:
        yield seat
