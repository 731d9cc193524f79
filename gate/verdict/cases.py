"""One case: did it break, and if so, was it the change or the provider?"""

from functools import lru_cache
from typing import NamedTuple

from gate.verdict.evidence import Change, Evidence, Rules, Tally
from gate.verdict.levels import Levels
from gate.verdict.plan import DEEPEST, RECHECK, SIDE_LEVEL, Order
from gate.verdict.statistics import fisher, is_mixed, pooled, rate, tally

MOSTLY = 0.75
"""A case that passed this share of its baseline runs is a suspect until it passes once."""
MOSTLY_IF_CRITICAL = 0.5
LOOKS = (1, 3, 6)
"""A suspect is tested at these multiples of the runs that would prove a complete break."""
STILL_SUSPECT = (0.3, 0.4)
"""The share of runs it must have failed to go on to the second and the third look."""
GO_ON = 0.1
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


def weigh(case: Evidence, levels: Levels, rules: Rules) -> Finding:
    """The finding on the runs there are, in whatever order, when no more can be had."""
    if case.before is None or case.source != "live":
        return describe(case)
    now, old = tally(case.new), tally(case.old)
    fell = fisher(case.before, now) <= levels.fall
    if case.resendable and old.runs:
        if _worse_than_old(case.before, now, old, levels):
            return REGRESSED
        if _old_fell_too(case.before, now, old):
            return Finding("drifted", broke=rules.fresh and fell)
        if is_mixed(old) and not rules.fresh:
            return FLAKY
    if fell:
        return REGRESSED
    plain = describe(case)
    return UNPROVEN if plain.broke else plain


def investigate(
    case: Evidence, first: int, levels: Levels, rules: Rules, order: Order
) -> Finding | None:
    """The finding on a live case after its `first` runs, or None once more have been ordered."""
    before = case.before
    if before is None:
        return describe(case)
    if before.passes == 0 and all(case.new[:first]):
        return None if order.lacks(case, RECHECK) else describe(case)
    if rate(before) < (MOSTLY_IF_CRITICAL if case.critical else MOSTLY) or all(case.new[:first]):
        plain = describe(case)
        return FLAKY if plain.broke else plain
    if is_mixed(before):
        if not any(case.new[:first]) and order.lacks(case, RECHECK):
            return None
        if any(case.new[:RECHECK]):
            return FLAKY
    levels = levels.among(len(LOOKS))
    if not case.resendable:
        return _against_baseline(case, before, first, levels.fall, order)
    if not rules.fresh:
        return _side_by_side(case, before, first, levels, order)
    blame = _side_by_side(case, before, first, levels.among(2), order)
    if blame is None or blame.broke:
        return blame
    fall = _against_baseline(case, before, first, levels.fall / 2, order)
    return fall._replace(change="drifted") if fall and fall.broke and blame == DRIFTED else fall


def _against_baseline(
    case: Evidence, before: Tally, first: int, level: float, order: Order
) -> Finding | None:
    depth = _depth(before, level, both_sides=False)
    passes = sum(case.new[:first])
    triage = [2 * RECHECK] if depth > 4 * RECHECK else []
    for runs in triage + _looks(depth):
        if passes and fisher(before, Tally(DEEPEST, passes)) > level:
            return FLAKY  # not even the deepest look could prove a fall
        if order.lacks(case, runs):
            return None
        now = tally(case.new[:runs])
        if fisher(before, now) <= level:
            return REGRESSED
        passes = max(now.passes, now.passes * DEEPEST // runs // 2)  # at half its rate so far
    # A baseline of a run or two can prove nothing, yet a case that never passes must not get by.
    return FLAKY if passes or is_mixed(before) else UNPROVEN


def _side_by_side(
    case: Evidence, before: Tally, first: int, levels: Levels, order: Order
) -> Finding | None:
    looks = _looks(_depth(before, levels.fall, both_sides=True))
    for runs, enough in zip(looks, (*STILL_SUSPECT, 0.0), strict=False):
        # A case that has passed once cannot be proven broken at the first look.
        old_runs = 0 if runs == looks[0] < DEEPEST and any(case.new[:first]) else runs
        if order.lacks(case, runs, old_runs):
            return None
        now, old = tally(case.new[:runs]), tally(case.old[:old_runs])
        if _worse_than_old(before, now, old, levels):
            return REGRESSED
        if old.runs and _old_fell_too(before, now, old):
            return DRIFTED
        like_old = old.runs > 0 and fisher(pooled(before, old), now) > GO_ON
        if now.passes and (like_old or 1 - rate(now) < enough):
            break
    return FLAKY


def _worse_than_old(before: Tally, now: Tally, old: Tally, levels: Levels) -> bool:
    return fisher(pooled(before, old), now) <= levels.fall and fisher(old, now) <= levels.blame


def _old_fell_too(before: Tally, now: Tally, old: Tally) -> bool:
    """Drift excuses a failure, so it needs proof of its own: doubt is not enough."""
    fell = fisher(before, old) <= DRIFT_LEVEL or (old.passes == 0 and old.runs >= 3 * RECHECK)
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
