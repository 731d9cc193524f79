"""What each kind of evidence is ruled to mean, with scripted runs."""

import subprocess
import sys
from dataclasses import replace
from itertools import cycle
from random import Random

import pytest

from gate.verdict.evidence import CaseRuling, Evidence, Rules, Ruling, Tally
from gate.verdict.plan import DEEPEST
from gate.verdict.policy import Breach, broken_rules
from gate.verdict.referee import assess, baseline_runs, settle

ALWAYS, NEVER = Tally(8, 8), Tally(8, 0)
REGRESSED = CaseRuling("regressed", counts=True)


def steady(count, before=ALWAYS, prefix="c", **fields):
    return [Evidence(f"{prefix}{n}", before, **fields) for n in range(count)]


def judge(cases, new=None, old=None, between=lambda: None, **policy):
    """Run to a ruling. `new` and `old` give a case's results, as "110", over and over."""
    rules = Rules(**{"suite_cases": len(cases), "suite_categories": 1, **policy})
    by_id = {case.id: case for case in cases}
    scripts = [{name: cycle((side or {}).get(name, "1")) for name in by_id} for side in (new, old)]
    for _ in range(20):
        answer = assess(cases, rules)
        if isinstance(answer, Ruling):
            assert assess(cases, rules) == answer
            return answer
        assert len({draw.id for draw in answer}) == len(answer) > 0
        for draw in answer:
            case = by_id[draw.id]
            assert draw.new > len(case.new) or draw.old > len(case.old)
            assert not case.unjudged and case.source != "reused"
            assert case.resendable or not draw.old
            for runs, wanted, script in zip((case.new, case.old), draw[1:], scripts, strict=True):
                runs += [next(script[case.id]) == "1" for _ in range(wanted - len(runs))]
        between()
    pytest.fail("no ruling")


def failing(count):
    return {f"c{n}": "0" for n in range(count)}


def broken(ruling, max_regressed_cases=0):
    return {breach.rule for breach in broken_rules({"c": ruling}, max_regressed_cases)}


def test_an_unchanged_category_takes_two_runs_of_passing_cases_and_one_of_the_rest():
    cases = [*steady(29), Evidence("hard", NEVER)]
    ruling = judge(cases, {"hard": "0"})
    assert [len(case.new) for case in cases] == [2] * 29 + [1]
    assert set(ruling.cases.values()) == {CaseRuling("unchanged")}
    assert not broken(ruling) and not ruling.too_small


@pytest.mark.parametrize("resendable", [False, True])
@pytest.mark.parametrize("depth", [1, 2, 3, 8, 16])
@pytest.mark.parametrize("size", [1, 3, 2000])
def test_a_broken_case_blocks_whatever_the_baseline(size, depth, resendable):
    cases = steady(size, Tally(depth, depth), resendable=resendable)
    ruling = judge(cases, failing(1))
    assert ruling.cases["c0"] == REGRESSED
    assert broken(ruling) == {"max_drop", "max_regressed_cases"}
    assert all(len(case.new) <= 4 for case in cases[1:])
    if resendable or depth != 2:
        assert ruling.unconfirmed == (depth == 1 and not resendable)


def test_changes_are_named():
    cases = [
        *steady(30),
        Evidence("fixed", NEVER),
        Evidence("lucky", NEVER),
        Evidence("shaky", Tally(8, 5)),
        Evidence("lost", Tally(8, 7)),
        Evidence("added", None),
    ]
    ruling = judge(cases, {"c0": "0" + "1" * 99, "lucky": "1000", "lost": "0", "added": "0"})
    changes = {name: case.change for name, case in ruling.cases.items()}
    assert {name: change for name, change in changes.items() if change != "unchanged"} == {
        "c0": "flaky",
        "fixed": "improved",
        "lucky": "flaky",
        "shaky": "flaky",
        "lost": "regressed",
        "added": "new",
    }


def test_a_fix_elsewhere_holds_the_category_but_does_not_hide_the_case():
    ruling = judge([*steady(30), Evidence("fixed", NEVER)], failing(1))
    assert broken(ruling) == {"max_regressed_cases"}


def test_the_old_request_proves_a_partial_fall():
    assert judge(steady(30, resendable=True), {"c0": "001"}).cases["c0"] == REGRESSED


@pytest.mark.parametrize("depth", [1, 8])
@pytest.mark.parametrize("fresh", [False, True])
def test_drift_blocks_only_when_fresh(fresh, depth):
    cases = steady(30, Tally(depth, depth), resendable=True)
    ruling = judge(cases, failing(2), failing(2), fresh=fresh)
    assert ruling.cases["c0"] == CaseRuling("drifted", counts=fresh)
    assert bool(broken(ruling)) == fresh
    assert ruling.drifted != fresh


@pytest.mark.parametrize("old", ["0001" + "1" * 99, "01", "00111"])
@pytest.mark.parametrize("depth", [1, 8])
def test_bad_luck_on_the_old_side_does_not_excuse_a_break(old, depth):
    cases = steady(30, Tally(depth, depth), resendable=True)
    assert judge(cases, failing(1), {"c0": old}).cases["c0"] == REGRESSED


