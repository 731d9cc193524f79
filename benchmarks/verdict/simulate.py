"""The tables of docs/verdict.md.

python -m benchmarks.verdict.simulate [TABLE ...] [--trials N] [--reruns FOLDER]
"""

import argparse
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

from tabulate import tabulate

from benchmarks.verdict import worlds
from benchmarks.verdict.gates import Gate, GoldenGate, any_flip, five_points, one_first_run
from benchmarks.verdict.worlds import Change, World, category_times, mixture, one_case, suite

SEED = "published"
"""Tune the verdict with any other, so that the published figures stay a fair test."""
STANDARD = suite(mixture())
OURS = GoldenGate()
NO_OLD_SIDE = GoldenGate(old_side=False)
SIMPLE: dict[str, Gate] = {"any flip": any_flip, "3 runs, 5 points": five_points}

CHANGES: dict[str, Change] = {
    "none": worlds.nothing,
    "one case now always fails": one_case(0.0),
    "the same, while the rest improve": worlds.one_breaks_rest_improve,
    "one case falls from always to 30%": one_case(0.3),
    "one case falls from 90% to never": one_case(0.0, start=0.9),
    "one category x0.69": category_times(0.69),
    "one category x0.85": category_times(0.85),
    "one category x0.95": category_times(0.95),
    "every case now fails": worlds.every_case_fails,
}
SHAPES: dict[str, World] = {
    "10 cases, 1 category": suite(mixture(), 10, 1),
    "30 cases, 1 category": suite(mixture(), 30, 1),
    "30 cases, 3 categories": suite(mixture(), 30, 3),
    "180 cases, 1 category": suite(mixture(), 180, 1),
    "180 cases, 40 categories": suite(mixture(), 180, 40),
    "2,000 cases, 1 category": suite(mixture(), 2000, 1),
    "2,000 cases, 40 categories": suite(mixture(), 2000, 40),
    "60% flaky": suite(mixture(flaky=0.6)),
    "every case at 99%": suite(lambda _: 0.99),
    "every case at 95%": suite(lambda _: 0.95),
    "every case at 50%": suite(lambda _: 0.5),
    "5 of 40 cases at 70%": worlds.five_of_forty,
    "a noisy judge over fixed outputs": suite(worlds.noisy_judge),
}


class Measure(NamedTuple):
    blocked: float
    calls: float
    update_calls: float
    rounds: float
    most_rounds: int


class Row(NamedTuple):
    label: str
    world: World
    change: Change
    gates: Mapping[str, Gate]


def measure(world: World, change: Change, gate: Gate, trials: int, seed: str = "") -> Measure:
    outcomes = []
    for trial in range(trials):
        random = Random(f"{seed}{trial}")
        cases = world(random)
        change(cases, random)
        outcomes.append(gate(cases, random))
    blocked, calls, update_calls, rounds = zip(*outcomes, strict=True)
    return Measure(fmean(blocked), fmean(calls), fmean(update_calls), fmean(rounds), max(rounds))


def both(**settings: object) -> dict[str, Gate]:
    ours = replace(OURS, **settings)  # type: ignore[arg-type]
    return {"default": ours, "no old side": replace(ours, old_side=False)}


def against(gates: Mapping[str, Gate], *changes: int) -> list[Row]:
    listed = list(CHANGES.items())
    return [Row(listed[n][0], STANDARD, listed[n][1], gates) for n in changes or range(len(listed))]


def policies() -> list[Row]:
    none, fall = worlds.nothing, category_times(0.85)
    steady = suite(mixture(flaky=0, failing=0.15))
    return [
        Row("every case critical", STANDARD, none, both(critical=True)),
        Row("floors exactly at the true rates", STANDARD, none, both(floor=0)),
        Row("the same, 60% flaky", SHAPES["60% flaky"], none, both(floor=0)),
        Row("the same, every case at 95%", SHAPES["every case at 95%"], none, both(floor=0)),
        Row("the same, 10 cases", SHAPES["10 cases, 1 category"], none, both(floor=0)),
        Row("floors 5 points under the true rates", STANDARD, none, both(floor=-0.05)),
        Row("`--fresh`", STANDARD, none, both(fresh=True)),
        Row(
            "`max_drop: 0.15`, one category x0.85",
            STANDARD,
            fall,
            both(max_drop=0.15, max_regressed_cases=None),
        ),
        Row("one floor 5 points too high", suite(mixture(), 30, 1), none, both(floor=0.05)),
        Row("one floor 10 points too high", suite(mixture(), 30, 1), none, both(floor=0.1)),
        Row("floors 1 point too high, steady target", steady, none, both(floor=0.01)),
    ]


def drift() -> list[Row]:
    gates = {**both(), "`--fresh`": replace(OURS, fresh=True)}
    return [
        Row("one case drifts to never", STANDARD, one_case(0.0, drift=True), gates),
        Row("one case drifts to 30%", STANDARD, one_case(0.3, drift=True), gates),
        Row("one category drifts x0.5", STANDARD, category_times(0.5, drift=True), gates),
        Row("one category drifts x0.69", STANDARD, category_times(0.69, drift=True), gates),
        Row("one category drifts x0.85", STANDARD, category_times(0.85, drift=True), gates),
    ]


def tables(reruns: Path | None) -> dict[str, list[Row]]:
    files = sorted(reruns.glob("*.jsonl")) if reruns else []
    compared = {**both(), **SIMPLE}
    trade_offs: dict[str, Gate] = {
        "default": OURS,
        "baseline of 5": replace(OURS, baseline=5),
        "baseline of 16": replace(OURS, baseline=16),
        "one first run": one_first_run(OURS),
        "one first run, baseline of 16": one_first_run(replace(OURS, baseline=16)),
    }
    return {
        "reach": against(compared),
        "shapes": [Row(name, world, worlds.nothing, compared) for name, world in SHAPES.items()],
        "reruns": [Row(file.stem, worlds.reruns(file), worlds.nothing, compared) for file in files],
        "policies": policies(),
        "drift": drift(),
        "fixed": against(
            {f"`repeats: {n}`": GoldenGate(repeats=n) for n in (1, 3, 5, 10)}, 0, 1, 5, 6
        ),
        "trade-offs": against(trade_offs, 0, 3, 6),
        "small": [
            Row(
                f"{size} cases, x{factor}",
                suite(mixture(), size * 6),
                category_times(factor),
                both(),
            )
            for size in (3, 10, 20)
            for factor in (0.69, 0.85)
        ],
    }


def cell(result: Measure, gate: Gate, detail: bool) -> str:
    if gate in SIMPLE.values() or getattr(gate, "repeats", None):
        return f"{result.blocked:.1%}"
    text = f"{result.blocked:.1%} at {result.calls:.2f}"
    if detail:
        text += f", {result.rounds:.1f} rounds (most {result.most_rounds})"
        text += f", baseline {result.update_calls:g}"
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of: {', '.join(tables(None))}")
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--seed", default=SEED)
    parser.add_argument("--detail", action="store_true", help="add rounds and the baseline's cost")
    parser.add_argument("--reruns", type=Path, help='JSONL files of {"id", "trials": "1101"}')
    args = parser.parse_args()
    for name, rows in tables(args.reruns).items():
        if not rows or (args.tables and name not in args.tables):
            continue
        lines = [[row.label] for row in rows]
        for line, row in zip(lines, rows, strict=True):
            for gate in row.gates.values():
                result = measure(row.world, row.change, gate, args.trials, args.seed)
                line.append(cell(result, gate, args.detail))
        print(tabulate(lines, [name, *rows[0].gates], "github"), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
