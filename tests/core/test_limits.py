"""Input past a stated limit is refused by name, under a cap on memory and CPU time."""

import resource
import subprocess

import pytest

from tests.workspace import GATE, clean_env

CASE = {"id": "a", "input": "x", "expected": "x"}


def refusal_of(ws):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    done = subprocess.run(
        [GATE, "update"],
        cwd=ws.root,
        env=clean_env(),
        capture_output=True,
        text=True,
        preexec_fn=cap,
    )
    assert done.returncode == 2, done.stderr
    assert "crashed" not in done.stderr
    return done.stdout + done.stderr


def aliases(levels):
    lines = ["- {input: &a0 [x, x]}"]
    lines += [f"- {{input: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]}}" for n in range(1, levels)]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("deep.json", "[" * 100_000 + "]" * 100_000, "nested more than 100"),
        ("deep.jsonl", '{"input": ' + "[" * 150 + "]" * 150 + "}", "nested more than 100"),
        ("deep.yaml", "input: " + "[" * 5_000 + "]" * 5_000, "nest"),
        ("laughs.yaml", aliases(30), "aliases expand past the limit"),
    ],
    ids=lambda value: value[:12],
)
def test_nesting_and_aliases(ws, name, text, said):
    ws.outputs({"a": "x"})
    ws.write(name, text)
    ws.write("gate.yml", {"cases": name, "target": {"type": "replay", "file": "outputs.jsonl"}})
    refusal = refusal_of(ws)
    assert f"{name}:" in refusal
    assert said in refusal


def test_file_size(ws):
    ws.suite([CASE])
    ws.outputs({"a": "x"})
    with (ws.root / "cases.jsonl").open("wb") as file:
        file.truncate(2**30)
    assert "cases.jsonl: larger than 512 MiB" in refusal_of(ws)


def test_a_file_without_an_end(ws):
    ws.suite([CASE], prompt=[{"file": "/dev/zero"}])
    ws.outputs({"a": "x"})
    assert "zero: not a regular file" in refusal_of(ws)


def test_a_slow_pattern_ends_the_run_at_its_first_case(ws):
    cases = [CASE | {"id": str(n)} for n in range(100)]
    ws.suite(cases, graders=[{"type": "regex", "pattern": "^(a|aa)+\\1$"}])
    ws.outputs({case["id"]: "a" * 5000 + "b" for case in cases})
    refusal = refusal_of(ws)
    assert "cases.jsonl:1" in refusal
    assert "took over 2 s" in refusal
