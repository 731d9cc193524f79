"""One case: did it break, and if so, was it the change or the provider?"""

from functools import lru_cache
from math import ceil, log2
from typing import NamedTuple

from gate.verdict.evidence import Change, Evidence, Rules, Tally
from gate.verdict.plan import DEEPEST, SIDE_LEVEL, Order, case_level
from gate.verdict.statistics import binomial, fisher, is_mixed, pooled, rate, tally

MOSTLY = 0.75
"""A case that passed this share of its baseline runs is a suspect for as long as it never passes."""
RECHECK = 4
"""Runs that weed out a chance result before more is spent on it."""
LOOKS = (1, 3, 6)
"""A suspect is tested at these multiples of the runs that would prove a complete break."""
STILL_SUSPECT = (0.3, 0.4)
"""The share of runs it must have failed to go on to the second and the third look."""
DRIFT_LEVEL = 0.001


class Finding(NamedTuple):
    change: Change
    broke: bool = False
    """It fell, in a way that blocks."""
    proven: bool = True
    """The runs were enough to hold `false_alarm_rate`."""


REGRESSED = Finding("regressed", broke=True)
UNPROVEN = Finding("regressed", broke=True, proven=False)
DRIFTED = Finding("drifted")
FLAKY = Finding("flaky")


def standing(case: Evidence) -> Tally:
    """The runs that say how the case does now."""
    return case.before if case.source == "reused" and case.before else tally(case.new)


def describe(case: Evidence) -> Finding:
    """The finding on a case that is under no suspicion, or whose runs are exact."""
    if case.before is None:
        return Finding("new")
    if case.source == "reused":
        return Finding("unchanged")
    now = tally(case.new)
    if case.source == "live" and (is_mixed(case.before) or is_mixed(now)):
        return FLAKY
    passed, passes = rate(case.before) == 1, rate(now) == 1
    if passed == passes:
        return Finding("unchanged")
    return REGRESSED if passed else Finding("improved")


def weigh(case: Evidence, rules: Rules) -> Finding:
    """The finding on the runs there are, in whatever order, when no more can be had."""
    if case.before is None or case.source != "live":
        return describe(case)
    now, old, level = tally(case.new), tally(case.old), case_level(rules)
    if case.resendable and old.runs:
        if _worse_than_old(case.before, now, old, level):
            return REGRESSED
        if _old_fell_too(case.before, now, old):
            return Finding("drifted", broke=rules.fresh and fisher(case.before, now) <= level)
    if fisher(case.before, now) <= level:
        return REGRESSED
    plain = describe(case)
    return UNPROVEN if plain.broke else plain


def investigate(case: Evidence, first: int, rules: Rules, order: Order) -> Finding | None:
    """The finding on a live case after its `first` runs, or None once more have been ordered."""
    before = case.before
    if before is None:
        return describe(case)
    if before.passes == 0 and all(case.new[:first]):
        return None if order.lacks(case, RECHECK) else describe(case)
    if rate(before) < MOSTLY or all(case.new[:first]):
        plain = describe(case)
        return FLAKY if plain.broke else plain
    if is_mixed(before):
        if not any(case.new[:first]) and order.lacks(case, RECHECK):
            return None
        if any(case.new[:RECHECK]):
            return FLAKY
    level = case_level(rules) / len(LOOKS)
    if not case.resendable:
        return _against_baseline(case, before, level, order)
    if not rules.fresh:
        return _side_by_side(case, before, first, level, order)
    blame = _side_by_side(case, before, first, level / 2, order)
    if blame is None or blame.broke:
        return blame
    fall = _against_baseline(case, before, level / 2, order)
    return fall._replace(change="drifted") if fall and fall.broke and blame == DRIFTED else fall


def _against_baseline(case: Evidence, before: Tally, level: float, order: Order) -> Finding | None:
    depth = _depth(before, level, both_sides=False)
    for runs in _looks(depth):
        if order.lacks(case, runs):
            return None
        now = tally(case.new[:runs])
        if fisher(before, now) <= level:
            return REGRESSED
        if fisher(before, Tally(DEEPEST, now.passes * DEEPEST // runs // 2)) > level:
            break  # even at half this pass rate, the deepest look would prove nothing
    # A baseline of a run or two can prove nothing, yet a case that never passes must not get by.
    never_passes = depth == DEEPEST and not any(case.new[:DEEPEST])
    return UNPROVEN if never_passes and not is_mixed(before) else FLAKY


def _side_by_side(
    case: Evidence, before: Tally, first: int, level: float, order: Order
) -> Finding | None:
    looks = _looks(_depth(before, level, both_sides=True))
    for runs, enough in zip(looks, (*STILL_SUSPECT, 0.0), strict=False):
        # A case that has passed once cannot be proven broken at the first look.
        old_runs = 0 if runs == looks[0] < DEEPEST and any(case.new[:first]) else runs
        if order.lacks(case, runs, old_runs):
            return None
        now, old = tally(case.new[:runs]), tally(case.old[:old_runs])
        if _worse_than_old(before, now, old, level):
            return REGRESSED
        if old.runs and _old_fell_too(before, now, old):
            return DRIFTED
        if 1 - rate(now) < enough:
            break
    return FLAKY


def _worse_than_old(before: Tally, now: Tally, old: Tally, level: float) -> bool:
    return fisher(pooled(before, old), now) <= level and fisher(old, now) <= SIDE_LEVEL


def _old_fell_too(before: Tally, now: Tally, old: Tally) -> bool:
    """Drift excuses a failure, so it needs proof of its own: doubt is not enough."""
    fell = fisher(before, old) <= DRIFT_LEVEL or (old.passes == 0 and old.runs >= DEEPEST // 2)
    return fell and old.passes * now.runs <= (now.passes + 1) * old.runs and fisher(old, now) >= 0.5


@lru_cache(maxsize=256)
def _depth(before: Tally, level: float, both_sides: bool) -> int:
    """The fewest runs that prove a break, if all of them fail and the old request's all pass."""
    for runs in range(RECHECK, DEEPEST):
        reference = pooled(before, Tally(runs, runs)) if both_sides else before
        proof = fisher(reference, Tally(runs, 0))
        if proof <= level and (
            not both_sides or fisher(Tally(runs, runs), Tally(runs, 0)) <= SIDE_LEVEL
        ):
            return runs
    return DEEPEST


def _looks(depth: int) -> list[int]:
    return sorted({*(min(DEEPEST, depth * step) for step in LOOKS[:-1]), DEEPEST})


def must_pass(case: Evidence) -> bool:
    """A critical case that the base did not hold to that has no earlier failure to excuse it."""
    return case.critical and not case.accepted and (case.before is None or not case.was_critical)


def really_fails(case: Evidence, rules: Rules) -> bool:
    """It never passes, or is shown to fail more often than not."""
    now = standing(case)
    return now.passes == 0 or binomial(now, 0.5) <= rules.false_alarm_rate / 2


def order_proof_of_failure(case: Evidence, first: int, rules: Rules, order: Order) -> None:
    """Run a failing case often enough for `really_fails` not to be bad luck."""
    depth = min(DEEPEST, max(first, ceil(log2(2 / max(rules.false_alarm_rate, 1e-12)))))
    if all(case.new[:first]) or order.lacks(case, depth):
        return
    if 0 < sum(case.new[:depth]) <= depth / 2:
        order.lacks(case, DEEPEST)
