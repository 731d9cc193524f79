"""examples/support does what its README and scripts/demo say."""

import re
import shutil
import subprocess

import pytest

from tests.workspace import GATE, clean_env

UNCHANGED, CANDIDATE = "examples/support/gate.yml", "examples/support/candidate.yml"


def test_the_unchanged_config_passes(example):
    assert len(example.run("-c", UNCHANGED, code=0).ids("unchanged")) == 180


def test_the_committed_baseline_is_current(example):
    committed = example.read("baselines/support.json")
    (example.root / "baselines/support.json").unlink()
    example.update("-c", UNCHANGED)
    assert example.read("baselines/support.json") == committed, f"run `gate update -c {UNCHANGED}`"


def test_the_shorter_prompt_is_blocked_as_the_readme_tells(example):
    result = example.run("-c", CANDIDATE, code=1)
    overall, categories = result.report["overall"], result.report["categories"]
    assert (round(overall["before"], 2), round(overall["after"], 2)) == (0.91, 0.90)
    assert [c["name"] for c in categories if c["regressed"]] == ["refusals", "long_context"]
    assert (len(result.ids("regressed")), len(result.ids("improved"))) == (8, 6)
    table = re.findall(r"^\| `.*", example.read("examples/support/README.md"), re.MULTILINE)
    assert table == [
        f"| `{row['name']}` | {row['cases']} | {row['before']:.0%} | {row['after']:.0%} |"
        for row in [*categories, overall]
    ]


@pytest.mark.parametrize(("gate_exit", "demo_exit"), [(1, 0), (0, 1), (2, 1)])
def test_the_demo_succeeds_only_if_the_gate_blocks(example, root, gate_exit, demo_exit):
    demo = example.root / "scripts/demo"
    for path in (demo, example.root / ".venv/bin/gate"):
        path.parent.mkdir(parents=True)
    shutil.copy(root / "scripts/demo", demo)
    (example.root / ".venv/bin/gate").symlink_to(GATE)
    if gate_exit != 1:
        example.write(CANDIDATE, example.read(UNCHANGED) if gate_exit == 0 else "cases: nowhere")
    done = subprocess.run(demo, capture_output=True, text=True, env=clean_env(), check=False)
    assert done.returncode == demo_exit
    assert f"The gate exited {gate_exit}" in done.stdout + done.stderr
