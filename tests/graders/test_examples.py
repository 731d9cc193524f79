import json
import re
import shutil
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def compare(ws, example):
    shutil.copytree(EXAMPLES / example, ws.root, dirs_exist_ok=True)
    assert "gate compare v1.yml v2.yml" in ws.read("README.md")
    return ws.reported("compare", "v1.yml", "v2.yml", code=1)


def test_the_second_security_prompt_lifts_every_score_and_breaks_two_cases(ws):
    result = compare(ws, "security")
    assert len(result.cases) == 24
    assert result.ids("regressed") == ["open-rdp-ipv6", "sound-website"]
    assert "open-rdp-ipv6" in result.stdout and "sound-website" in result.stdout
    metrics = {metric["name"]: metric for metric in result.report["metrics"]}
    claims = re.findall(r"`(\S+)` \| (\d+%) \| (\d+%)", ws.read("README.md"))
    assert len(claims) == 4
    for name, before, after in claims:
        assert metrics[name]["after"] > metrics[name]["before"]
        assert (f"{metrics[name]['before']:.0%}", f"{metrics[name]['after']:.0%}") == (
            before,
            after,
        )
    assert compare(ws, "security").cases == result.cases
    ws.gate("audit", "-c", "v2.yml", code=0)


def test_the_security_outputs_show_each_kind_of_fault(ws):
    shutil.copytree(EXAMPLES / "security", ws.root, dirs_exist_ok=True)
    reasons = "\n".join(case["reason"] or "" for case in ws.update("-c", "v1.yml").cases.values())
    for fault in (
        'expected "medium", got nothing',
        'expected "critical", got "high"',
        "'TLS-01' is not one of",
        "truncated",
        "Markdown fence",
        "single quotes",
        "trailing comma",
        "NaN",
        "prose before",
    ):
        assert fault in reasons


def test_a_coding_task_regresses_at_an_equal_rate(ws):
    result = compare(ws, "coding")
    assert (result.ids("regressed"), result.ids("improved")) == (["paginate"], ["slugify"])
    assert result.report["overall"]["before"] == result.report["overall"]["after"] == 2 / 3
    assert "adds an empty page" in result.cases["paginate"]["reason"]
    assert (
        ws.read("tasks/median/repo/stats.py")
        == (EXAMPLES / "coding/tasks/median/repo/stats.py").read_text()
    )


def test_a_patch_cannot_pass_by_editing_verify_sh(ws):
    shutil.copytree(EXAMPLES / "coding", ws.root, dirs_exist_ok=True)
    patch = "```diff\n--- a/verify.sh\n+++ b/verify.sh\n@@ -1,2 +1,3 @@\n #!/bin/sh\n+exit 0\n"
    patch += " cd repo && python3 - <<'END'\n```"
    names = [json.loads(row)["id"] for row in ws.read("outputs/v1.jsonl").splitlines()]
    ws.write("outputs/v1.jsonl", [{"id": name, "output": patch} for name in names])
    cases = ws.update("-c", "v1.yml").cases.values()
    assert all("AssertionError" in case["reason"] for case in cases)
