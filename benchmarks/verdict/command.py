"""The real `gate` command, run in a folder."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

GATE = Path(sys.executable).with_name("gate")


def write_suite(folder: Path, config: dict[str, Any], cases: list[dict[str, Any]]) -> None:
    (folder / "gate.yml").write_text(json.dumps({"cases": "cases.json", **config}))
    (folder / "cases.json").write_text(json.dumps(cases))


def update(folder: Path) -> None:
    done = subprocess.run([GATE, "update"], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)


def check(folder: Path) -> dict[str, Any]:
    """The JSON report of a run that reached a verdict."""
    command = [GATE, "run", "--json", "report.json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(done.stdout + done.stderr)
    report = json.loads((folder / "report.json").read_text(encoding="utf-8"))
    assert report["verdict"] == ("pass", "regression")[done.returncode]
    return report


def named(report: dict[str, Any], change: str) -> set[str]:
    return {case["id"] for case in report["cases"] if case["change"] == change}
