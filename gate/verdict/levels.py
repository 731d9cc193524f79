"""How sure the evidence against one case must be, given the rest of its category."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gate.verdict.alike import Kind, census, count
from gate.verdict.evidence import Rules
from gate.verdict.plan import CASE_SHARE, RECHECK, SIDE_LEVEL
from gate.verdict.statistics import is_mixed, pooled, rate, stratified, tally

BEYOND_DOUBT = 0.01
"""The part of a category's pool that goes to noticing that many cases broke at once."""


class Levels(NamedTuple):
    """The chances of error that one suspect may use."""

    fall: float
    """Of finding that it fell, when it did not."""
    blame: float
    """Of blaming the change for a fall that the old request shares."""

    def among(self, tests: int) -> "Levels":
        return self._replace(fall=self.fall / tests)


def case_levels(cases: Sequence[Kind], first: Mapping[str, int], rules: Rules) -> Levels:
    """The levels after each case's `first` runs; all of its runs, if it is not listed there.

    A category's cases pool their shares of `false_alarm_rate`. One whose runs, before and now, all
    agree can raise no alarm however they are shuffled, so only the unsteady ones divide the pool
    (after Tarone).
    """
    live = [case for case in cases if case.source == "live"]
    pool = rules.false_alarm_rate * CASE_SHARE * min(1.0, count(live) / max(1, rules.suite_cases))
    pairs = census(
        ((case.before, tally(case.new[: first.get(case.id)])), case.cases)
        for case in live
        if case.before and case.new
    )
    unsteady = sum(n for pair, n in pairs.items() if is_mixed(pooled(*pair)))
    fall = pool * (1 - BEYOND_DOUBT) / max(1, unsteady)

    # Once the system has surely changed, no alarm is false and the level only guards the names.
    # It then bounds the share of wrong names, so a wrecked prompt is not paid for at full depth.
    flipped = sum(n for (before, now), n in pairs.items() if rate(before) == 1 and not now.passes)
    if flipped > 1 and stratified(pairs) <= pool * BEYOND_DOUBT:
        fall *= flipped

    # Under drift every suspect has fallen, and each is one more chance to blame the change for it.
    return Levels(fall, SIDE_LEVEL / max(1, unsteady) if _old_side_shakes(live) else SIDE_LEVEL)


def _old_side_shakes(cases: Sequence[Kind]) -> bool:
    """Whether many of the cases that always passed now slip under the old request."""
    resent = [case for case in cases if case.old and case.before and rate(case.before) == 1]
    slipped = count(case for case in resent if not all(case.old[:RECHECK]))
    return slipped > max(1, count(resent) / 4)
