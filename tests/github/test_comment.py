import pytest

from tests.github.api_server import BOT
from tests.github.forge import CASES


@pytest.fixture
def job(forge):
    forge.answer(oslo="Bergen")
    return forge.pull_request(forge.open())


def posts(api):
    return sum(method == "POST" for method, *_ in api.exchanges)


def test_it_is_found_among_hundreds_and_copies_are_left_alone(api, job):
    job.run(code=1)
    ours = api.comments.pop()[1]["body"]
    stale = ours.replace("Blocked", "Stale")
    others = [("dev", stale), ("other[bot]", stale), (BOT, f"> {stale}"), *[("dev", "+1")] * 210]
    for login, body in [*others, (BOT, stale)]:
        api.add_comment(1, login, body)
    job.run(code=1, config="./gate.yml")
    assert api.bodies(1) == [*(body for _, body in others), ours]


def test_a_persons_token_and_an_apps_find_their_own(api, job):
    api.login, api.is_person = "release-manager", True
    job.run(code=1).run(code=1)
    assert posts(api) == 1
    api.login, api.is_person = "my-app[bot]", False
    assert "comment-author to my-app[bot]" in job.run(code=1).commands[-1]
    job.run(code=1, comment_author="my-app[bot]")
    assert posts(api) == 2


def test_a_post_that_landed_but_seemed_to_fail_is_not_repeated(api, job):
    api.faults = [("GET", 429, {"Retry-After": "0"}, False), ("POST", 502, {}, True)]
    job.run(code=1)
    assert (len(api.bodies(1)), posts(api), api.faults) == (1, 1, [])


def test_an_api_that_stays_down_changes_no_verdict(api, job):
    api.faults = [("POST", 502, {}, False)] * 10
    assert "was not posted" in job.run(code=1).commands[-1]
    assert posts(api) == 3
    api.faults = [("GET", 403, {"Retry-After": "3600"}, False)] * 2
    assert "Blocked" in job.run(code=1).summary


def test_hundreds_of_hostile_regressions_fit_and_issue_no_command(empty):
    cases = [
        CASES[0] | {"id": f"{n}%0A, ##[error]", "category": "a\nverdict=pass"} for n in range(400)
    ]
    empty.dev.suite(cases)
    empty.dev.outputs({case["id"]: "Oslo" for case in cases})
    empty.dev.gate("update", code=0)
    empty.land()
    output = "\n::add-mask::x\r::error::y ##[error]z </details> @team ```"
    empty.dev.outputs({case["id"]: f"{case['id']}{output * 50}" for case in cases})
    job = empty.check(number := empty.open(), code=1)
    assert len(empty.comment(number).encode()) <= 60_000
    assert "gate accept" in empty.comment(number)
    assert job.outputs["verdict"] == "regression"
    assert [line.split()[0] for line in job.commands] == ["::error"] * 10
    assert "##[" not in job.log
    assert "::0%250A, " in job.commands[0]
    assert "391 more cases" in job.commands[-1]
