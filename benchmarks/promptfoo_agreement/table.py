"""table.yaml as a promptfoo config. A test's description ends in the result it should have."""

import json
from pathlib import Path

import yaml

SAY = "Say "


def _tests(rows):
    for number, row in enumerate(rows, 1):
        plain = row["assert"]
        forms = [(plain, {"pass": "pass", "fail": "fail"})]
        if plain["type"] != "assert-set":
            negated = plain | {"type": f"not-{plain['type']}"}
            forms.append((negated, {"pass": "fail", "fail": "pass"}))
        for assertion, results in forms:
            for listed, result in results.items():
                for index, output in enumerate(row.get(listed, []), 1):
                    name = f"{number} {assertion['type']} {index} {result}"
                    # Escaped, so that neither tool takes the output for a template.
                    said = json.dumps(output).replace("{", "\\u007b")
                    variables = {"name": name, "output": said, "city": "Oslo"}
                    yield {"description": name, "vars": variables, "assert": [assertion]}


def config():
    rows = yaml.safe_load(Path(__file__).with_name("table.yaml").read_text(encoding="utf-8"))
    prices = {"inputCost": 0.001, "outputCost": 0.002}
    return {
        "prompts": [SAY + "{{output}}\n{{name}}"],
        "providers": [{"id": "openai:chat:gpt-4o-mini", "config": prices}],
        "tests": list(_tests(rows)),
    }
