"""The verdict on one category: given the runs so far, what to draw next, or the ruling."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from gate.verdict import critical, drop, floor
from gate.verdict.alike import Alike, Kind, count
from gate.verdict.cases import FLAKY, Finding, describe, investigate, weigh
from gate.verdict.evidence import CaseRuling, Draw, Evidence, Rules, Ruling
from gate.verdict.levels import case_levels
from gate.verdict.plan import (
    Order,
    baseline_runs,
    category_level,
    category_looks,
    first_runs,
)

__all__ = ["assess", "baseline_runs", "settle"]

ERROR = Finding("error")


def assess(cases: Sequence[Evidence], rules: Rules) -> list[Draw] | Ruling:
    """Call it with no runs, then again each time the draws are in, until it gives a ruling."""
    alike, order = Alike(cases), Order()
    if ruling := _assess(alike.kinds, rules, order):
        return _for_each_case(ruling, alike)
    return [Draw(name, new, old) for name, (new, old) in alike.each(order.wanted)]


def settle(cases: Sequence[Evidence], rules: Rules) -> Ruling:
    """The ruling on whatever runs there are. Only their counts matter, not their order."""
    alike = Alike(cases)
    return _for_each_case(_settle(alike.kinds, rules), alike)


def _for_each_case(ruling: Ruling, alike: Alike) -> Ruling:
    return replace(ruling, cases=dict(alike.each(ruling.cases)))


def _assess(cases: Sequence[Kind], rules: Rules, order: Order) -> Ruling | None:
    size = count(cases)
    drawn = [case for case in cases if case.source != "reused" and not case.unjudged]
    first = {case.id: _first_look(case, size, rules) for case in drawn}
    for case in drawn:
        order.lacks(case, first[case.id])
    if order.wanted:
        return None
    if rules.repeats is not None:
        return _settle(cases, rules)

    findings = _investigate_cases(cases, first, rules, order)
    books = drop.keep_books(cases, findings, rules)
    fall: drop.Fall | None = "held"
    if not rules.accepted:
        fall = drop.investigate_fall(books, first, size, rules, order)
    below: bool | None = False
    if limit := _floor(cases, rules):
        below = floor.investigate_floor(limit, first, size, rules, order)
    if order.wanted:
        return None
    return Ruling(
        cases=_case_rulings(cases, findings, rules),
        shown_runs=min((len(case.new) for case in drawn if case.source == "live"), default=1),
        dropped=fall == "dropped",
        below_floor=bool(below),
        drifted=fall == "drifted",
        too_small=drop.too_small(books, category_looks(size)[-1], rules),
        unconfirmed=_unproven(cases, findings, rules),
    )


def _settle(cases: Sequence[Kind], rules: Rules) -> Ruling:
    levels = case_levels(cases, {}, rules)
    findings = {case.id: weigh(case, levels, rules) if _judged(case) else ERROR for case in cases}
    books = drop.keep_books(cases, findings, rules)
    fall = "held" if rules.accepted else drop.weigh_fall(books, rules)
    below = presumed_below = False
    if limit := _floor(cases, rules):
        below = floor.chance_of_shortfall(limit) <= category_level(rules)
        presumed_below = not below and floor.short_if_steady(limit)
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
    cases: Sequence[Kind], first: Mapping[str, int], rules: Rules, order: Order
) -> dict[str, Finding]:
    findings = {}
    levels = case_levels(cases, first, rules)
    for case in cases:
        if not _judged(case):
            findings[case.id] = ERROR
        elif case.source != "live":
            findings[case.id] = describe(case)
        else:
            finding = investigate(case, first[case.id], levels, rules, order)
            findings[case.id] = finding or _meanwhile(case)
            if critical.must_pass(case):
                critical.order_proof(case, first[case.id], rules, order)
    return findings


def _meanwhile(case: Evidence) -> Finding:
    """A stand-in while a suspect is run again, so that its category's runs share those rounds.

    One that has never passed is left out: it may explain the category's fall by itself.
    """
    return FLAKY if any(case.new) else ERROR


def _floor(cases: Sequence[Kind], rules: Rules) -> floor.Floor | None:
    if rules.min_pass_rate is None:
        return None
    unjudged = {case.id for case in cases if not _judged(case)}
    return floor.lay_floor(cases, unjudged, rules.min_pass_rate)


def _case_rulings(
    cases: Sequence[Kind], findings: Mapping[str, Finding], rules: Rules
) -> dict[str, CaseRuling]:
    rulings = {}
    for case in cases:
        finding = findings[case.id]
        broke = finding.broke and not case.accepted
        fails = _fails_as_critical(case, rules)
        rulings[case.id] = CaseRuling(
            finding.change, broke and not rules.accepted, (broke and case.critical) or fails
        )
    return rulings


def _fails_as_critical(case: Evidence, rules: Rules) -> bool:
    return critical.must_pass(case) and _judged(case) and critical.really_fails(case, rules)


def _unproven(cases: Sequence[Kind], findings: Mapping[str, Finding], rules: Rules) -> bool:
    """Whether any case is held against the change on too few runs to rule out bad luck."""
    for case in cases:
        if case.source != "live" or case.accepted:
            continue
        if not findings[case.id].proven and (case.critical or not rules.accepted):
            return True
        if _fails_as_critical(case, rules) and not critical.proven_to_fail(case, rules):
            return True
    return False
