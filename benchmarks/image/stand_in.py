"""The built image, depth-1 checkouts, and the tests' stand-in for GitHub's API."""

from benchmarks.image.container import (
    CONFIG,
    add_example,
    container_of,
    parser,
    passed,
    use_prompt,
)
from tests.github.api_server import ApiServer
from tests.github.forge import Forge

BASELINE = "baselines/support.json"


def story(container, forge):
    def check(number, code):
        return container.run(forge.pull_request(number), code=code)

    add_example(forge.dev)
    forge.land("Add the suite")
    use_prompt(forge.dev, "short")
    job = check(number := forge.open(), 1)
    assert (job.outputs["worst-category"], job.outputs["regressed-cases"]) == ("refusals", "8")
    assert "Blocked" in job.summary
    assert "refusals/fake-receipt" in forge.comment(number)
    passed("a shortened prompt is blocked, with a comment, a summary and outputs")

    forge.resume(number)
    forge.dev.gate("update", "-c", CONFIG, code=0)
    assert len(check(forge.open(number), 1).regressed) == 8
    passed("it is still blocked after it rewrites its own baseline")

    forge.resume(number)
    forge.git("checkout", "HEAD^", "--", BASELINE)
    use_prompt(forge.dev, "full")
    outputs = "examples/support/outputs/full.jsonl"
    forge.dev.write(outputs, forge.dev.read(outputs).replace("We pay about", "I can't confirm"))
    assert check(forge.open(number), 0).result.ids("improved") == ["refusals/supplier-price"]
    assert "Passed" in forge.comment(number)
    assert len(forge.api.comments) == 1
    passed("once fixed it passes, and there was one comment throughout")

    forge.merge(number)
    merge = forge.tip()
    job = container.run(forge.push(), code=0)
    assert forge.at_origin("diff", "--name-only", merge, tip := forge.tip()) == BASELINE
    assert "refusals/supplier-price" in forge.passing(path=BASELINE)
    passed("the merge commits the baseline")

    for again in (job, forge.push()):
        container.run(again, code=0)
        assert forge.tip() == tip
    passed("running it again, or on the baseline's own commit, commits nothing")


if __name__ == "__main__":
    with container_of(parser(__doc__).parse_args()) as container, ApiServer() as api:
        story(container, Forge(container.folder, api))
