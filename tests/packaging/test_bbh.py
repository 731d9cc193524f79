"""BIG-Bench Hard: chain of thought lifts the average by 22 points, and still breaks 573 cases."""

import json
import re

import pytest

from tests.workspace import Workspace

ANSWER = r"(?s)^(?:.*So the answer is )?(.*?)\.?\s*$"


@pytest.fixture(scope="module")
def bbh(shared_data):
    return shared_data / "bbh"


@pytest.fixture(scope="module")
def run(bbh, tmp_path_factory):
    ws = Workspace(tmp_path_factory.mktemp("bbh"))
    for name in ("direct", "cot"):
        config = {
            "cases": str(bbh / "cases.jsonl"),
            "target": {"type": "replay", "file": str(bbh / f"outputs-{name}.jsonl")},
            "graders": [{"type": "exact_match", "extract": {"regex": ANSWER}}],
        }
        ws.write(f"{name}.yml", config)
    ws.update("-c", "direct.yml")
    return ws.run("-c", "cot.yml", "--markdown", "comment.md", code=1), ws.read("comment.md")


def test_all_54_published_accuracies_match(run, bbh):
    published = json.loads((bbh / "published.json").read_bytes())
    wanted = {(task, way): rate for task in published for way, rate in published[task].items()}
    measured = {
        (category["name"], way): 100 * category[side]
        for category in run[0].report["categories"]
        for way, side in (("direct", "before"), ("cot", "after"))
    }
    assert len(measured) == 54
    assert measured == pytest.approx(wanted, abs=1e-9)


def test_it_names_exactly_the_cases_and_categories_that_changed(run, bbh):
    result, reference = run[0], json.loads((bbh / "reference-diff.json").read_bytes())
    overall = result.report["overall"]
    assert (round(overall["before"], 3), round(overall["after"], 3)) == (0.523, 0.740)
    for change, count in (("regressed", 573), ("improved", 1981)):
        assert result.ids(change) == sorted(reference[change])
        assert len(result.ids(change)) == count
    changes = {name: c["after"] - c["before"] for name, c in reference["categories"].items()}
    fallen = [category["name"] for category in result.report["categories"] if category["regressed"]]
    assert fallen == sorted((name for name in changes if changes[name] < 0), key=changes.get)
    assert (len(fallen), fallen[0]) == (6, "word_sorting")


def test_the_comment_fits_and_counts_what_it_left_out(run):
    result, comment = run
    assert len(comment.encode()) <= 60_000
    assert "`word_sorting`" in comment.splitlines()[0]
    omitted = re.search(r"(\d+) more cases are left out", comment)
    shown = set(re.findall(r"`(\w+-\d{3})`", comment[: omitted.start()]))
    assert shown <= set(result.ids("regressed"))
    assert len(shown) + int(omitted[1]) == 573


def test_the_terminal_shows_it_on_one_screen(run):
    assert "word_sorting" in run[0].stdout
    assert len(run[0].stdout.splitlines()) <= 50