def one_in_five():
    return {f"c{n}": "11110"[n % 5 :] + "11110"[: n % 5] for n in range(30)}


@pytest.mark.parametrize(
    ("old", "fresh", "dropped"),
    [({}, False, True), (one_in_five(), False, False), (one_in_five(), True, True)],
)
def test_a_category_that_sags_is_blamed_on_the_change_or_the_provider(old, fresh, dropped):
    cases = [*steady(30, resendable=True), Evidence("edited", ALWAYS)]
    ruling = judge(cases, one_in_five(), old, fresh=fresh)
    assert (ruling.dropped, ruling.drifted) == (dropped, not dropped)
    assert not any(case.counts for case in ruling.cases.values())
    assert ruling.shown_runs >= 4


def test_when_the_old_model_is_gone_the_baseline_decides():
    cases = steady(30, resendable=True)

    def lose_the_old_model():
        if cases[0].old:
            cases[0].resendable, cases[0].old = False, []

    assert judge(cases, failing(1), between=lose_the_old_model).cases["c0"] == REGRESSED


@pytest.mark.parametrize("repeats", [None, 1, 3])
@pytest.mark.parametrize("source", ["live", "exact"])
@pytest.mark.parametrize(("lost", "dropped"), [(3, False), (4, True)])
def test_exactly_at_max_drop_and_at_the_floor_passes(lost, dropped, source, repeats):
    cases = steady(10, source=source)
    ruling = judge(cases, failing(lost), max_drop=0.3, min_pass_rate=0.7, repeats=repeats)
    assert (ruling.dropped, ruling.below_floor) == (dropped, dropped)
    assert source == "live" or all(len(case.new) == 1 for case in cases)


def test_limits_survive_float_error():
    for size in (100, 300):
        for percent in range(1, 100):
            lost, limits = size * percent // 100, (percent / 100, (100 - percent) / 100)
            for extra in (0, 1):
                cases = steady(size, Tally(1, 1), source="exact")
                for n, case in enumerate(cases):
                    case.new = [n >= lost + extra]
                ruling = settle(cases, Rules(size, 1, *limits))
                assert ruling.dropped == ruling.below_floor == bool(extra)


def test_reused_cases_count_in_the_rate_and_cost_nothing():
    def category():
        return [*steady(2), *steady(8, prefix="r", source="reused")]

    assert not judge(category(), failing(1), max_drop=0.1, min_pass_rate=0.9).dropped
    assert broken(judge(category(), failing(2), max_drop=0.1, min_pass_rate=0.9), None) == {
        "max_drop",
        "min_pass_rate",
    }
    assert isinstance(assess(steady(3, source="reused"), Rules(0, 0)), Ruling)


@pytest.mark.parametrize("repeats", [None, 1])
def test_an_unjudged_case_is_an_error_and_breaks_no_rule(repeats):
    cases = steady(3, critical=True)
    cases[0].unjudged, cases[0].new = True, [False] * 20
    ruling = judge(cases, min_pass_rate=1.0, repeats=repeats)
    assert ruling.cases["c0"] == CaseRuling("error")
    assert not broken(ruling)


@pytest.mark.parametrize(
    ("size", "fails", "floor"), [(1, 1, 0.1), (3, 1, 0.7), (8, 1, 0.9), (200, 21, 0.9)]
)
@pytest.mark.parametrize("repeats", [None, 1, 3])
def test_a_steady_target_under_its_floor_blocks(size, fails, floor, repeats):
    ruling = judge(steady(size, None), failing(fails), min_pass_rate=floor, repeats=repeats)
    assert broken(ruling) == {"min_pass_rate"}


def test_one_unlucky_run_does_not_break_a_floor():
    assert not broken(judge(steady(2), {"c0": "0" + "1" * 99}, min_pass_rate=0.9))


@pytest.mark.parametrize(
    ("before", "was_critical", "runs", "blocks"),
    [
        (ALWAYS, True, "0", True),
        (ALWAYS, True, "0" + "1" * 99, False),
        (Tally(8, 4), True, "0", True),
        (Tally(8, 4), True, "001", False),
        (NEVER, True, "0", False),
        (NEVER, False, "0", True),
        (None, False, "0", True),
        (None, False, "00001", True),
        (None, False, "0011111111", False),
    ],
)
def test_critical_cases(before, was_critical, runs, blocks):
    cases = [Evidence("c0", before, critical=True, was_critical=was_critical)]
    ruling = judge(cases, {"c0": runs}, max_drop=1.0)
    assert broken(ruling, None) == ({"critical"} if blocks else set())
    assert not ruling.unconfirmed


def test_a_reused_case_that_is_newly_critical_must_have_passed():
    cases = [Evidence("c0", NEVER, "reused", critical=True)]
    assert broken(judge(cases)) == {"critical"}


def test_what_is_accepted_is_named_but_does_not_block():
    cases = steady(5, critical=True)
    cases[0].accepted = True
    ruling = judge(cases, failing(1), min_pass_rate=0.9)
    assert ruling.cases["c0"] == CaseRuling("regressed")
    assert not broken(ruling)
    assert not broken(judge(steady(5), failing(3), accepted=True))


