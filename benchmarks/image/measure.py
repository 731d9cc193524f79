"""The built image's size over its base, and how long the gate takes inside it."""

import json
import subprocess

from benchmarks.image.container import CONFIG, add_example, container_of, parser
from tests.workspace import Workspace

# Timed from inside, since starting a container is the engine's cost and differs between engines.
TIMER = """
import resource, statistics, subprocess, sys, time
def once():
    cpu = lambda: sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    start = time.perf_counter(), cpu()
    subprocess.run(sys.argv[1:], check=True, capture_output=True)
    return time.perf_counter() - start[0], cpu() - start[1]
walls, cpus = zip(*(once() for _ in range(11)))
wall, cpu = statistics.median(walls), statistics.median(cpus)
print(f"{wall:.2f} s, {cpu:.2f} s of CPU; the first of 11 took {cpus[0]:.2f} s of CPU")
"""


def megabytes(options, image):
    described = subprocess.check_output([*options.buildah, "inspect", "--type=image", image])
    layers = json.loads(json.loads(described)["Manifest"])["layers"]
    return sum(layer["size"] for layer in layers) / 1e6


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--base", default="python:3.13-slim")
    options = arguments.parse_args()
    size, base = megabytes(options, options.image), megabytes(options, options.base)
    print(f"{size:.0f} MB of layers: {size - base:.0f} MB on a base of {base:.0f} MB")
    with container_of(options) as container:
        add_example(ws := Workspace(container.folder / "repo"))

        def inside(*argv):
            return subprocess.check_output(container.command(ws.root, {}, *argv), text=True).strip()

        print(inside("du", "-s", "--block-size=MB", "/opt/gate"))
        for words in (["action", "--help"], ["run", "-c", CONFIG]):
            timed = inside("python", "-I", "-c", TIMER, *container.settings["Entrypoint"], *words)
            print(f"gate {' '.join(words)}: {timed}")


if __name__ == "__main__":
    main()
