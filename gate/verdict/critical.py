"""A case that is critical for the first time has no earlier failure to excuse it: it must pass."""

from math import ceil, log2

from gate.verdict.cases import standing
from gate.verdict.evidence import Evidence, Rules
from gate.verdict.plan import DEEPEST, Order
from gate.verdict.statistics import binomial


def must_pass(case: Evidence) -> bool:
    return case.critical and not case.accepted and (case.before is None or not case.was_critical)


def proven_to_fail(case: Evidence, rules: Rules) -> bool:
    """Its runs show that it fails more often than not."""
    return binomial(standing(case), 0.5) <= _level(rules)


def really_fails(case: Evidence, rules: Rules) -> bool:
    return standing(case).passes == 0 or proven_to_fail(case, rules)


def order_proof(case: Evidence, first: int, rules: Rules, order: Order) -> None:
    """Run a failing case often enough for `really_fails` not to be bad luck."""
    depth = min(DEEPEST, max(first, ceil(-log2(_level(rules)))))
    if all(case.new[:first]) or order.lacks(case, depth):
        return
    if 0 < sum(case.new[:depth]) <= depth / 2:
        order.lacks(case, DEEPEST)


def _level(rules: Rules) -> float:
    return max(rules.false_alarm_rate / 2, 0.5**DEEPEST)
