"""Installs the last commit from a built wheel and from a git URL, and uses it outside the checkout.

python -m benchmarks.image.installed python3.11 python3.13
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.workspace import clean_env

ROOT = Path(__file__).resolve().parents[2]


def call(folder, *words, code=0):
    done = subprocess.run(words, cwd=folder, env=clean_env(), capture_output=True, text=True)
    assert done.returncode == code, f"{words}: exit {done.returncode}\n{done.stdout}{done.stderr}"
    return done.stdout.strip()


def use(gate, clone, folder):
    """Each command here reads a file of the package that is not Python, or runs a worker."""
    for part in ("examples/support", "baselines"):
        shutil.copytree(clone / part, folder / part)
    call(folder, gate, "run", "-c", "examples/support/gate.yml")
    reports = ["--html", "r.html", "--markdown", "r.md", "--junit", "r.xml", "--json", "r.json"]
    call(folder, gate, "run", "-c", "examples/support/candidate.yml", *reports, code=1)
    assert all("fake-receipt" in (folder / name).read_text() for name in reports[1::2])
    call(clone, gate, "history", "-c", "examples/support/gate.yml", "--html", folder / "h.html")
    assert "refusals" in (folder / "h.html").read_text()
    (new := folder / "new").mkdir()
    for command in ("init", "update", "run"):
        call(new, gate, command)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pythons", nargs="+", type=shutil.which)
    for python in parser.parse_args().pythons:
        for source in ("wheel", "git URL"):
            with tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                call(folder, "git", "clone", ROOT, "clone")
                call(folder, python, "-m", "venv", "venv")
                pip, package = folder / "venv/bin/pip", f"git+{ROOT.as_uri()}"
                if source == "wheel":
                    call(folder, pip, "wheel", "--no-deps", "./clone")
                    (package,) = folder.glob("*.whl")
                call(folder, pip, "install", package)
                use(folder / "venv/bin/gate", folder / "clone", folder / "project")
                print(f"ok: {call(folder, python, '--version')}, from a {source}", flush=True)


if __name__ == "__main__":
    main()
