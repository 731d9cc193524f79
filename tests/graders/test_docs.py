"""Runs each example of docs/graders.md: a YAML block, and the table of outputs below it."""

import json
import re
from pathlib import Path

import yaml

from gate.graders import GRADERS

PAGE = (Path(__file__).parents[2] / "docs/graders.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(
    r"```yaml\n(.*?)```\n\n\| (Output|Replayed row) [^\n]*\n(.*?)\n\n", PAGE, re.S
)


def test_every_code_grader_has_an_example():
    assert len(EXAMPLES) == PAGE.count("```yaml")
    shown = {
        grader["type"] for case, _, _ in EXAMPLES for grader in yaml.safe_load(case)["graders"]
    }
    assert set(GRADERS.places) - shown == {"llm_judge", "human", "semantic_similarity"}


def test_the_tables_hold(ws):
    for name, code in re.findall(r"```(?:python|sh)\n# (\S+)\n(.*?)```", PAGE, re.S):
        ws.write(name, code)
    cases, outputs, claims = [], [], {}
    for case, kind, table in EXAMPLES:
        for row in table.splitlines()[1:]:
            output, result, reason = re.fullmatch(r"\| `(.*)` \| (\w+) \| `(.*)` \|", row).groups()
            name = f"row-{len(cases)}"
            cases.append(f"id: {name}\ninput: q\n{case}")
            outputs.append(
                {"id": name} | ({"output": output} if kind == "Output" else json.loads(output))
            )
            claims[name] = result, reason
    ws.write("cases.yml", "---\n".join(cases))
    ws.write("outputs.jsonl", outputs)
    ws.write("gate.yml", "cases: cases.yml\ntarget: {type: replay, file: outputs.jsonl}")
    found = ws.update(code=2).cases
    for name, (result, reason) in claims.items():
        case = found[name]
        if result == "error":
            assert case["change"] == "error" and reason in case["reason"]
        else:
            assert case["passes"] == (result == "pass"), reason
            assert reason in [grade["reason"] for grade in case["outputs"][0]["grades"]]
