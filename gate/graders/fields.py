"""Compares a JSON object field by field, counting what was found, invented and missed."""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from gate.core.errors import GateError, Problems
from gate.core.exchange import Case
from gate.core.model import Data, Rate, Texts
from gate.core.project import Project
from gate.core.text import as_text, digest
from gate.graders import AnyGrader
from gate.graders.base import Comparing, Grade, Grader, Trial
from gate.graders.equality import fingerprint, same_json
from gate.graders.extract import NothingToExtract, json_in
from gate.graders.json_text import NotJson, Unwrap, json_values

Counts = tuple[int, int, int]
"""True positives, false positives, false negatives."""

FieldGrader = Annotated[
    AnyGrader, BeforeValidator(lambda kind: {"type": kind} if isinstance(kind, str) else kind)
]


def _size(value: Any) -> int:
    """How many findings a field holds: none for null, and one for each item of a list."""
    return len(value) if isinstance(value, list) else int(value is not None)


def _stands_alone(grader: Grader) -> bool:
    """Whether it can grade a field that the expected object does not mention."""
    return not isinstance(grader, Comparing) or grader.value is not None


class JsonFields(Comparing):
    type: Literal["json_fields"]
    value: Data = None
    fields: dict[str, FieldGrader] = Field(default_factory=dict)
    """A grader for each field that plain equality does not suit. `a.b` names a nested field."""
    ignore: Texts = Field(default_factory=list)
    extra_fields: bool = True
    """Whether the output may have fields that are not expected."""
    ordered: bool = True
    """Whether the items of a list must come in the expected order."""
    threshold: Rate = 1
    unwrap: Unwrap | None = None

    @model_validator(mode="after")
    def _suit_a_field(self) -> Self:
        for name, grader in self.fields.items():
            if not grader.reads_text or grader.type == "human":
                raise ValueError(f'{grader.type} cannot grade the field "{name}"; use it by itself')
        if len({grader.needs for grader in self.fields.values()} - {None}) > 1:
            raise ValueError("use a judge and embeddings in two json_fields graders, not in one")
        return self

    @property
    def needs(self) -> Literal["judge", "embeddings"] | None:  # type: ignore[override]
        return next((grader.needs for grader in self.fields.values() if grader.needs), None)

    @property
    def noisy(self) -> bool:  # type: ignore[override]
        return any(grader.noisy for grader in self.fields.values())

    def _leaves(
        self, data: dict[str, Any], whole: Container[str], prefix: str = ""
    ) -> Iterator[tuple[str, Any]]:
        """Each field by its dotted name. An object is opened, unless it is named in `whole`."""
        for key, value in data.items():
            if (name := prefix + key) in self.ignore:
                continue
            if isinstance(value, dict) and value and name not in whole:
                yield from self._leaves(value, whole, f"{name}.")
            else:
                yield name, value

    def _expected(self, case: Case) -> dict[str, Any]:
        wanted = self.wanted(case)
        try:
            wanted = json_values(wanted)[0] if isinstance(wanted, str) else wanted
        except NotJson as error:
            raise GateError(f"compares with an object, but this is not JSON: {error}") from None
        if not isinstance(wanted, dict) or not (leaves := dict(self._leaves(wanted, self.fields))):
            raise GateError('compares with an object that has fields, such as {"total": 8}')
        return leaves

    def prepare(self, case: Case, project: Project) -> str:
        super().prepare(case, project)
        expected, problems, hashes = self._expected(case), Problems(), []
        for name, grader in self.fields.items():
            if expected.get(name) is not None or _stands_alone(grader):
                with problems.gather(f'field "{name}"'):
                    hashes.append(
                        grader.prepare(replace(case, expected=expected.get(name)), project)
                    )
        problems.raise_any()
        if not any(map(self._decides, [*expected, *self.fields])):
            raise GateError("has no field that can fail; make the whole grader advisory instead")
        return digest(hashes)

    def _decides(self, name: str) -> bool:
        return name not in self.fields or not self.fields[name].advisory

    def missed(self, case: Case, reason: str) -> Grade:
        counts = {name: (0, 0, _size(value)) for name, value in self._expected(case).items()}
        return Grade(False, reason, fields=counts)

    async def _ask(self, name: str, wanted: Any, got: Any, trial: Trial) -> Grade:
        text = as_text(got)
        request = replace(trial.request, case=replace(trial.case, expected=wanted))
        output = replace(trial.output, text=text)
        inner = replace(
            trial, name=f"{trial.name}.{name}", text=text, request=request, output=output
        )
        return await self.fields[name].grade(inner)

    def _compare(self, wanted: Any, got: Any) -> tuple[bool, Counts]:
        if isinstance(wanted, list) and isinstance(got, list):
            if same_json(wanted, got):
                return True, (len(got), 0, 0)
            hits = (Counter(map(fingerprint, wanted)) & Counter(map(fingerprint, got))).total()
            right = not self.ordered and hits == len(wanted) == len(got)
            return right, (hits, len(got) - hits, len(wanted) - hits)
        if same_json(wanted, got):
            return True, (_size(got), 0, 0)
        return False, (0, _size(got), _size(wanted))

    async def _field(
        self, name: str, expected: dict[str, Any], got: Any, trial: Trial
    ) -> tuple[str | None, Counts]:
        """What is wrong with one field, if anything, and its counts."""
        wanted, grader = expected.get(name), self.fields.get(name)
        if grader and (wanted is not None or (name not in expected and _stands_alone(grader))):
            if got is None:
                return f"{name}: missing", (0, 0, 1)
            grade = await self._ask(name, wanted, got, trial)
            return (None, (1, 0, 0)) if grade.passed else (f"{name}: {grade.reason}", (0, 1, 1))
        right, counts = self._compare(wanted, got)
        if right:
            return None, counts
        shown = ["nothing" if side is None else trial.quote(side) for side in (wanted, got)]
        return f"{name}: expected {shown[0]}, got {shown[1]}", counts

    async def check(self, trial: Trial) -> Grade:
        data = json_in(trial.text, self.unwrap)
        if not isinstance(data, dict):
            raise NothingToExtract(f"{trial.quote(data)} is not a JSON object")
        expected = self._expected(trial.case)
        names = dict.fromkeys([*expected, *self.fields])
        found = dict(self._leaves(data, names))
        faults, counts, gated = [], {}, 0
        for name in names:
            got = found.pop(name, None)
            if got is None and expected.get(name) is None:
                # A plain value in place of the object around it is no empty field.
                got = found.get(name.rpartition(".")[0]) or None
            fault, counts[name] = await self._field(name, expected, got, trial)
            if self._decides(name):
                gated += 1
                faults += [fault] if fault else []
        # Extras stay out of the counts: their names are the model's, and would become metrics.
        extras = [] if self.extra_fields else [name for name in found if found[name] is not None]
        faults += [f"unexpected field {trial.quote(name)}" for name in extras]
        total = gated + len(extras)
        score = (total - len(faults)) / total
        reason = trial.line("; ".join(faults)) or "every field is right"
        return Grade(score >= self.threshold, reason, score, fields=counts)
