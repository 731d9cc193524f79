"""Cases with the same evidence get the same answer, so each kind is weighed once."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import TypeVar

from gate.verdict.evidence import Evidence

T = TypeVar("T")
_FIELDS = attrgetter(*(field.name for field in fields(Evidence)))


@dataclass(slots=True)
class Kind(Evidence):
    """The evidence that some cases share, under the id of the first."""

    cases: int = 0


class Alike:
    def __init__(self, cases: Sequence[Evidence]) -> None:
        self._cases = cases
        firsts: dict[object, str] = {}
        self._first_alike = [firsts.setdefault(_key(case), case.id) for case in cases]
        counts = Counter(self._first_alike)
        self.kinds = [_kind(case, counts[case.id]) for case in cases if case.id in counts]

    def each(self, answers: Mapping[str, T]) -> Iterable[tuple[str, T]]:
        """Each case's id with the answer for its kind, if there is one."""
        for case, first in zip(self._cases, self._first_alike, strict=True):
            if first in answers:
                yield case.id, answers[first]


def count(kinds: Iterable[Kind]) -> int:
    return sum(kind.cases for kind in kinds)


def census(values: Iterable[tuple[T, int]]) -> Counter[T]:
    """How many cases have each value, given values and numbers of cases."""
    cases: Counter[T] = Counter()
    for value, more in values:
        cases[value] += more
    return cases


def _key(case: Evidence) -> object:
    return (
        case.before,
        case.source,
        case.critical,
        case.was_critical,
        case.accepted,
        case.resendable,
        case.unjudged,
        tuple(case.new),
        tuple(case.old),
    )


def _kind(case: Evidence, cases: int) -> Kind:
    kind = Kind(*_FIELDS(case))
    kind.cases = cases
    return kind
