"""Times whole processes, and writes the suites that they run."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

GATE = str(Path(sys.executable).with_name("gate"))


class Timing(NamedTuple):
    seconds: float
    cpu: float
    mebibytes: float


# A child's peak memory starts at its parent's, so a small process does the starting.
_STOPWATCH = """
import os, sys, time
started = time.perf_counter()
to_the_log = [(os.POSIX_SPAWN_DUP2, 2, 1)]
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=to_the_log)
_, status, used = os.wait4(child, 0)
print(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def timed(command, folder, env=None, codes=(0,)):
    with tempfile.TemporaryFile("w+") as log:
        done = subprocess.run(
            [sys.executable, "-S", "-c", _STOPWATCH, *map(str, command)],
            cwd=folder,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
        )
        if done.returncode not in codes:
            log.seek(0)
            raise SystemExit(f"{command} exited {done.returncode}:\n{log.read()[-2000:]}")
    return Timing(*map(float, done.stdout.split()))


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
