"""A case that is ready to run: its request, its graders, and the hashes that tell a change."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from gate.core.errors import GateError
from gate.core.exchange import Case, Request
from gate.core.project import Project
from gate.core.text import digest
from gate.graders.base import Comparing, Grader
from gate.graders.text import ExactMatch
from gate.suite.config import Config

_GUARDS = {"latency", "cost", "json_valid"}


@dataclass(slots=True)
class Golden:
    case: Case
    request: Request
    graders: dict[str, Grader]
    case_hash: str
    request_hash: str
    grader_hashes: dict[str, str]
    needs: frozenset[str]
    """The targets that its graders call: `judge`, `embeddings`."""
    exact: bool
    """Every run would come out the same."""


def request_hash(request: Request, sender: str) -> str:
    """`sender` is the hash of the endpoint, the files behind it, and the request's settings."""
    return digest(sender, request.messages, request.turns)


def ignores_expected(case: Case, graders: Iterable[Grader]) -> bool:
    """Whether its graders only rule things out, so a wrong answer passes despite `expected`."""

    def only_guards(grader: Grader) -> bool:
        reads_it = isinstance(grader, Comparing) and grader.value is None
        return grader.advisory or grader.type in _GUARDS or (grader.negate and not reads_it)

    return case.expected is not None and all(map(only_guards, graders))


class Lineup:
    """The named graders of a case. Most cases share their category's."""

    def __init__(self, graders: list[Grader], config: Config) -> None:
        self.config = config
        self.graders: dict[str, Grader] = {}
        for grader in graders:
            name = first = grader.name or grader.type
            count = 1
            while name in self.graders:
                count += 1
                name = f"{first}-{count}"
            self.graders[name] = grader
        self.decides = any(not grader.advisory for grader in graders)
        self.needs = frozenset(grader.needs for grader in graders if grader.needs)
        self.exact = config.target.exact and not any(map(self._is_noisy, graders))
        # Defaults are left out, so that a new option in a later release changes no hash.
        self._hashes = {
            name: digest(grader.model_dump(mode="json", exclude_defaults=True))
            for name, grader in self.graders.items()
        }

    def _is_noisy(self, grader: Grader) -> bool:
        helper = getattr(self.config, grader.needs) if grader.needs else None
        return grader.noisy and not (helper and helper.exact)

    @cached_property
    def with_exact_match(self) -> "Lineup":
        return Lineup([*self.graders.values(), ExactMatch(type="exact_match")], self.config)

    def prepare(self, case: Case, project: Project) -> dict[str, str]:
        """Check that each grader can grade the case, and return their hashes."""
        hashes, problems = self._hashes, []
        for name, grader in self.graders.items():
            try:
                if extra := grader.prepare(case, project):
                    hashes = hashes | {name: digest(hashes[name], extra)}
            except GateError as error:
                problems += [f"{name}: {problem}" for problem in error.problems]
        if problems:
            raise GateError(*problems)
        return hashes
