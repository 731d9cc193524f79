import pytest

from tests.github import description
from tests.github.api_server import ApiServer
from tests.github.forge import CASES, GOOD, Forge
from tests.workspace import Workspace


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


@pytest.fixture
def live(empty, server):
    """A suite on main that calls a model, which gets wrong each case that the system prompt names.

    Call it with the target's keys.
    """
    answers = {case["input"]: case for case in CASES}

    def answer(call):
        case = answers[call.text]
        return "wrong" if case["id"] in call.system else case["expected"]

    def start(**target):
        prompt = [{"role": "system", "file": "system.md"}, {"content": "{{ input }}"}]
        empty.dev.suite(CASES, server.target(**target), prompt=prompt)
        empty.dev.write("system.md", "Be brief.")
        empty.land("Add the suite")
        empty.update(env={"MODEL_KEY": "sk-the-model-key"})
        server.calls.clear()
        return empty

    server.answer = answer
    return start
