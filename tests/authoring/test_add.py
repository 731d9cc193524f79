import json
import os
import pty
import subprocess

import pytest
import yaml

from gate.suite.load import load_suite
from tests.targets.playing import NASTY
from tests.workspace import GATE, clean_env

ECHO = {"type": "command", "run": "cat"}


@pytest.fixture
def ws(ws):
    ws.write("gate.yml", {"cases": "cases/", "target": ECHO})
    return ws


def cases(ws):
    return {golden.case.id: golden.case for golden in load_suite(ws.root / "gate.yml").goldens}


def test_flags_make_one_reviewable_file(ws):
    flags = ["--category", "Small Talk", "--tag", "a", "--critical", "--var", "city=010"]
    said = ws.gate("add", "--input", "What's 1.10?", "--expected", "1.10", *flags, code=0).stdout
    assert "cases/small-talk/whats-1-10.yaml" in said
    assert ws.read("cases/small-talk/whats-1-10.yaml") == (
        "id: whats-1-10\ncategory: Small Talk\ntags:\n  - a\ncritical: true\n"
        "input: What's 1.10?\ncity: '010'\nexpected: '1.10'\n"
    )


@pytest.mark.parametrize("text", [NASTY, '{"order": 12}', "no"])
def test_stdin_is_the_input_as_it_came(ws, text):
    ws.gate("add", "--id", "../a", "--not-contains", "Sorry", stdin=text + "\n", code=0)
    assert cases(ws)["../a"].input == text


def test_a_terminal_is_asked(ws):
    ours, theirs = pty.openpty()
    os.write(ours, b"Capital of Peru?\nLima\ngeography\n")
    subprocess.run(
        [GATE, "add"], cwd=ws.root, stdin=theirs, env=clean_env(), check=True, timeout=60
    )
    os.close(ours)
    os.close(theirs)
    written = yaml.safe_load(ws.read("cases/geography/capital-of-peru.yaml"))
    assert written["graders"] == [{"type": "contains", "value": "Lima"}]


def test_logged_conversations_become_cases_once(ws):
    def said(role, content, **more):
        return {"role": role, "content": content, **more}

    call = {"id": "1", "function": {"name": "weather", "arguments": '{"city": "Oslo"}'}}
    chat = [said("user", "Hi"), said("assistant", "Hello"), said("user", "My order?")]
    reply = {"choices": [{"message": said("assistant", "Two")}]}
    logs = [
        {"messages": [said("system", "Old prompt"), *chat, said("assistant", "Sent")], "ms": 9},
        {"id": "r1", "request": {"messages": [said("user", "One?")]}, "response": reply},
        [said("user", "Weather?"), said("assistant", None, tool_calls=[call])],
        {"input": "Plain", "output": "pair"},
        {"input": "Plain", "output": "again"},
    ]
    ws.write("log.jsonl", logs)
    assert "left out 1 input" in ws.gate("add", "--from", "log.jsonl", "--tag", "log", code=0).text
    made = cases(ws)
    assert {name: (case.input, case.expected, case.tags) for name, case in made.items()} == {
        "my-order": (chat, "Sent", ["log"]),
        "r1": ("One?", "Two", ["log"]),
        "weather": ("Weather?", None, ["log"]),
        "plain": ("Plain", "pair", ["log"]),
    }
    (grader,) = yaml.safe_load(ws.read("cases/weather.yaml"))["graders"]
    assert grader["value"] == [{"name": "weather", "arguments": {"city": "Oslo"}}]
    assert "left out 5 inputs" in ws.gate("add", stdin=ws.read("log.jsonl"), code=0).text
    assert cases(ws) == made


def test_a_log_may_be_bare_lists_of_messages(ws):
    ws.write("log.jsonl", [[{"role": "user", "content": text}] for text in ("a", "b")])
    ws.gate("add", "--from", "log.jsonl", "--not-contains", "Sorry", code=0)
    assert list(cases(ws)) == ["a", "b"]


def test_a_bad_log_names_every_line_and_adds_nothing(ws):
    good = json.dumps({"input": "q", "expected": "a"})
    ws.write("log.jsonl", f'{good}\n{{"text": "?"}}\n{{cut\n{{"input": "no check"}}')
    errors = ws.gate("add", "--from", "log.jsonl", code=2).stderr
    assert all(f"log.jsonl:{line}:" in errors for line in (2, 3, 4))
    assert not (ws.root / "cases").exists()


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["new"], "nothing would check the answer"),
        (["new", "--contains", ""], "empty"),
        (["new", "--rubric", "Kind."], 'needs "judge"'),
        (["new", "--expected", "b", "--id", "old"], 'duplicate id "old"'),
        (["q", "--expected", "b"], '"old" at cases/old.yaml:1 has the same input'),
        (["--expected", "b"], "no input"),
        (["Zo\udceb", "--expected", "b"], "not UTF-8"),
    ],
)
def test_a_case_that_would_break_the_suite_is_refused(ws, args, words):
    ws.write("cases/old.yaml", {"input": "q", "expected": "a"})
    assert words in ws.gate("add", *args, code=2).stderr
    assert [path.name for path in (ws.root / "cases").iterdir()] == ["old.yaml"]


@pytest.mark.parametrize(
    ("pattern", "file", "content"),
    [
        ("all.jsonl", "all.jsonl", '{"id": "new", "input": "q", "expected": "a"}'),
        ("all.yaml", "all.yaml", "# mine\r\n- {id: new, input: q, expected: a}\r\n"),
        ("cases/*.json", "cases/new.json", '{"input": "q", "expected": "a"}'),
        ("cases/**/*.yml", "cases/deep/new.yml", "{input: q, expected: a}"),
    ],
)
def test_the_case_goes_where_the_suite_finds_it_and_nothing_is_lost(ws, pattern, file, content):
    ws.write("gate.yml", {"cases": pattern, "target": ECHO})
    ws.write(file, content)
    ws.gate("add", "New", "--expected", "b", "--category", "c", code=0)
    assert sorted(case.input for case in cases(ws).values()) == ["New", "q"]
    assert (ws.root / file).read_bytes().startswith(content.encode())


def test_a_spreadsheet_is_left_alone_and_no_variable_need_be_set(ws):
    ws.write("all.csv", "input,expected\nq,a")
    ws.write("gate.yml", {"cases": "all.csv", "target": {"type": "http", "url": "${NOT_SET}"}})
    assert "cases: [all.csv, cases/]" in ws.gate("add", "r", "--expected", "b", code=2).stderr
    ws.write("gate.yml", ws.read("gate.yml").replace("all.csv", "[all.csv, cases/]"))
    ws.gate("add", "r", "--expected", "b", code=0)
