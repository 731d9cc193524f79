"""One category: did its pass rate really fall by more than `max_drop`?"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from gate.verdict.alike import Kind, census, count
from gate.verdict.cases import Finding
from gate.verdict.evidence import Rules, Tally
from gate.verdict.plan import SIDE_LEVEL, Order, category_level, category_looks
from gate.verdict.statistics import (
    ROUNDING,
    Pairs,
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
    open: list[Kind] = field(default_factory=list)
    before: list[Tally] = field(default_factory=list)
    drifted: list[Kind] = field(default_factory=list)

    def pairs(
        self, reference: Iterable[Tally], now: Iterable[Tally]
    ) -> Counter[tuple[Tally, Tally]]:
        """Both list a result for each of `open`. A case with no runs on a side is left out."""
        sides = zip(reference, now, self.open, strict=True)
        return census(((a, b), case.cases) for a, b, case in sides if a.runs and b.runs)

    def new(self, runs: int | None = None) -> list[Tally]:
        return [tally(case.new[:runs]) for case in self.open]

    def old(self, runs: int | None = None) -> list[Tally]:
        return [tally(case.old[:runs] if case.resendable else []) for case in self.open]


def keep_books(cases: Sequence[Kind], findings: Mapping[str, Finding], rules: Rules) -> Books:
    compared = [(case, case.before) for case in cases if case.before and not case.accepted]
    books = Books(
        allowed=rules.max_drop * count(case for case, _ in compared),
        passing=sum(rate(before) * case.cases for case, before in compared),
    )
    for case, before in compared:
        finding = findings[case.id]
        if finding.change == "error" or case.source == "reused":
            continue
        lost = (rate(before) - rate(tally(case.new))) * case.cases
        if case.source == "exact" or finding.broke:
            books.allowed -= lost
        elif finding.change == "drifted":
            books.drift += lost
            books.drifted.append(case)
        else:
            books.open.append(case)
            books.before.append(before)
            books.gained += case.cases * (finding.change == "improved")
    return books


def weigh_fall(books: Books, rules: Rules) -> Fall:
    """The answer on the runs there are."""
    pairs = books.pairs(books.before, books.new())
    if _known_to_have_dropped(books, pairs):
        return "dropped"
    if stratified(pairs, books.allowed) > category_level(rules):
        return _no_drop(books)
    return "dropped" if rules.fresh else _blame(books, None)


def investigate_fall(
    books: Books, first: Mapping[str, int], size: int, rules: Rules, order: Order
) -> Fall | None:
    """The answer after each open case's `first` runs, or None once more have been ordered."""
    seen = (tally(case.new[: first[case.id]]) for case in books.open)
    pairs = books.pairs(books.before, seen)
    if _known_to_have_dropped(books, pairs):
        return "dropped"
    resendable = [case for case in books.open if case.resendable]
    compared: list[Kind] = []
    for runs, screen, share in zip(category_looks(size), SCREENS, LOOK_SHARES, strict=True):
        if not _in_doubt(pairs, books.allowed, *screen):
            break
        if order.any_lacks(books.open, runs) | order.any_lacks(compared, runs, runs):
            return None
        pairs, level = books.pairs(books.before, books.new(runs)), category_level(rules) * share
        chance = stratified(pairs, books.allowed)
        fell = chance <= level
        if _known_to_have_dropped(books, pairs) or (fell and (rules.fresh or not resendable)):
            return "dropped"
        last = share == LOOK_SHARES[-1]
        if resendable and (fell or (last and chance <= GO_ON)):
            compared = resendable
            if order.any_lacks(compared, runs, runs):
                return None
            if (fall := _side_by_side(books, runs, level / 2, last)) != "held":
                return fall
    return _no_drop(books)


def _side_by_side(books: Books, runs: int, level: float, last: bool) -> Fall:
    """The old request's fresh runs deepen the baseline, and say whose fault a fall is."""
    new, old = books.new(runs), books.old(runs)
    fell = stratified(books.pairs(books.before, new), books.allowed) <= level
    if _worse_than_old(books, runs):
        deeper = books.pairs(map(pooled, books.before, old), new)
        if fell or stratified(deeper, books.allowed) <= level:
            return "dropped"
    return _blame(books, runs) if fell and last else "held"


def _known_to_have_dropped(books: Books, pairs: Pairs) -> bool:
    """Cases known to have broken use up the allowance, and the rest do not make it good."""
    return books.allowed + books.gained < -ROUNDING and loss(pairs) > books.allowed + ROUNDING


def _no_drop(books: Books) -> Fall:
    return "drifted" if books.drift > max(0.0, books.allowed + books.gained) + ROUNDING else "held"


def _worse_than_old(books: Books, runs: int | None) -> bool:
    """The baseline stands in for a case whose old request cannot be sent."""
    both = zip(books.before, books.old(runs), strict=True)
    sides = books.pairs((old if old.runs else was for was, old in both), books.new(runs))
    # Drifted cases are those where the old request did badly: to leave them out would flatter it.
    sides += census(
        ((tally(case.old[:runs]), tally(case.new[:runs])), case.cases) for case in books.drifted
    )
    return stratified(sides, books.allowed) <= SIDE_LEVEL


def _blame(books: Books, runs: int | None) -> Fall:
    """A proven fall is the change's, unless the old request is proven to have fallen as well."""
    old_fell = stratified(books.pairs(books.before, books.old(runs))) <= DRIFT_LEVEL
    return "drifted" if old_fell and not _worse_than_old(books, runs) else "dropped"


def _in_doubt(pairs: Pairs, allowed: float, by_rate: float, by_slips: float) -> bool:
    """Whether a category's runs so far are odd enough to pay for more."""
    excess = loss(pairs) - allowed
    variance = sum(_variance(*pair) * cases for pair, cases in pairs.items())
    if normal_tail(excess, variance) <= by_rate:
        return True
    return (allowed <= ROUNDING or excess > 0) and _slips(pairs) <= by_slips


def _variance(before: Tally, after: Tally) -> float:
    both = pooled(before, after)
    return rate(both) * (1 - rate(both)) * both.runs**2 / (both.runs - 1) / before.runs / after.runs


def _slips(pairs: Pairs) -> float:
    """The chance that so many cases with a perfect baseline would fail a run.

    The cases that failed just one baseline run show how often a lone failure happens here. This
    sees a small fall through the noise that the flaky cases add to the category's rate.
    """
    slips = near_misses = 0
    in_baseline = 0.0
    for (was, now), cases in pairs.items():
        if rate(was) == 1 and rate(now) < 1:
            slips += cases
            in_baseline += cases * was.runs / (was.runs + now.runs)
        elif was.passes == was.runs - 1 and is_mixed(was):
            near_misses += cases
    return binomial(Tally(slips + near_misses, near_misses), in_baseline / slips) if slips else 1.0


def too_small(books: Books, runs: int, rules: Rules) -> bool:
    """Whether a moderate drop would most likely be lost in the noise of so many runs per case."""
    variance = 0.0
    for before, case in zip(books.before, books.open, strict=True):
        midway = rate(before) * (1 - MODERATE_DROP / 2)
        variance += case.cases * midway * (1 - midway) * (1 / before.runs + 1 / runs)
    chance = normal_tail(MODERATE_DROP * books.passing, variance)
    return variance > 0 and chance > category_level(rules)
