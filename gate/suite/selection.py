"""`--case`, `--category` and `--tag`."""

from collections.abc import Sequence
from dataclasses import dataclass

from gate.core.errors import GateError, Problems
from gate.core.text import suggestion
from gate.suite.golden import Golden


@dataclass(frozen=True)
class Selection:
    """A case is selected if it meets every kind of filter that is given, by any of its values."""

    cases: Sequence[str] = ()
    categories: Sequence[str] = ()
    tags: Sequence[str] = ()

    def __bool__(self) -> bool:
        return bool(self.cases or self.categories or self.tags)

    def pick(self, goldens: list[Golden]) -> list[Golden]:
        if not self:
            return goldens
        self._check_names(goldens)
        cases, categories, tags = set(self.cases), set(self.categories), set(self.tags)
        picked = [
            golden
            for golden in goldens
            if (not cases or golden.case.id in cases)
            and (not categories or golden.case.category in categories)
            and (not tags or not tags.isdisjoint(golden.case.tags))
        ]
        if not picked:
            raise GateError("no case matches all of the filters; drop one")
        return picked

    def _check_names(self, goldens: list[Golden]) -> None:
        cases, problems = [golden.case for golden in goldens], Problems()
        held = {case.id for case in cases if case.holdout}
        for flag, names, known in (
            ("--case", self.cases, {case.id for case in cases} - held),
            ("--category", self.categories, {case.category for case in cases}),
            ("--tag", self.tags, {tag for case in cases for tag in case.tags}),
        ):
            for name in names:
                if flag == "--case" and name in held:
                    problems.add("--case names a holdout case, and those are only shown as a rate")
                elif name not in known:
                    problems.add(f'{flag} "{name}" matches no case{suggestion(name, known)}')
        problems.raise_any()


EVERYTHING = Selection()