@pytest.mark.parametrize("repeats", [1, 2, 3, 10])
def test_fixed_repeats_draw_exactly_that_and_block_a_broken_case(repeats):
    depth = baseline_runs(30, Rules(30, 1, repeats=repeats))
    cases = steady(30, Tally(depth, depth), resendable=True)
    ruling = judge(cases, failing(1), repeats=repeats)
    assert depth == repeats
    assert {(len(case.new), len(case.old)) for case in cases} == {(repeats, 0)}
    assert ruling.cases["c0"] == REGRESSED
    assert ruling.unconfirmed == (repeats < 10)


@pytest.mark.parametrize("size", [1, 30])
def test_two_of_three_is_flaky(size):
    ruling = judge(steady(size, Tally(3, 3)), {"c0": "101"}, repeats=3, min_pass_rate=0.9)
    assert ruling.cases["c0"] == CaseRuling("flaky")
    assert not broken(ruling)


def test_only_a_small_live_category_is_too_small():
    assert judge(steady(2)).too_small
    assert not judge(steady(2, source="exact")).too_small
    assert not judge(steady(1) + steady(30, prefix="r", source="reused")).too_small


def test_settle_ignores_order_and_calls_a_case_without_runs_an_error():
    def ruling(runs):
        cases = steady(30, new=runs)
        return settle([*cases, Evidence("unrun", ALWAYS)], Rules(31, 1))

    first, last = ruling([False] * 2 + [True] * 6), ruling([True] * 6 + [False] * 2)
    assert first == last
    assert first.dropped and first.shown_runs == 8
    assert first.cases["unrun"].change == "error"


def test_regressed_cases_are_counted_across_categories():
    rulings = {
        name: judge(steady(5, prefix=name), {f"{name}0": "0"}, max_drop=0.5) for name in "ab"
    }
    assert broken_rules(rulings, 2) == broken_rules(rulings, None) == []
    assert broken_rules(rulings, 1) == [Breach("max_regressed_cases", None, ("a0", "b0"))]


@pytest.mark.parametrize("seed", range(10))
def test_any_mix_of_cases_and_mishaps_ends_in_a_ruling(seed):
    random = Random(seed)

    def some_case(n):
        runs = random.choice([1, 2, 8, 16])
        before = Tally(runs, random.choice([0, runs, runs, random.randint(0, runs)]))
        source = random.choice(["live", "live", "live", "exact", "reused"])
        case = Evidence(
            f"c{n}", before, source, *(random.random() < p for p in (0.2, 0.5, 0.1, 0.7))
        )
        return replace(case, before=None) if source != "reused" and random.random() < 0.1 else case

    def scripts():
        marks = (random.choice(["0", "1", "1", "01", "0111", "0001"]) for _ in cases)
        return {c.id: random.choices(m, k=DEEPEST) for c, m in zip(cases, marks, strict=True)}

    def mishap():
        if random.random() < 0.3:
            random.choice(cases).unjudged = True
        random.choice(cases).resendable = False

    for _ in range(30):
        cases = [some_case(n) for n in range(random.choice([1, 2, 5, 40]))]
        policy = {
            "max_drop": random.choice([0, 0.1, 1]),
            "min_pass_rate": random.choice([None, 0, 0.5, 0.9, 1]),
            "false_alarm_rate": random.choice([1e-9, 0.01, 0.5]),
            "repeats": random.choice([None, None, None, 1, 3]),
            "fresh": random.random() < 0.3,
        }
        ruling = judge(cases, scripts(), scripts(), mishap, **policy)
        for case in cases:
            assert (ruling.cases[case.id].change == "error") == case.unjudged
            assert max(len(case.new), len(case.old)) <= DEEPEST
        assert settle(cases, Rules(40, 1, **policy)).cases.keys() == ruling.cases.keys()


def test_steady_and_exact_runs_do_not_import_numpy():
    program = """
import sys
from gate.verdict.evidence import *
from gate.verdict.referee import assess
live = [Evidence(str(n), Tally(8, 8), new=[True] * 2) for n in range(30)]
exact = Evidence("x", Tally(1, 1), "exact", new=[False])
assert not assess(live, Rules(30, 1, min_pass_rate=0.9)).dropped
assert assess([exact], Rules(1, 1, min_pass_rate=0.9)).dropped
assert "numpy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("resendable", [False, True])
def test_a_wrecked_prompt_is_not_paid_for_at_full_depth(resendable):
    cases = steady(2000, resendable=resendable)
    ruling = judge(cases, failing(2000))
    assert set(ruling.cases.values()) == {REGRESSED}
    assert max(len(case.new) for case in cases) == 5


def test_a_break_is_still_found_while_the_provider_shakes_the_rest():
    cases = steady(30, resendable=True)
    shaken = {f"c{n}": "0011" for n in range(1, 30)}
    ruling = judge(cases, shaken | failing(1), shaken)
    assert [name for name, case in ruling.cases.items() if case.counts] == ["c0"]
