import shutil
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture
def example(ws, root):
    """A workspace that holds a copy of examples/support and its baseline."""
    for folder in ("examples/support", "baselines"):
        shutil.copytree(root / folder, ws.root / folder)
    return ws
