import pytest

from tests.github.forge import CASES, GOOD


def test_two_pull_requests_that_accept_do_not_conflict(forge):
    numbers = []
    for _ in range(2):
        forge.answer(oslo="Bergen")
        forge.dev.gate("accept", "oslo", "--reason", "Moved", code=0)
        numbers.append(forge.open())
    for number in numbers:
        forge.merge(number)
    assert len(list(forge.dev.root.glob("baselines/main.accepted/oslo-*.yml"))) == 2


def test_an_update_spends_an_acceptance_and_a_new_one_counts(ws, recorded):
    for name, text in recorded.items():
        ws.write(name, text)
    ws.outputs(GOOD | {"oslo": "Bergen", "lima": "Cusco"})
    ws.gate("accept", "--category", "capitals", "--reason", "yes: 1.10", code=0)
    assert ws.run(code=0).cases["lima"]["accepted_reason"] == "yes: 1.10"
    ws.outputs(GOOD)
    ws.gate("update", code=0)
    ws.outputs(GOOD | {"oslo": "Bergen"})
    ws.gate("run", code=1)
    ws.gate("accept", "oslo", "--reason", "Again", code=0)
    ws.gate("run", code=0)
    ws.write("baselines/main.accepted/typed.yml", "case: sum\nreason: Typed by hand\n")
    assert 'typed.yml:1: case: unknown key; did you mean "cases"?' in ws.gate("run", code=2).text


def test_what_cannot_be_accepted_is_refused_whole(ws):
    ws.suite([*CASES[:3], CASES[3] | {"holdout": True}])
    ws.outputs(GOOD)
    text = ws.gate(
        "accept", "lima", "olso", "hard", "--category", "math", "--reason", "...", code=2
    ).text
    for words in ('mean "oslo"', 'mean "maths"', "a holdout case", "--reason should say why"):
        assert words in text
    assert "name the cases" in ws.gate("accept", "--reason", "Why", code=2).text
    assert not (ws.root / "baselines").exists()


@pytest.mark.parametrize("name", ["../../1.10", "-é ü", "007"])
def test_any_id_can_be_accepted(ws, name):
    ws.suite([{"id": name, "input": "?", "expected": "a"}])
    ws.outputs({name: "a"})
    ws.gate("update", code=0)
    ws.outputs({name: "b"})
    ws.gate("accept", "--reason", "Why", "--", name, code=0)
    assert ws.run(code=0).cases[name]["accepted"]


def test_a_base_ref_is_read_from_git(forge):
    forge.answer(oslo="Bergen")
    forge.dev.gate("update", code=0)
    result = forge.dev.run("--base-ref", "HEAD", "--markdown", "comment.md", code=1)
    assert result.ids("regressed") == ["oslo"]
    assert "gate run --base-ref HEAD --case oslo" in forge.dev.read("comment.md")
    assert forge.dev.run("--base-ref", "HEAD^", code=0).report["context"]["first"]
    assert "no such commit" in forge.dev.gate("run", "--base-ref=--nope", code=2).text
