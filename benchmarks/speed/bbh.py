"""BIG-Bench Hard, answer-only against chain of thought. The argument is the data's folder."""

import json
import sys
import tempfile
from pathlib import Path
from statistics import median

from measure import GATE, timed

ANSWER = r"(?s)^(?:.*So the answer is )?(.*?)\.?\s*$"


def main(data, folder):
    for name in ("direct", "cot"):
        config = {
            "cases": str(data / "cases.jsonl"),
            "target": {"type": "replay", "file": str(data / f"outputs-{name}.jsonl")},
            "graders": [{"type": "exact_match", "extract": {"regex": ANSWER}}],
        }
        (folder / f"{name}.yml").write_text(json.dumps(config))
    timed([GATE, "update", "-c", "direct.yml"], folder)
    for flags in ([], ["--json", "r.json", "--markdown", "r.md"], ["--html", "r.html"]):
        runs = [timed([GATE, "run", "-c", "cot.yml", *flags], folder, codes=(1,)) for _ in range(5)]
        seconds, _, memory = map(median, zip(*runs, strict=True))
        print(f"gate run {' '.join(flags)}: {seconds:.2f} s, {memory:.0f} MiB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(scratch))
