"""A quick, seeded cut of benchmarks/verdict. The limits leave room for so few trials."""

from pathlib import Path

import pytest

from benchmarks.verdict import worlds
from benchmarks.verdict.gates import GoldenGate
from benchmarks.verdict.simulate import CHANGES, NO_OLD_SIDE, OURS, SHAPES, STANDARD, measure

RERUNS = Path(__file__).parents[3] / "shared" / "data" / "repeats"


@pytest.mark.parametrize("gate", [OURS, NO_OLD_SIDE], ids=["old side", "no old side"])
def test_an_unchanged_system_passes_cheaply(gate):
    result = measure(STANDARD, worlds.nothing, gate, 300)
    assert result.blocked <= 0.01
    assert result.calls <= 2.25
    assert result.rounds <= 3


@pytest.mark.parametrize(
    ("change", "trials", "at_least"),
    [
        ("one case now always fails", 40, 1.0),
        ("the same, while the rest improve", 40, 1.0),
        ("one case falls from always to 30%", 150, 0.85),
        ("one case falls from 90% to never", 60, 0.9),
        ("one category x0.69", 40, 1.0),
        ("one category x0.85", 100, 0.95),
    ],
)
def test_a_real_change_is_blocked(change, trials, at_least):
    assert measure(STANDARD, CHANGES[change], OURS, trials).blocked >= at_least


@pytest.mark.parametrize("shape", [name for name in SHAPES if "2,000" not in name])
def test_false_alarms_on_other_shapes(shape):
    assert measure(SHAPES[shape], worlds.nothing, OURS, 50).blocked <= 0.02


@pytest.mark.parametrize(
    "gate", [GoldenGate(critical=True), GoldenGate(floor=0)], ids=["critical", "floors"]
)
def test_false_alarms_under_stricter_policies(gate):
    assert measure(SHAPES["30 cases, 1 category"], worlds.nothing, gate, 300).blocked <= 0.01


def test_drift_is_not_blamed_on_the_change():
    assert measure(STANDARD, worlds.category_times(0.69, drift=True), OURS, 50).blocked <= 0.04


@pytest.mark.skipif(not RERUNS.is_dir(), reason="the published reruns are not on this machine")
def test_false_alarms_on_real_reruns():
    files = sorted(RERUNS.glob("*.jsonl"))
    rates = [measure(worlds.reruns(file), worlds.nothing, OURS, 5).blocked for file in files]
    assert sum(rates) / len(rates) <= 0.03
