"""Compares numbers as people write them."""

import re
from fractions import Fraction
from typing import Literal

from pydantic import Field

from gate.core.errors import GateError
from gate.core.exchange import Case
from gate.core.project import Project
from gate.core.text import as_text
from gate.graders.base import Comparing, Grade, Trial

_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SPACERS = "'’_\u00a0\u202f\u2009"

# A dash after a word or digit joins ("3-8", "A-8"); it is no minus. Digits that end a word
# ("gpt4") are no number. All digits and marks are taken at once, so that "1,5" is never read as 5.
_NUMBER = re.compile(
    rf"""(?:(?<![A-Za-z\d)%])(?P<minus>[-−–])(?:[A-Z]{{0,2}}[$€£¥₹]\ ?)?|(?<![A-Za-z\d]))
    (?P<digits>(?:(?<![\w.)])\.)?
        (?:\d{{1,3}}(?:\ \d{{3}})+(?!\d)|\d+) (?:[.,/{_SPACERS}]\d+)*)
    (?:[eE](?P<power>[-+]?\d{{1,3}})(?!\d))?
    (?:\ (?P<scale>(?i:{"|".join(_SCALES)}))\b)?""",
    re.VERBOSE,
)


def _plain(digits: str, decimal: str) -> str | None:
    """The digits without grouping and with a point, if they are well formed for this mark."""
    group = rf"[{',' if decimal == '.' else '.'} {_SPACERS}]"
    whole, _, fraction = digits.partition(decimal)
    grouped = rf"\d*|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    if re.fullmatch(grouped, whole) and re.fullmatch(r"\d*", fraction):
        return f"{re.sub(group, '', whole) or 0}.{fraction or 0}"
    return None


def _value(match: re.Match[str], decimal: str) -> Fraction | None:
    """None for what is not one number, such as a date, or `1,5` with a point for a decimal mark."""
    digits = match["digits"]
    if "." in digits and "," in digits:
        decimal = max(".,", key=digits.rindex)
    plain = digits if re.fullmatch(r"\d+/\d+", digits) else _plain(digits, decimal)
    try:
        value = Fraction(plain or "")
    except (ValueError, ZeroDivisionError):
        return None
    value *= Fraction(10) ** int(match["power"] or 0) * _SCALES.get(
        (match["scale"] or "").lower(), 1
    )
    return -value if match["minus"] else value


class Number(Comparing):
    type: Literal["number"]
    tolerance: float = Field(default=0, ge=0)
    relative_tolerance: float = Field(default=0, ge=0)
    pick: Literal["last", "first", "only"] = "last"
    """Which number counts when the output holds several."""
    decimal: Literal[".", ","] = "."

    def _target(self, case: Case) -> Fraction:
        wanted = self.wanted(case)
        matches = list(_NUMBER.finditer(as_text(wanted)))
        decimal = self.decimal if isinstance(wanted, str) else "."
        value = _value(matches[0], decimal) if len(matches) == 1 else None
        if value is None:
            raise GateError(
                f'cannot read "{as_text(wanted)}" as one number; write it like 1840.5, '
                'or set decimal: "," for a decimal comma'
            )
        return value

    def prepare(self, case: Case, project: Project) -> None:
        super().prepare(case, project)
        self._target(case)

    async def check(self, trial: Trial) -> Grade:
        target = self._target(trial.case)
        expected = f"expected {as_text(self.wanted(trial.case)).strip()}"
        matches = list(_NUMBER.finditer(trial.text))
        if not matches:
            return Grade(False, f"{expected}, found no number in {trial.quote(trial.text)}")
        if self.pick == "only" and len(matches) > 1:
            return Grade(False, f"{expected}, found {len(matches)} numbers")
        match = matches[0 if self.pick == "first" else -1]
        value = _value(match, self.decimal)
        if value is None:
            return Grade(False, f"{expected}, cannot read {trial.quote(match[0])} as one number")
        relative = Fraction(str(self.relative_tolerance)) * abs(target)
        if abs(value - target) <= max(Fraction(str(self.tolerance)), relative):
            return Grade(True, f"got {match[0]}")
        return Grade(False, f"{expected}, got {match[0]}")
