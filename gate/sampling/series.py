"""The runs of one request of one case."""

from dataclasses import dataclass, field

from gate.core.errors import CallError
from gate.core.exchange import Finish
from gate.core.text import clip, one_line
from gate.graders.base import CannotGrade, Grade
from gate.sampling.caller import Caller
from gate.sampling.conversation import converse
from gate.sampling.grading import grade, passes
from gate.suite.golden import Golden

KEPT_CHARACTERS = 20_000


@dataclass(slots=True)
class Sample:
    """One graded run, with no secret in it."""

    text: str
    passed: bool
    grades: dict[str, Grade]
    finish: Finish
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    latency: float | None


@dataclass(slots=True)
class Series:
    golden: Golden
    caller: Caller
    side: str
    """Keeps the two sides' runs apart in the journal, even where their requests are the same."""
    optional: bool = False
    """The verdict can do without it."""
    whole: bool = False
    """Keep outputs unclipped."""
    samples: list[Sample] = field(default_factory=list)
    """In the order they were asked for, so that fast answers do not come first."""
    error: str | None = None
    answered: bool = False
    """The error arose in grading, so it may quote the output."""
    _early: dict[int, Sample] | None = None

    @property
    def shown_error(self) -> str:
        """The error, without anything that would give a holdout case away."""
        case, error = self.golden.case, self.error or ""
        if case.holdout and self.answered:
            return "a holdout case could not be graded; the reason is withheld with its output"
        # A server or a program may quote what it was sent, after the colon that ends our part.
        return f"a holdout case: {error.partition(': ')[0]}" if case.holdout else error

    async def run(self, index: int) -> Sample | None:
        """Draw and grade one run. None, with `error` set, if it could not be judged."""
        golden, secrets = self.golden, self.caller.suite.project.secrets
        key = f"{self.side}/{golden.request_hash}/{golden.case_hash}/{golden.case.id}/{index}"
        try:
            output = await converse(golden.request, self.caller, key, optional=self.optional)
            grades = await grade(golden, output, self.caller, key)
        except (CallError, CannotGrade) as error:
            if self.error is None:
                self.error = one_line(secrets.redact_error(str(error)), 500)
                self.answered = isinstance(error, CannotGrade)
            return None
        for found in grades.values():
            found.reason = one_line(secrets.redact(found.reason), 600)
        text = secrets.redact(output.shown)
        sample = Sample(
            text if self.whole else clip(text, KEPT_CHARACTERS),
            passes(golden, grades),
            grades,
            output.finish,
            output.input_tokens,
            output.output_tokens,
            output.cost,
            output.latency,
        )
        self._file(index, sample)
        return sample

    def _file(self, index: int, sample: Sample) -> None:
        if index > len(self.samples):
            self._early = (self._early or {}) | {index: sample}
            return
        self.samples.append(sample)
        while self._early and len(self.samples) in self._early:
            self.samples.append(self._early.pop(len(self.samples)))
