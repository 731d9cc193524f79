"""Which of two systems is better, taking the cases as a sample of what users will ask."""

from collections.abc import Sequence
from math import sqrt
from typing import Literal, NamedTuple

from gate.verdict.evidence import Tally
from gate.verdict.statistics import ROUNDING, Z_95, binomial, normal_tail, rate

LEVEL = 0.05


class Paired(NamedTuple):
    outcome: Literal["better", "worse", "too_close"]
    """The second system against the first."""
    difference: float
    """The second's pass rate less the first's."""
    interval: tuple[float, float]
    p: float


def paired(pairs: Sequence[tuple[Tally, Tally]]) -> Paired:
    """A two-sided test over cases. More runs sharpen a case's rate but never count as more cases."""
    if not pairs:
        return Paired("too_close", 0.0, (-1.0, 1.0), 1.0)
    gaps = [rate(second) - rate(first) for first, second in pairs]
    difference = sum(gaps) / len(gaps)
    p = _sign_flip([gap for gap in gaps if abs(gap) > ROUNDING])
    if p > LEVEL:
        return Paired("too_close", difference, _interval(gaps), p)
    return Paired("better" if difference > 0 else "worse", difference, _interval(gaps), p)


def _sign_flip(gaps: list[float]) -> float:
    """The chance of so large a total, if each case was as likely to move the other way."""
    sizes = [abs(gap) for gap in gaps]
    if not sizes or max(sizes) - min(sizes) <= ROUNDING:  # McNemar's exact test
        ups = sum(gap > 0 for gap in gaps)
        return min(1.0, 2 * binomial(Tally(len(gaps), min(ups, len(gaps) - ups)), 0.5))
    excess = abs(sum(gaps)) - min(sizes)
    approximate = 2 * normal_tail(excess, sum(size**2 for size in sizes))
    return min(1.0, max(approximate, 2 * 0.5 ** len(gaps)))


def _interval(gaps: list[float]) -> tuple[float, float]:
    """Bonett and Price's: one more case each way, so that agreement is not taken for certainty."""
    cases = len(gaps) + 2
    centre = sum(gaps) / cases
    half = Z_95 * sqrt(((sum(gap**2 for gap in gaps) + 2) / cases - centre**2) / cases)
    return max(-1.0, centre - half), min(1.0, centre + half)
