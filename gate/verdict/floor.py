"""One category: is it really under `min_pass_rate`?"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil, log

from gate.verdict.alike import Kind, census, count
from gate.verdict.cases import standing
from gate.verdict.evidence import Rules, Tally
from gate.verdict.plan import DEEPEST, Order, category_level, category_looks
from gate.verdict.statistics import ROUNDING, binomial, is_mixed, normal_tail, rate, tally

LOOKS = 3
GO_ON = 0.3


@dataclass(slots=True)
class Floor:
    """The floor in cases' worth of passing, less what the cases without noise supply."""

    needed: float
    live: list[Kind] = field(default_factory=list)
    reused: list[Kind] = field(default_factory=list)
    """Reused cases whose baseline runs were mixed."""

    def tallies(self, runs: Mapping[str, int] | None = None) -> Counter[Tally]:
        """How many cases had each result, on so many runs of each or on all."""
        runs = runs or {}
        seen = census((tally(case.new[: runs.get(case.id)]), case.cases) for case in self.live)
        return seen + census((standing(case), case.cases) for case in self.reused)

    def shortfall(self, tallies: Counter[Tally]) -> float:
        return self.needed - sum(rate(runs) * cases for runs, cases in tallies.items())


def lay_floor(cases: Sequence[Kind], unjudged: set[str], min_pass_rate: float) -> Floor:
    counted = [case for case in cases if not case.accepted]
    floor = Floor(needed=min_pass_rate * count(counted))
    for case in counted:
        if case.id in unjudged:
            floor.needed -= case.cases  # it might have passed
        elif case.source == "live":
            floor.live.append(case)
        elif is_mixed(standing(case)):
            floor.reused.append(case)
        else:
            floor.needed -= rate(standing(case)) * case.cases
    return floor


def chance_of_shortfall(floor: Floor, runs: Mapping[str, int] | None = None) -> float:
    """The chance of a rate this low, if the category is exactly on its floor."""
    tallies = floor.tallies(runs)
    short = floor.shortfall(tallies)
    if short <= ROUNDING:
        return 1.0
    if not tallies:
        return 0.0
    # The noise seen within cases, plus that of the missing passes, were they merely unlucky.
    noise = sum(
        (rate(t) * (1 - rate(t)) / (t.runs - 1) if t.runs > 1 else 0.25) * cases
        for t, cases in tallies.items()
    )
    fewest = min(t.runs for t in tallies)
    chance = normal_tail(short, noise + short / fewest)
    if any(t.runs != fewest for t in tallies):
        return chance
    # No mix of cases with this mean is noisier than one coin tossed for them all.
    total = Tally(fewest * tallies.total(), sum(t.passes * n for t, n in tallies.items()))
    return min(chance, binomial(total, floor.needed / tallies.total()))


def short_if_steady(floor: Floor) -> bool:
    """It is under its floor unless a case that never passed sometimes does."""
    ever_passed = sum(cases for runs, cases in floor.tallies().items() if runs.passes)
    return floor.needed - ever_passed > ROUNDING


def investigate_floor(
    floor: Floor, first: Mapping[str, int], size: int, rules: Rules, order: Order
) -> bool | None:
    """The answer after each live case's `first` runs, or None once more have been ordered."""
    level = category_level(rules) / LOOKS
    if not floor.live:
        return short_if_steady(floor) or chance_of_shortfall(floor) <= level
    hopeless = _failures_alone_break_it(floor, level, order)
    if hopeless is not False:
        return hopeless
    if floor.shortfall(floor.tallies(first)) <= ROUNDING:
        return False
    for runs in category_looks(size):
        if order.any_lacks(floor.live, runs):
            return None
        chance = chance_of_shortfall(floor, dict.fromkeys(first, runs))
        if chance <= level or chance > GO_ON:
            return chance <= level
    return False


def _failures_alone_break_it(floor: Floor, level: float, order: Order) -> bool | None:
    """Grant every other case a perfect score, and run again only those that failed at first."""
    failing = [case for case in floor.live if not case.new[0]]
    needed = floor.needed - (count(floor.live) - count(failing)) - count(floor.reused)
    if needed <= ROUNDING:
        return False
    if not failing:
        return True
    again = min(DEEPEST - 1, ceil(-log(max(level, 1e-300)) / needed))
    if order.any_lacks(failing, 1 + again):
        return None
    passes = sum(sum(case.new[1 : 1 + again]) * case.cases for case in failing)
    fresh = Tally(again * count(failing), passes)
    return passes == 0 or binomial(fresh, needed / count(failing)) <= level
