"""GitHub's own description of its API, and its example payloads, where they are installed:

    npm install --ignore-scripts --no-save @octokit/openapi @octokit/webhooks-examples

GATE_NODE_MODULES names a node_modules folder other than the repository's.
"""

import copy
import json
import os
import re
from functools import cache
from pathlib import Path

import jsonschema

_MODULES = Path(os.environ.get("GATE_NODE_MODULES") or Path(__file__).parents[2] / "node_modules")
_DESCRIPTION = _MODULES / "@octokit/openapi/generated/api.github.com.json"
_PAYLOADS = _MODULES / "@octokit/webhooks-examples/api.github.com/index.json"
INSTALLED = _DESCRIPTION.is_file() and _PAYLOADS.is_file()


def _nullable(schema):
    return {"anyOf": [schema, {"type": "null"}]} if schema.get("nullable") is True else schema


@cache
def _description():
    return json.loads(_DESCRIPTION.read_bytes(), object_hook=_nullable)


@cache
def payloads():
    return {event["name"]: event["examples"] for event in json.loads(_PAYLOADS.read_bytes())}


def _merged(base, changes):
    if not isinstance(base, dict) or not isinstance(changes, dict):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}


def payload(event, fields):
    """GitHub's example of the event, with our fields in it."""
    examples = payloads().get(event) if INSTALLED else None
    return _merged(copy.deepcopy(examples[0]), fields) if examples else fields


def example(name, fields):
    if not INSTALLED:
        return fields
    return _merged(_description()["components"]["examples"][name]["value"], fields)


def _resolved(node):
    if "$ref" not in node:
        return node
    _, _, kind, name = node["$ref"].split("/")
    return _description()["components"][kind][name]


def _validate(data, part):
    schema = _resolved(part)["content"]["application/json"]["schema"]
    whole = {"allOf": [schema], "components": _description()["components"]}
    jsonschema.Draft4Validator(whole).validate(data)


@cache
def _operation(method, path):
    for template, operations in _description()["paths"].items():
        pattern = re.sub(r"\{\w*(number|id)\}", r"\\d+", template)
        if method in operations and re.fullmatch(re.sub(r"\{[\w-]+\}", "[^/]+", pattern), path):
            return operations[method]
    raise AssertionError(f"GitHub has no {method} {path}")


def validate(method, path, query, body, status, reply):
    operation = _operation(method.lower(), path)
    known = {_resolved(parameter)["name"] for parameter in operation.get("parameters", [])}
    assert set(query) <= known, f"{method} {path} takes no {set(query) - known}"
    if body is not None:
        _validate(body, operation["requestBody"])
    # The description leaves out errors that any operation can give.
    if status < 400 or str(status) in operation["responses"]:
        _validate(reply, operation["responses"][str(status)])
