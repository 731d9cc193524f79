"""A folder with a suite in it, and the real `gate` command to run there."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import yaml

GATE = str(Path(sys.executable).with_name("gate"))
_FOREIGN = (
    "GITHUB_",
    "INPUT_",
    "RUNNER_",
    "OPENAI_",
    "ANTHROPIC_",
    "GATE_",
    "FORCE_COLOR",
    "COLUMNS",
)


def clean_env(**extra):
    kept = {k: v for k, v in os.environ.items() if not k.startswith(_FOREIGN) and k != "CI"}
    return kept | extra


@dataclass
class Result:
    code: int
    stdout: str
    stderr: str
    report: dict | None = None

    @property
    def text(self):
        return self.stdout + self.stderr

    @property
    def cases(self):
        return {case["id"]: case for case in self.report["cases"]}

    def ids(self, change):
        return sorted(case["id"] for case in self.report["cases"] if case["change"] == change)


class Workspace:
    def __init__(self, root):
        self.root = Path(root)

    def write(self, name, content):
        """Text or bytes as they are; other data as JSONL, JSON or YAML, by the file's suffix."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            if path.suffix == ".jsonl":
                content = "".join(json.dumps(row) + "\n" for row in content)
            elif path.suffix == ".json":
                content = json.dumps(content)
            else:
                content = yaml.safe_dump(content, sort_keys=False)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def suite(self, cases, target=None, **config):
        """Write cases.jsonl and gate.yml. The default target replays outputs.jsonl."""
        self.write("cases.jsonl", cases)
        target = target or {"type": "replay", "file": "outputs.jsonl"}
        self.write("gate.yml", {"cases": "cases.jsonl", "target": target, **config})

    def outputs(self, outputs):
        self.write("outputs.jsonl", [{"id": name, "output": o} for name, o in outputs.items()])

    def start(self, *args, env=None):
        return subprocess.Popen(
            [GATE, *map(str, args)],
            cwd=self.root,
            env=clean_env(**(env or {})),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def gate(self, *args, env=None, stdin=None, code=None):
        """Run the command. No run may end in a traceback; `code` is the exit code it must have."""
        with self.start(*args, env=env) as process:
            try:
                stdout, stderr = process.communicate(stdin, timeout=300)
            finally:
                process.kill()
        result = Result(process.returncode, stdout, stderr)
        assert "Traceback (most recent" not in result.text, result.text
        assert "gate crashed" not in result.text, result.text
        assert code is None or result.code == code, result.text
        return result

    def reported(self, *args, **keys):
        """As `gate`, with the JSON report read back."""
        path = self.root / ".gate" / "test-report.json"
        path.unlink(missing_ok=True)
        result = self.gate(*args, "--json", path, **keys)
        result.report = json.loads(path.read_bytes())
        return result

    def run(self, *args, **keys):
        return self.reported("run", *args, **keys)

    def update(self, *args, code=0, **keys):
        return self.reported("update", *args, code=code, **keys)
