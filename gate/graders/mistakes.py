"""Slips in a check that would leave it unable to fail, refused when the suite is loaded."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator

from gate.core.errors import GateError
from gate.core.exchange import Case
from gate.core.patterns import Pattern
from gate.core.templates import variables_of
from gate.core.text import as_text

_PLACEHOLDER = re.compile(r"\{\{\s*+(\w++)[^{}]*+\}\}")
# What YAML and JSON make of these escapes between double quotes.
_EATEN = {"\b": r"\b", "\x85{": r"\N", "\u2029{": r"\P"}


def _as_meant(pattern: str) -> str:
    for found, typed in _EATEN.items():
        if found in pattern:
            raise ValueError(
                f"between double quotes, {typed} became a control character; "
                f"use single quotes, or write \\{typed}"
            )
    return pattern


CheckPattern = Annotated[Pattern, AfterValidator(_as_meant)]


def refuse_placeholders(unwanted: Any, case: Case) -> None:
    """`unwanted` is what an output must not hold. Taken as it stands, `{{ code }}` never comes."""
    for match in _PLACEHOLDER.finditer(as_text(unwanted)):
        if (variables_of(case) | {"expected": case.expected}).get(match[1]) not in (None, ""):
            raise GateError(
                f"{match[0]} is not filled in here, so this check could never fail; write the "
                r"text itself, or look for the braces with a regex such as '\{\{'"
            )
