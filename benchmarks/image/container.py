"""The built image, started by buildah as GitHub's runner would start it. Needs root."""

import argparse
import json
import shlex
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.workspace import Workspace

ROOT = Path(__file__).resolve().parents[2]
CONFIG = "examples/support/gate.yml"
RUNNER_USER = 1001


def parser(doc):
    found = argparse.ArgumentParser(description=doc)
    found.add_argument("--buildah", default="buildah", type=shlex.split, help="with its options")
    found.add_argument("--image", default="gate")
    return found


@dataclass
class Container:
    buildah: list[str]
    name: str
    folder: Path
    """Scratch, seen at the same path inside."""
    settings: dict

    def command(self, workspace, env, *argv):
        options = [f"--volume={self.folder}:{self.folder}", "--workingdir=/github/workspace"]
        options.append(f"--volume={workspace}:/github/workspace")
        options += [f"--env={name}={value}" for name, value in env.items()]
        return [*self.buildah, "run", *options, self.name, "--", *map(str, argv)]

    def run(self, job, *, code):
        """Run a job of tests/github/forge.py, in a checkout that belongs to another user."""
        job.ws = Checkout(job.ws.root, self)
        subprocess.run(["chown", "-R", str(RUNNER_USER), job.ws.root], check=True)
        job.run(code=code, config=CONFIG)
        strays = [path for path in job.ws.root.rglob("*") if path.lstat().st_uid != RUNNER_USER]
        assert not strays, f"the runner could not delete {strays}"
        return job


class Checkout(Workspace):
    """A workspace whose `gate` is the image's entry point, with action.yml's default inputs."""

    def __init__(self, root, container):
        super().__init__(root)
        self.container = container

    def start(self, *args, env=None):
        inputs = yaml.safe_load((ROOT / "action.yml").read_text())["inputs"]
        defaults = {f"INPUT_{name.upper()}": v.get("default", "") for name, v in inputs.items()}
        mounted = {"GITHUB_WORKSPACE": "/github/workspace", "HOME": "/github/home"}
        argv = [*self.container.settings["Entrypoint"], *args]
        return subprocess.Popen(
            self.container.command(self.root, defaults | (env or {}) | mounted, *argv),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )


@contextmanager
def container_of(options):
    def buildah(*words):
        return subprocess.check_output([*options.buildah, *words], text=True).strip()

    settings = json.loads(buildah("inspect", "--type=image", options.image))["OCIv1"]["config"]
    name = buildah("from", "--pull-never", options.image)
    try:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder).chmod(0o755)
            yield Container(options.buildah, name, Path(folder), settings)
    finally:
        buildah("rm", name)


def add_example(dev):
    """examples/support, and a module that breaks any Python which imports from the workspace."""
    for part in ("examples/support", "baselines"):
        shutil.copytree(ROOT / part, dev.root / part, ignore=shutil.ignore_patterns(".gate"))
    dev.write("json.py", "raise SystemExit('imported from the workspace')\n")


def use_prompt(dev, name):
    """Edit the example as a pull request would: "full" is its own prompt, "short" breaks it."""
    for file in ("prompts/{}.md", "outputs/{}.jsonl"):
        text = (ROOT / "examples/support" / file.format(name)).read_text(encoding="utf-8")
        dev.write(f"examples/support/{file.format('full')}", text)


def passed(step):
    print(f"ok: {step}", flush=True)
