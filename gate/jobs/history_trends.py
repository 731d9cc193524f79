"""What a grid of versions shows. A version is named by its column, and 0 is the oldest."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gate.jobs.history_grid import Grid

FALSE_FALL_RATE = 0.05
"""The chance that noise alone is shown as a fall, over all categories and versions."""
_FLAKY_FLIPS = 3
"""A case that broke and was then fixed has flipped twice, and is not flaky."""
_ROUNDING = 1e-9


@dataclass
class Fall:
    """From a category's best version to the newest, over the cases that both have."""

    version: int
    cases: int
    before: float
    after: float
    steps: int
    """How many versions since then were lower than the one before."""
    largest_step: float
    largest_step_version: int


@dataclass
class Trend:
    name: str
    cases: int
    rates: list[float | None]
    """For each version, over the cases that it had. None where it had none."""
    fall: Fall | None = None


@dataclass
class Failing:
    id: str
    category: str
    runs: int
    passes: int
    version: int
    """The first of its present row of failing versions."""
    since: Literal["broke", "added", "start"]
    """It had passed before that version; or that one added it; or that one is the oldest."""


@dataclass
class Flaky:
    id: str
    category: str
    versions: int
    mixed: int
    """Versions in which it passed some runs and failed others."""
    flips: int
    """Times that it went from passing every run to not doing so, or back."""
    rate: float


def overall(grid: Grid) -> Trend:
    totals = [np.sum(list(version.values()), axis=0) for version in grid.rates]
    return Trend("Overall", len(grid.cases), [_mean(*total) for total in totals])


def _mean(total: float, cases: int) -> float:
    return round(float(total / cases), 12)


def categories(grid: Grid) -> list[Trend]:
    """The newest version's categories: the furthest fallen first, then the lowest."""
    members = defaultdict(list)
    for row, case in enumerate(grid.cases):
        members[case.category].append(row)
    z = NormalDist().inv_cdf(1 - FALSE_FALL_RATE / (len(members) * len(grid.rates)))
    trends = [
        Trend(
            name,
            len(rows),
            [_mean(*version[name]) if name in version else None for version in grid.rates],
            _fall(grid.runs[rows], grid.passes[rows], z),
        )
        for name, rows in members.items()
    ]
    return sorted(
        trends, key=lambda t: (t.fall.after - t.fall.before if t.fall else 0, t.rates[-1], t.name)
    )


def _fall(runs: NDArray[np.int16], passes: NDArray[np.int16], z: float) -> Fall | None:
    """Comparing the same cases keeps a category from falling just because it got harder ones."""
    had = runs > 0
    rates = passes / np.maximum(runs, 1)
    loss = ((rates - rates[:, -1:]) * had).sum(axis=0)
    real = loss > z * _noise(runs, passes) + _ROUNDING
    if not real.any():
        return None
    mean_loss = real * loss / np.maximum(had.sum(axis=0), 1)
    best = int(np.flatnonzero(mean_loss > mean_loss.max() - _ROUNDING)[-1])
    kept = had[:, best]
    since = _carried(runs[kept, best:], passes[kept, best:]).mean(axis=0).round(12)
    drops = (since[:-1] - since[1:]).round(10)
    return Fall(
        best,
        int(kept.sum()),
        float(since[0]),
        float(since[-1]),
        int((drops > 0).sum()),
        float(drops.max()),
        best + 1 + int(drops.argmax()),
    )


def _noise(runs: NDArray[np.int16], passes: NDArray[np.int16]) -> NDArray[np.float64]:
    """The standard deviation of each version's loss, if no case had really changed.

    One run on each side is what a replay records, so it is taken as exact.
    """
    then, now = np.maximum(runs, 1.0), runs[:, -1:].astype(float)
    n = then + now
    p = (passes + passes[:, -1:].astype(float)) / n
    variance = p * (1 - p) * n / (n - 1) * (1 / then + 1 / now)
    return np.asarray(np.sqrt(variance.sum(axis=0, where=(runs > 0) & (n > 2))))


def _carried(runs: NDArray[np.int16], passes: NDArray[np.int16]) -> NDArray[np.float64]:
    """Rates, where a case that was away for some versions keeps the last one that it had."""
    seen = np.maximum.accumulate(np.where(runs > 0, np.arange(runs.shape[1]), 0), axis=1)
    return np.take_along_axis(passes / np.maximum(runs, 1), seen, axis=1)


def _unsteady(grid: Grid) -> Sequence[int]:
    """The rows of the cases that may be named and have ever failed a run."""
    rows = np.flatnonzero((grid.passes < grid.runs).any(axis=1)).tolist()
    return [row for row in rows if not grid.cases[row].holdout]


def failing(grid: Grid) -> list[Failing]:
    """Cases that once passed come first, the latest to break at the top."""
    found = []
    for row in _unsteady(grid):
        case, runs, passes = grid.cases[row], grid.runs[row], grid.passes[row]
        if case.passes == case.runs:
            continue
        passed = np.flatnonzero((runs > 0) & (passes == runs))
        start = int(passed[-1]) + 1 if len(passed) else 0
        version = start + int((runs[start:] > 0).argmax())
        since: Literal["broke", "added", "start"] = (
            "broke" if start else "added" if version else "start"
        )
        found.append(Failing(case.id, case.category, case.runs, case.passes, version, since))
    return sorted(found, key=lambda f: (f.since != "broke", -f.version, f.passes / f.runs, f.id))


def flakiest(grid: Grid) -> list[Flaky]:
    found = []
    for row in _unsteady(grid):
        case, present = grid.cases[row], grid.runs[row] > 0
        runs, passes = grid.runs[row, present], grid.passes[row, present]
        mixed = int(((passes > 0) & (passes < runs)).sum())
        flips = int(np.diff(passes == runs).sum())
        if mixed or flips >= _FLAKY_FLIPS:
            rate = float(passes.sum() / runs.sum())
            found.append(Flaky(case.id, case.category, len(runs), mixed, flips, rate))
    return sorted(found, key=lambda f: (-f.mixed - f.flips, f.id))
