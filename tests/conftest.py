import os
import shutil
from pathlib import Path

import pytest

REAL_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def real_data():
    """Files saved by other programs. They are not ours to ship, so they lie beside the checkout."""
    if not REAL_DATA.is_dir():
        pytest.skip("the third-party sample files are not beside this checkout")
    return REAL_DATA


@pytest.fixture(scope="session")
def chromium():
    """The path of the system's Chromium. CI must have one."""
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    return path
