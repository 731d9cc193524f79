"""Graders that compare text."""

import unicodedata
from typing import Any, Literal

from gate.core.errors import GateError
from gate.core.exchange import Case
from gate.core.model import Texts
from gate.core.patterns import Pattern, search
from gate.core.project import Project
from gate.core.text import as_text
from gate.graders.base import Comparing, Grade, Grader, Trial


def comparable(text: str, ignore_case: bool = False) -> str:
    """Text that differs only in Unicode composition is equal."""
    return unicodedata.normalize("NFC", text.casefold() if ignore_case else text)


class ExactMatch(Comparing):
    type: Literal["exact_match"]
    ignore_case: bool = False
    trim: bool = True

    async def check(self, trial: Trial) -> Grade:
        wanted, got = as_text(self.wanted(trial.case)), trial.text
        if self.trim:
            wanted, got = wanted.strip(), got.strip()
        if comparable(wanted, self.ignore_case) == comparable(got, self.ignore_case):
            return Grade(True, f"equals {trial.quote(wanted)}")
        return Grade(False, f"expected {trial.quote(wanted)}, got {trial.quote(got)}")


class Contains(Comparing):
    type: Literal["contains"]
    value: Texts | None = None
    ignore_case: bool = False
    match: Literal["all", "any"] = "all"

    def _needles(self, case: Case) -> list[str]:
        wanted: Any = self.wanted(case)
        return [as_text(item) for item in (wanted if isinstance(wanted, list) else [wanted])]

    def prepare(self, case: Case, project: Project) -> None:
        super().prepare(case, project)
        needles = self._needles(case)
        if not needles or not all(needles):
            raise GateError('"value" is empty, and every output contains that; give it some text')

    async def check(self, trial: Trial) -> Grade:
        text, needles = comparable(trial.text, self.ignore_case), self._needles(trial.case)
        found = [needle for needle in needles if comparable(needle, self.ignore_case) in text]
        if found and (self.match == "any" or len(found) == len(needles)):
            return Grade(True, "found " + ", ".join(map(trial.quote, found)))
        missing = [needle for needle in needles if needle not in found]
        return Grade(False, "missing " + ", ".join(map(trial.quote, missing)))


class Regex(Grader):
    type: Literal["regex"]
    pattern: Pattern
    ignore_case: bool = False

    async def check(self, trial: Trial) -> Grade:
        text = comparable(trial.text)
        if match := search(comparable(self.pattern), text, self.ignore_case):
            return Grade(True, f"found {trial.quote(match[0])}")
        return Grade(False, f"no match for {self.pattern}")
