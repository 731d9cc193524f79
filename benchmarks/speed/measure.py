"""Times whole processes, and writes the suites that they run."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

GATE = str(Path(sys.executable).with_name("gate"))


class Timing(NamedTuple):
    seconds: float
    cpu: float
    mebibytes: float


def timed(command, folder, env=None, codes=(0,)):
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        _, status, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in codes:
            log.seek(0)
            raise SystemExit(f"{command} exited {process.returncode}:\n{log.read()[-2000:]}")
    return Timing(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)


def write_rows(path, rows):
    with path.open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def write_suite(folder, count, url, **run):
    """Each case is one call and one `contains` check."""
    rows = (
        {"id": f"c{n}", "category": f"k{n % 6}", "input": f"word {n}.", "expected": f"word {n}."}
        for n in range(count)
    )
    write_rows(folder / "cases.jsonl", rows)
    config = {
        "cases": "cases.jsonl",
        "prompt": "Say {{ input }}",
        "target": {"type": "openai", "model": "m", "base_url": url},
        "graders": [{"type": "contains"}],
        "run": run,
    }
    (folder / "gate.yml").write_text(json.dumps(config))
