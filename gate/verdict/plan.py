"""How many runs are drawn, and how `false_alarm_rate` is shared out."""

from collections.abc import Iterable

from gate.verdict.evidence import Evidence, Rules

DEEPEST = 48
"""No case is run more often than this, on either side."""

RECHECK = 4
"""Runs that weed out a chance result before more is spent on it."""

CASE_SHARE = 0.4
"""The cases' part of `false_alarm_rate`. The categories have the rest."""

SIDE_LEVEL = 0.005
"""Once a fall is proven, how sure the old request's runs must be to say whose fault it is."""


def first_runs(category_size: int) -> int:
    """The first look at a case that has always passed. Fewer cases need more runs of each."""
    return 2 if category_size >= 30 else 3 if category_size >= 15 else 4


def baseline_runs(category_size: int, rules: Rules) -> int:
    """How many runs of a live case the baseline records."""
    return rules.repeats or 4 * first_runs(category_size)


def category_looks(category_size: int) -> tuple[int, int]:
    """Runs per case at which a category in doubt is tested."""
    first = first_runs(category_size)
    return 2 * first, 6 * first


def category_level(rules: Rules) -> float:
    """The chance of a false alarm that each rule of one category may use."""
    tests = 1 if rules.min_pass_rate is None else 2
    return rules.false_alarm_rate * (1 - CASE_SHARE) / max(1, rules.suite_categories) / tests


class Order:
    """The runs that are missing before the next decision can be made.

    Each decision reads a fixed prefix of a case's runs. So it comes out the same whenever it is
    made again, whatever has been drawn since, and nothing has to be remembered between rounds.
    """

    def __init__(self) -> None:
        self.wanted: dict[str, tuple[int, int]] = {}
        """By id: runs in all of the new request, and of the old."""

    def lacks(self, case: Evidence, new: int, old: int = 0) -> bool:
        """Whether the case is short of these runs. If so they are ordered."""
        if len(case.new) >= new and len(case.old) >= old:
            return False
        new_so_far, old_so_far = self.wanted.get(case.id, (len(case.new), 0))
        self.wanted[case.id] = max(new, new_so_far), max(old, old_so_far)
        return True

    def any_lacks(self, cases: Iterable[Evidence], new: int, old: int = 0) -> bool:
        return sum(self.lacks(case, new, old) for case in cases) > 0
