"""One simulated pull request, judged by the real verdict code or by a simple rule."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.verdict.worlds import Case
from gate.verdict.evidence import Evidence, Rules, Ruling, Tally
from gate.verdict.policy import broken_rules
from gate.verdict.referee import assess, baseline_runs


class Outcome(NamedTuple):
    blocked: bool
    calls: float
    """Per case, as is the next."""
    update_calls: float
    rounds: int = 1


Gate = Callable[[list[Case], Random], Outcome]
Sampler = Callable[[Case, str, int], list[bool]]
"""So many more runs of a case, on the side `before`, `old` or `new`."""


def run(case: Case, chance: float, times: int, random: Random) -> list[bool]:
    if case.recorded and times > 0:
        real, case.recorded = case.recorded[:times], case.recorded[times:]
        return real + run(case, chance, times - len(real), random)
    if chance in (0, 1):
        return [chance == 1] * times
    return [random.random() < chance for _ in range(times)]


def by_category(cases: list[Case]) -> dict[str, list[Case]]:
    categories = defaultdict(list)
    for case in cases:
        categories[case.category].append(case)
    return categories


@dataclass(frozen=True)
class GoldenGate:
    old_side: bool = True
    repeats: int | None = None
    baseline: int | None = None
    """Runs in the baseline, if it was not recorded with these settings."""
    fresh: bool = False
    critical: bool = False
    """Every case is."""
    floor: float | None = None
    """Each category's `min_pass_rate` is this far above its true rate."""
    max_drop: float = 0.0
    max_regressed_cases: int | None = 0

    def __call__(self, cases: list[Case], random: Random) -> Outcome:
        return self.judge(cases, lambda case, side, n: run(case, getattr(case, side), n, random))

    def judge(self, cases: list[Case], sample: Sampler) -> Outcome:
        categories = by_category(cases)
        rules = Rules(
            len(cases), len(categories), self.max_drop, repeats=self.repeats, fresh=self.fresh
        )
        rulings, calls, update_calls, rounds = {}, 0, 0, 0
        for name, members in categories.items():
            depth = self.baseline or baseline_runs(len(members), rules)
            evidence = [self._record(case, depth, sample) for case in members]
            if self.floor is not None:
                true_rate = sum(case.before for case in members) / len(members)
                rules = replace(rules, min_pass_rate=min(1.0, true_rate + self.floor))
            rulings[name], taken = check(members, evidence, rules, sample)
            calls += sum(len(case.new) + len(case.old) for case in evidence)
            update_calls += depth * len(members)
            rounds = max(rounds, taken)
        blocked = bool(broken_rules(rulings, self.max_regressed_cases))
        return Outcome(blocked, calls / len(cases), update_calls / len(cases), rounds)

    def _record(self, case: Case, depth: int, sample: Sampler) -> Evidence:
        before = Tally(depth, sum(sample(case, "before", depth)))
        return Evidence(
            case.id,
            before,
            critical=self.critical,
            was_critical=self.critical,
            resendable=self.old_side,
        )


def check(
    cases: list[Case], evidence: list[Evidence], rules: Rules, sample: Sampler
) -> tuple[Ruling, int]:
    """One category's ruling, and the rounds of calls it took."""
    known = {case.id: (case, seen) for case, seen in zip(cases, evidence, strict=True)}
    rounds = 0
    while not isinstance(answer := assess(evidence, rules), Ruling):
        rounds += 1
        for draw in answer:
            case, seen = known[draw.id]
            seen.new += sample(case, "new", draw.new - len(seen.new))
            seen.old += sample(case, "old", draw.old - len(seen.old))
    return answer, rounds


def one_first_run(gate: GoldenGate) -> Gate:
    """Ours, had it started with a single run of every case."""

    def judge(cases: list[Case], random: Random) -> Outcome:
        with patch("gate.verdict.referee._first_look", lambda *_: 1):
            return gate(cases, random)

    return judge


def any_flip(cases: list[Case], random: Random) -> Outcome:
    """One run each; fail on any case that passed before and fails now."""
    flips = (
        run(case, case.before, 1, random)[0] > run(case, case.new, 1, random)[0] for case in cases
    )
    return Outcome(any(flips), 1, 1)


def five_points(cases: list[Case], random: Random) -> Outcome:
    """Three runs each; fail on a category that is more than five points down."""

    def lost(case: Case) -> int:
        return sum(run(case, case.before, 3, random)) - sum(run(case, case.new, 3, random))

    categories = by_category(cases).values()
    return Outcome(any(sum(map(lost, some)) > 0.05 * 3 * len(some) for some in categories), 3, 3)
