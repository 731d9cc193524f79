import pytest

from tests.github import description
from tests.github.api_server import ApiServer
from tests.github.forge import CASES, GOOD, Forge


@pytest.fixture
def api():
    with ApiServer() as running:
        yield running
    for exchange in running.exchanges if description.INSTALLED else ():
        description.validate(*exchange)


@pytest.fixture
def empty(tmp_path, api):
    """A repository that has no suite yet."""
    return Forge(tmp_path, api)


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    from tests.workspace import Workspace

    ws = Workspace(tmp_path_factory.mktemp("recorded"))
    ws.suite(CASES)
    ws.outputs(GOOD)
    ws.gate("update", code=0)
    return {
        name: ws.read(name)
        for name in ("gate.yml", "cases.jsonl", "outputs.jsonl", "baselines/main.json")
    }


@pytest.fixture
def forge(empty, recorded):
    """A replayed suite on main, with its baseline. The case `hard` fails."""
    for name, text in recorded.items():
        empty.dev.write(name, text)
    empty.land("Add the suite")
    return empty
