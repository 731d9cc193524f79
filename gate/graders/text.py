"""Graders that compare text."""

from typing import Any, Literal

from pydantic import Field

from gate.core.errors import GateError
from gate.core.exchange import Case
from gate.core.model import Texts
from gate.core.patterns import search
from gate.core.project import Project
from gate.core.scalars import resolved, scalar
from gate.core.text import as_text, one_line, plural
from gate.graders.base import Comparing, Grade, Grader, Trial
from gate.graders.equality import comparable, edits, same_json, shared_length
from gate.graders.extract import JsonNumber
from gate.graders.json_text import NotJson, json_values
from gate.graders.mistakes import CheckPattern, refuse_placeholders


def texts(wanted: Any) -> list[str]:
    return [as_text(item) for item in (wanted if isinstance(wanted, list) else [wanted])]


def _difference(trial: Trial, wanted: Any, got: Any) -> str:
    """Long values are shown from where they part; clipped as usual, they might look the same."""
    sides = [trial.project.secrets.redact(as_text(side)) for side in (wanted, got)]
    if max(map(len, sides)) > 80 and (shared := shared_length(sides[0], sides[1])) > 40:
        wanted, got = (f"…{side[shared - 20 :]}" for side in sides)
    return f"expected {trial.quote(wanted)}, got {trial.quote(got)}"


def _is_that_number(wanted: Any, text: str) -> bool:
    return isinstance(text, JsonNumber) and same_json(
        *(resolved(scalar(as_text(side))) for side in (wanted, text))
    )


class ExactMatch(Comparing):
    type: Literal["exact_match"]
    ignore_case: bool = False
    trim: bool = True
    max_edits: int = Field(default=0, ge=0, le=1000)
    """Characters that may be inserted, removed or replaced."""

    def prepare(self, case: Case, project: Project) -> None:
        super().prepare(case, project)
        if self.max_edits and isinstance(self.wanted(case), dict | list):
            raise GateError('"max_edits" compares text, not a list or an object; remove it')

    async def check(self, trial: Trial) -> Grade:
        wanted, got = self.wanted(trial.case), trial.text
        if isinstance(wanted, dict | list):
            try:
                (got,) = json_values(got)
            except NotJson as error:
                return Grade(False, f"expected {trial.quote(wanted)}, but not JSON: {error}")
        elif self.trim:
            wanted, got = as_text(wanted).strip(), got.strip()
        else:
            wanted = as_text(wanted)
        if same_json(wanted, got, ignore_case=self.ignore_case) or _is_that_number(
            wanted, trial.text
        ):
            return Grade(True, f"equals {trial.quote(wanted)}")
        if self.max_edits:
            sides = comparable(wanted, self.ignore_case), comparable(got, self.ignore_case)
            if count := edits(*sides, self.max_edits):
                return Grade(True, f"{plural(count, 'edit')} from {trial.quote(wanted)}")
        return Grade(False, _difference(trial, wanted, got))


class Contains(Comparing):
    type: Literal["contains"]
    value: Texts | None = None
    ignore_case: bool = False
    match: Literal["all", "any"] | None = None
    """Unless it is set, a list needs all of its texts, and a negated list allows none of them."""

    def prepare(self, case: Case, project: Project) -> None:
        super().prepare(case, project)
        needles = texts(self.wanted(case))
        if not needles or not all(
            needle if self.negate else needle.strip(" ") for needle in needles
        ):
            raise GateError('"value" is empty, and every output contains that; give it some text')

    async def check(self, trial: Trial) -> Grade:
        text, needles = comparable(trial.text, self.ignore_case), texts(self.wanted(trial.case))
        found = [needle for needle in needles if comparable(needle, self.ignore_case) in text]
        one_is_enough = self.match == "any" if self.match else self.negate
        if found and (one_is_enough or len(found) == len(needles)):
            return Grade(True, "found " + ", ".join(map(trial.quote, found)))
        missing = [needle for needle in needles if needle not in found]
        return Grade(False, "missing " + ", ".join(map(trial.quote, missing)))


class Regex(Grader):
    type: Literal["regex"]
    pattern: CheckPattern
    ignore_case: bool = False

    def prepare(self, case: Case, project: Project) -> None:
        if self.negate:
            refuse_placeholders(self.pattern, case)

    async def check(self, trial: Trial) -> Grade:
        text = comparable(trial.text)
        if match := search(comparable(self.pattern), text, self.ignore_case):
            return Grade(True, f"found {trial.quote(match[0])}")
        return Grade(False, f"no match for {one_line(self.pattern)}")
