"""What a run is measured against."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from gate.baseline.file import DamagedBaseline, read_baseline
from gate.baseline.model import Baseline
from gate.core.project import shown
from gate.results.report import Context, Notice
from gate.suite.load import Suite


@dataclass(frozen=True)
class Accepted:
    """The acceptances in force."""

    cases: Mapping[str, str] = field(default_factory=dict)
    """The reason for each case id."""
    categories: Mapping[str, str] = field(default_factory=dict)
    spent: list[str] = field(default_factory=list)
    """What an update stores as `Baseline.spent`."""


@dataclass
class Reference:
    baseline: Baseline
    context: Context = field(default_factory=Context)
    accepted: Accepted = field(default_factory=Accepted)
    notices: list[Notice] = field(default_factory=list)


def local_reference(suite: Suite, path: Path | None = None, ref: str | None = None) -> Reference:
    """The baseline in the work tree, or at a git ref."""
    path = path or suite.baseline_path
    return Reference(read_baseline(path), Context(baseline=shown(path)))


def reference_for_update(suite: Suite, path: Path | None = None) -> Reference:
    """As `local_reference`, but a missing or damaged baseline is simply recorded anew."""
    path, notices = path or suite.baseline_path, []
    try:
        if path.exists():
            return local_reference(suite, path)
    except DamagedBaseline:
        notices = [Notice("baseline", "The old baseline was damaged, so nothing is compared")]
    context = Context(baseline=shown(path), first=True)
    return Reference(Baseline.empty(suite.config.name), context, notices=notices)
