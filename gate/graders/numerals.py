"""Finds and reads numbers as people, and models, write them."""

import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction

_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_SUFFIXES = {"k": 3, "K": 3, "M": 6, "B": 9, "bn": 9}
_SPACERS = "'’_\u00a0\u202f\u2009"
_DASHES = r"\-−–‑－"
_LETTER = "A-Za-zÀ-ÖØ-öø-ɏ"
_VULGAR = "¼-¾⅐-⅞"
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−", "0123456789--", "{}")

_TYPESET = re.compile(r"\\[dt]?frac\{(-?\d+)\}\{(\d+)\}|\{([,.])\}|(\\,)|\\(?=[$%])|(?![0-9])(\d)")

# All digits and marks of a run are taken at once, so that "1,5", "3-8" and "3:45" are never read
# as their last part. The first branch swallows words with digits ("gpt4", "v1.5", "m^2"), but for
# a currency's code ("USD1,840"). A dash after a word or digit joins; it is no minus.
_NUMBER = re.compile(
    rf"""(?=[\d.{_DASHES}{_VULGAR}])(?:
    (?<=[{_LETTER}^])(?<!\b(?:USD|EUR|GBP|JPY|CHF|INR|CAD|AUD|CNY))\d+(?:[.,]\d+)*
    | (?:(?<![{_LETTER}\d)%])(?P<minus>[{_DASHES}])(?:[A-Z]{{0,2}}[$€£¥₹]\ ?)?)?
      (?P<number>
        (?:(?P<whole>\d{{1,9}})\ ?)?(?P<vulgar>[{_VULGAR}])
        | (?P<mixed>\d{{1,9}}\ \d{{1,2}}/\d{{1,2}})(?![\d/])
        | (?P<digits>(?:(?<![\w.)])\.)? (?:\d{{1,3}}(?:\ \d{{3}})+(?!\d)|\d+)
            (?:[.,/:^{_DASHES}{_SPACERS}]\d+)*)
      )
      (?:(?:[eE]|\ ?(?:[×x*]|\\times)\ ?10(?:\^|(?=[⁰¹²³⁴-⁹⁻])))
        (?P<power>\{{?[-+−⁻]?[\d⁰¹²³⁴-⁹]{{1,3}}(?!\d)\}}?))?
      (?:(?:\s(?P<scale>(?i:{"|".join(_SCALES)}))|(?P<suffix>{"|".join(_SUFFIXES)}))\b)?
    )""",
    re.VERBOSE,
)
_GROUPED = {
    decimal: re.compile(
        rf"\d*|[1-9]\d{{0,2}}(?:[{group} {_SPACERS}]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    )
    for decimal, group in (".,", ",.")
}


def _untypeset(match: re.Match[str]) -> str:
    """LaTeX's spellings, and the digits of other scripts, as plain text."""
    numerator, denominator, mark, space, digit = match.groups()
    if numerator:
        return f"{numerator}/{denominator}"
    return str(int(digit)) if digit else mark or ("\u2009" if space else "")


def _decimal(digits: str, mark: str) -> Fraction:
    if "." in digits and "," in digits:
        mark = max(".,", key=digits.rindex)
    whole, _, fraction = digits.partition(mark)
    if not _GROUPED[mark].fullmatch(whole) or not (fraction or "0").isdigit():
        raise ValueError
    return Fraction(int("".join(filter(str.isdigit, whole)) + fraction), 10 ** len(fraction))


@dataclass(frozen=True, slots=True)
class Numeral:
    match: re.Match[str]

    def __str__(self) -> str:
        return self.match[0]

    def _magnitude(self, mark: str) -> Fraction:
        match = self.match
        if match["vulgar"]:
            part = Fraction(unicodedata.numeric(match["vulgar"])).limit_denominator(10)
            return int(match["whole"] or 0) + part
        if match["mixed"]:
            return sum(map(Fraction, match["mixed"].split()), Fraction())
        above, slash, below = match["digits"].partition("/")
        return _decimal(above, mark) / (_decimal(below, mark) if slash else 1)

    def value(self, mark: str) -> Fraction | None:
        """None for what is not one number: a date, a range, or `1,5` where `mark` is a point."""
        match = self.match
        try:
            value = self._magnitude(mark)
            power = int((match["power"] or "0").translate(_RAISED))
        except (ValueError, ZeroDivisionError):
            return None
        power += _SCALES.get((match["scale"] or "").lower(), 0) + _SUFFIXES.get(match["suffix"], 0)
        return (-value if match["minus"] else value) * Fraction(10) ** power


def numerals(text: str) -> list[Numeral]:
    if "\\" in text or "{,}" in text or "{.}" in text or not text.isascii():
        text = _TYPESET.sub(_untypeset, text)
    return [Numeral(match) for match in _NUMBER.finditer(text) if match["number"]]
