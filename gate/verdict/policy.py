"""From the categories' rulings to the rules of the policy that are broken."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from gate.verdict.evidence import Ruling


class Breach(NamedTuple):
    rule: Literal["max_drop", "min_pass_rate", "max_regressed_cases", "critical"]
    category: str | None
    """None for a rule over the whole suite."""
    cases: tuple[str, ...]
    """The cases that are known to be behind it. A category can fall with none to name."""


def broken_rules(rulings: Mapping[str, Ruling], max_regressed_cases: int | None) -> list[Breach]:
    """Every broken rule. The run is blocked if there is one."""
    breaches = []
    regressed: list[str] = []
    critical: list[str] = []
    for category, ruling in rulings.items():
        counted = tuple(name for name, case in ruling.cases.items() if case.counts)
        regressed += counted
        critical += (name for name, case in ruling.cases.items() if case.critical_failure)
        if ruling.dropped:
            breaches.append(Breach("max_drop", category, counted))
        if ruling.below_floor:
            breaches.append(Breach("min_pass_rate", category, counted))
    if max_regressed_cases is not None and len(regressed) > max_regressed_cases:
        breaches.append(Breach("max_regressed_cases", None, tuple(regressed)))
    if critical:
        breaches.append(Breach("critical", None, tuple(critical)))
    return breaches
