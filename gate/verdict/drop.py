"""One category: did its pass rate really fall by more than `max_drop`?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from gate.verdict.cases import Finding
from gate.verdict.evidence import Evidence, Rules, Tally
from gate.verdict.plan import SIDE_LEVEL, Order, category_level, category_looks
from gate.verdict.statistics import (
    ROUNDING,
    Pair,
    binomial,
    is_mixed,
    loss,
    normal_tail,
    pooled,
    rate,
    stratified,
    tally,
)

Fall = Literal["held", "dropped", "drifted"]

LOOK_SHARES = (0.2, 0.8)
SLIP_SCREEN = 0.19
RATE_SCREEN = 0.03
GO_ON = 0.15
"""The screens and this only decide where to stop looking, so they cannot cause a false alarm."""
MODERATE_DROP = 0.15


@dataclass(slots=True)
class Books:
    """A category's change, in cases' worth of passing: what is known, and what is still noisy."""

    allowed: float
    """What may still be lost, once the known losses and gains are counted."""
    drift: float = 0.0
    gained: float = 0.0
    """By live cases that went from never passing to always. They are among `open` too."""
    open: list[Evidence] = field(default_factory=list)
    before: list[Tally] = field(default_factory=list)

    def pairs(self, runs: int | None = None) -> list[Pair]:
        now = (tally(case.new[:runs]) for case in self.open)
        return list(zip(self.before, now, strict=True))


def keep_books(cases: Sequence[Evidence], findings: Mapping[str, Finding], rules: Rules) -> Books:
    compared = [(case, case.before) for case in cases if case.before and not case.accepted]
    books = Books(allowed=rules.max_drop * len(compared))
    for case, before in compared:
        finding = findings[case.id]
        if finding.change == "error" or case.source == "reused":
            continue
        if case.source == "exact" or finding.broke:
            books.allowed -= rate(before) - rate(tally(case.new))
        elif finding.change == "drifted":
            books.drift += rate(before) - rate(tally(case.new))
        else:
            books.open.append(case)
            books.before.append(before)
            books.gained += finding.change == "improved"
    return books


def weigh_fall(books: Books, rules: Rules) -> Fall:
    """The answer on the runs there are."""
    pairs, level = books.pairs(), category_level(rules)
    if _known_to_have_dropped(books, pairs):
        return "dropped"
    if stratified(pairs, books.allowed) > level:
        return _no_drop(books)
    old = [tally(case.old) for case in books.open]
    return _blame(books, pairs, old, rules) if _resendable(books) else "dropped"


def investigate_fall(
    books: Books, first: list[int], size: int, rules: Rules, order: Order
) -> Fall | None:
    """The answer after each open case's `first` runs, or None once more have been ordered."""
    seen = (tally(case.new[:runs]) for case, runs in zip(books.open, first, strict=True))
    pairs = list(zip(books.before, seen, strict=True))
    if _known_to_have_dropped(books, pairs):
        return "dropped"
    if not _in_doubt(pairs, books.allowed):
        return _no_drop(books)
    both_sides = _resendable(books)
    early, last = category_looks(size)
    early_level, last_level = (category_level(rules) * share for share in LOOK_SHARES)

    if order.any_lacks(books.open, early):
        return None
    pairs = books.pairs(early)
    chance = stratified(pairs, books.allowed)
    if chance > GO_ON and not _known_to_have_dropped(books, pairs):
        return _no_drop(books)
    fell = chance <= early_level or _known_to_have_dropped(books, pairs)
    if fell and not both_sides:
        return "dropped"
    if fell:
        if order.any_lacks(books.open, early, early):
            return None
        if _worse_than(_old(books, early), pairs, books.allowed) <= SIDE_LEVEL:
            return "dropped"

    if order.any_lacks(books.open, last, last if both_sides else 0):
        return None
    pairs = books.pairs(last)
    if not both_sides:
        return "dropped" if stratified(pairs, books.allowed) <= last_level else _no_drop(books)
    old = _old(books, last)
    if fell or stratified(pairs, books.allowed) <= last_level / 2:
        return _blame(books, pairs, old, rules)
    reference = list(map(pooled, books.before, old))
    proven = _worse_than(reference, pairs, books.allowed) <= last_level / 2
    if proven and _worse_than(old, pairs, books.allowed) <= SIDE_LEVEL:
        return "dropped"
    return _no_drop(books)


def _known_to_have_dropped(books: Books, pairs: list[Pair]) -> bool:
    """Cases that are known to have broken use up the allowance, and the rest do not make it good."""
    return books.allowed + books.gained < -ROUNDING and loss(pairs) > books.allowed + ROUNDING


def _no_drop(books: Books) -> Fall:
    return "drifted" if books.drift > max(0.0, books.allowed + books.gained) + ROUNDING else "held"


def _resendable(books: Books) -> bool:
    return all(case.resendable for case in books.open)


def _old(books: Books, runs: int) -> list[Tally]:
    return [tally(case.old[:runs]) for case in books.open]


def _worse_than(reference: list[Tally], pairs: list[Pair], allowed: float) -> float:
    return stratified([(ref, now) for ref, (_, now) in zip(reference, pairs, strict=True)], allowed)


def _blame(books: Books, pairs: list[Pair], old: list[Tally], rules: Rules) -> Fall:
    """A proven fall is the change's, unless the old request is proven to have fallen as well."""
    if rules.fresh or not all(runs.runs for runs in old):
        return "dropped"
    if _worse_than(old, pairs, books.allowed) <= SIDE_LEVEL:
        return "dropped"
    old_fell = stratified(list(zip(books.before, old, strict=True))) <= SIDE_LEVEL
    return "drifted" if old_fell else "dropped"


def _in_doubt(pairs: list[Pair], allowed: float) -> bool:
    """Whether a category's first runs are odd enough to pay for more."""
    excess = loss(pairs) - allowed
    if normal_tail(excess, sum(map(_variance, pairs))) <= RATE_SCREEN:
        return True
    return (allowed <= ROUNDING or excess > 0) and _slips(pairs) <= SLIP_SCREEN


def _variance(pair: Pair) -> float:
    before, after = pair
    both = pooled(before, after)
    return rate(both) * (1 - rate(both)) * both.runs**2 / (both.runs - 1) / before.runs / after.runs


def _slips(pairs: list[Pair]) -> float:
    """The chance that so many cases with a perfect baseline would fail a run.

    The cases that failed just one baseline run show how often a lone failure happens here. This
    sees a small fall through the noise that the flaky cases add to the category's rate.
    """
    slipped = [(was, now) for was, now in pairs if was.passes == was.runs and rate(now) < 1]
    if not slipped:
        return 1.0
    near_misses = sum(was.passes == was.runs - 1 and is_mixed(was) for was, _ in pairs)
    in_baseline = sum(was.runs / (was.runs + now.runs) for was, now in slipped) / len(slipped)
    return binomial(Tally(len(slipped) + near_misses, near_misses), in_baseline)


def too_small(books: Books, runs: int, rules: Rules) -> bool:
    """Whether a moderate drop would most likely be lost in the noise of so many runs per case."""
    passing = sum(map(rate, books.before))
    if not passing:
        return False
    variance = 0.0
    for before in books.before:
        midway = rate(before) * (1 - MODERATE_DROP / 2)
        variance += midway * (1 - midway) * (1 / before.runs + 1 / runs)
    return normal_tail(MODERATE_DROP * passing, variance) > category_level(rules)
