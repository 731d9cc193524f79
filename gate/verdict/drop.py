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
SCREENS = ((0.03, 0.19), (0.005, 0.03))
"""How odd the rate, or else the slips, must be to go on to each look. Screens only decide where to
stop looking, so they cannot cause a false alarm."""
GO_ON = 0.05
DRIFT_LEVEL = 0.01
MODERATE_DROP = 0.15


@dataclass(slots=True)
class Books:
    """A category's change, in cases' worth of passing: what is known, and what is still noisy."""

    allowed: float
    """What may still be lost, once the known losses and gains are counted."""
    passing: float
    """In the baseline."""
    drift: float = 0.0
    gained: float = 0.0
    """By live cases that went from never passing to always. They are among `open` too."""
    open: list[Evidence] = field(default_factory=list)
    before: list[Tally] = field(default_factory=list)

    def pairs(self, runs: int | None = None) -> list[Pair]:
        now = (tally(case.new[:runs]) for case in self.open)
        return list(zip(self.before, now, strict=True))

    def old(self, runs: int | None = None) -> list[Tally]:
        return [tally(case.old[:runs] if case.resendable else []) for case in self.open]


def keep_books(cases: Sequence[Evidence], findings: Mapping[str, Finding], rules: Rules) -> Books:
    compared = [(case, case.before) for case in cases if case.before and not case.accepted]
    books = Books(rules.max_drop * len(compared), sum(rate(before) for _, before in compared))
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
    pairs = books.pairs()
    if _known_to_have_dropped(books, pairs):
        return "dropped"
    if stratified(pairs, books.allowed) > category_level(rules):
        return _no_drop(books)
    return "dropped" if rules.fresh else _blame(books, pairs, books.old())


def investigate_fall(
    books: Books, first: Mapping[str, int], size: int, rules: Rules, order: Order
) -> Fall | None:
    """The answer after each open case's `first` runs, or None once more have been ordered."""
    seen = (tally(case.new[: first[case.id]]) for case in books.open)
    pairs = list(zip(books.before, seen, strict=True))
    if _known_to_have_dropped(books, pairs):
        return "dropped"
    resendable = [case for case in books.open if case.resendable]
    compared: list[Evidence] = []
    for runs, screen, share in zip(category_looks(size), SCREENS, LOOK_SHARES, strict=True):
        if not _in_doubt(pairs, books.allowed, *screen):
            break
        if order.any_lacks(books.open, runs) | order.any_lacks(compared, runs, runs):
            return None
        pairs, level = books.pairs(runs), category_level(rules) * share
        chance = stratified(pairs, books.allowed)
        fell = chance <= level
        if _known_to_have_dropped(books, pairs) or (fell and (rules.fresh or not resendable)):
            return "dropped"
        last = share == LOOK_SHARES[-1]
        if resendable and (fell or (last and chance <= GO_ON)):
            compared = resendable
            if order.any_lacks(compared, runs, runs):
                return None
            if (fall := _side_by_side(books, pairs, books.old(runs), level / 2, last)) != "held":
                return fall
    return _no_drop(books)


def _side_by_side(
    books: Books, pairs: list[Pair], old: list[Tally], level: float, last: bool
) -> Fall:
    """The old request's fresh runs deepen the baseline, and say whose fault a fall is."""
    fell = stratified(pairs, books.allowed) <= level
    if _worse_than_old(books, pairs, old):
        deeper = [(pooled(was, runs), now) for (was, now), runs in zip(pairs, old, strict=True)]
        if fell or stratified(deeper, books.allowed) <= level:
            return "dropped"
    return _blame(books, pairs, old) if fell and last else "held"


def _known_to_have_dropped(books: Books, pairs: list[Pair]) -> bool:
    """Cases known to have broken use up the allowance, and the rest do not make it good."""
    return books.allowed + books.gained < -ROUNDING and loss(pairs) > books.allowed + ROUNDING


def _no_drop(books: Books) -> Fall:
    return "drifted" if books.drift > max(0.0, books.allowed + books.gained) + ROUNDING else "held"


def _worse_than_old(books: Books, pairs: list[Pair], old: list[Tally]) -> bool:
    """The baseline stands in for a case whose old request cannot be sent."""
    sides = [(runs if runs.runs else was, now) for (was, now), runs in zip(pairs, old, strict=True)]
    return stratified(sides, books.allowed) <= SIDE_LEVEL


def _blame(books: Books, pairs: list[Pair], old: list[Tally]) -> Fall:
    """A proven fall is the change's, unless the old request is proven to have fallen as well."""
    then_and_now = [(was, runs) for was, runs in zip(books.before, old, strict=True) if runs.runs]
    old_fell = stratified(then_and_now) <= DRIFT_LEVEL
    return "drifted" if old_fell and not _worse_than_old(books, pairs, old) else "dropped"


def _in_doubt(pairs: list[Pair], allowed: float, by_rate: float, by_slips: float) -> bool:
    """Whether a category's runs so far are odd enough to pay for more."""
    excess = loss(pairs) - allowed
    if normal_tail(excess, sum(map(_variance, pairs))) <= by_rate:
        return True
    return (allowed <= ROUNDING or excess > 0) and _slips(pairs) <= by_slips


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
    variance = 0.0
    for before in books.before:
        midway = rate(before) * (1 - MODERATE_DROP / 2)
        variance += midway * (1 - midway) * (1 / before.runs + 1 / runs)
    return variance > 0 and normal_tail(MODERATE_DROP * books.passing, variance) > category_level(
        rules
    )
