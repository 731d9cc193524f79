"""The verdict on one category: given the runs so far, what to draw next, or the ruling."""

from collections.abc import Mapping, Sequence

from gate.verdict import drop, floor
from gate.verdict.cases import (
    Finding,
    describe,
    investigate,
    must_pass,
    order_proof_of_failure,
    really_fails,
    weigh,
)
from gate.verdict.evidence import CaseRuling, Draw, Evidence, Rules, Ruling
from gate.verdict.plan import Order, baseline_runs, category_level, category_looks, first_runs

__all__ = ["assess", "baseline_runs", "settle"]

ERROR = Finding("error")


def assess(cases: Sequence[Evidence], rules: Rules) -> list[Draw] | Ruling:
    """Call it with no runs, then again each time the draws are in, until it gives a ruling."""
    order = Order()
    drawn = [case for case in cases if case.source != "reused" and not case.unjudged]
    first = {case.id: _first_look(case, len(cases), rules) for case in drawn}
    for case in drawn:
        order.lacks(case, first[case.id])
    if draws := order.draws:
        return draws
    if rules.repeats is not None:
        return settle(cases, rules)

    findings = _investigate_cases(cases, first, rules, order)
    if draws := order.draws:
        return draws

    books = drop.keep_books(cases, findings, rules)
    fall: drop.Fall | None = "held"
    if not rules.accepted:
        seen = [first[case.id] for case in books.open]
        fall = drop.investigate_fall(books, seen, len(cases), rules, order)
    below: bool | None = False
    if limit := _floor(cases, findings, rules):
        below = floor.investigate_floor(limit, len(cases), rules, order)
    if fall is None or below is None:
        return order.draws
    return Ruling(
        cases=_case_rulings(cases, findings, rules),
        shown_runs=min((len(case.new) for case in drawn if case.source == "live"), default=1),
        dropped=fall == "dropped",
        below_floor=below,
        drifted=fall == "drifted",
        too_small=drop.too_small(books, category_looks(len(cases))[-1], rules),
        unconfirmed=_unproven(cases, findings, rules),
    )


def settle(cases: Sequence[Evidence], rules: Rules) -> Ruling:
    """The ruling on whatever runs there are. Only their counts matter, not their order."""
    findings = {case.id: weigh(case, rules) if _judged(case) else ERROR for case in cases}
    books = drop.keep_books(cases, findings, rules)
    fall = "held" if rules.accepted else drop.weigh_fall(books, rules)
    below = presumed_below = False
    if limit := _floor(cases, findings, rules):
        below = floor.chance_of_shortfall(limit) <= category_level(rules)
        presumed_below = not below and floor.looks_steady_and_short(limit)
    runs = max((len(case.new) for case in cases if _judged(case)), default=0) or 1
    return Ruling(
        cases=_case_rulings(cases, findings, rules),
        shown_runs=runs,
        dropped=fall == "dropped",
        below_floor=below or presumed_below,
        drifted=fall == "drifted",
        too_small=drop.too_small(books, runs, rules),
        unconfirmed=presumed_below or _unproven(cases, findings, rules),
    )


def _first_look(case: Evidence, size: int, rules: Rules) -> int:
    if case.source == "exact":
        return 1
    if rules.repeats is not None:
        return rules.repeats
    # One failure says much about a case that always passed, and little about any other.
    always_passed = case.before is None or case.before.passes == case.before.runs
    return first_runs(size) if always_passed else first_runs(size) // 2


def _judged(case: Evidence) -> bool:
    return not case.unjudged and bool(case.before if case.source == "reused" else case.new)


def _investigate_cases(
    cases: Sequence[Evidence], first: Mapping[str, int], rules: Rules, order: Order
) -> dict[str, Finding]:
    findings = {}
    for case in cases:
        if not _judged(case):
            findings[case.id] = ERROR
        elif case.source != "live":
            findings[case.id] = describe(case)
        else:
            if finding := investigate(case, first[case.id], rules, order):
                findings[case.id] = finding
            if must_pass(case):
                order_proof_of_failure(case, first[case.id], rules, order)
    return findings


def _floor(
    cases: Sequence[Evidence], findings: Mapping[str, Finding], rules: Rules
) -> floor.Floor | None:
    if rules.min_pass_rate is None:
        return None
    unjudged = {name for name, finding in findings.items() if finding == ERROR}
    return floor.lay_floor(cases, unjudged, rules.min_pass_rate)


def _case_rulings(
    cases: Sequence[Evidence], findings: Mapping[str, Finding], rules: Rules
) -> dict[str, CaseRuling]:
    rulings = {}
    for case in cases:
        finding = findings[case.id]
        broke = finding.broke and not case.accepted
        fails = must_pass(case) and finding != ERROR and really_fails(case, rules)
        rulings[case.id] = CaseRuling(
            finding.change, broke and not rules.accepted, (broke and case.critical) or fails
        )
    return rulings


def _unproven(cases: Sequence[Evidence], findings: Mapping[str, Finding], rules: Rules) -> bool:
    unproven = (case for case in cases if not findings[case.id].proven and not case.accepted)
    return any(case.critical or not rules.accepted for case in unproven)
