"""From a suite and its runs to what the baseline stores."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gate.baseline.model import OUTPUT_CHARACTERS, Entry, Limits, Setup, StoredPolicy, hidden_id
from gate.core.text import clip
from gate.sampling.series import Sample
from gate.suite.config import Config
from gate.suite.golden import Golden
from gate.suite.load import Suite

_SCORE_NOISE = 0.05


def setup_of(suite: Suite) -> Setup:
    target, settings = suite.endpoints["target"], suite.settings

    def redacted(value: Any) -> Any:
        return json.loads(suite.project.secrets.redact(json.dumps(value)))

    return Setup(
        target.target.type,
        redacted(settings.model),
        redacted(settings.params),
        redacted(suite.prompt.sources),
        redacted([tool.model_dump() for tool in settings.tools]),
        target.place,
        target.files,
        {key: helper.identity for key, helper in suite.endpoints.items() if key != "target"},
    )


def policy_of(config: Config) -> StoredPolicy:
    policy = config.policy
    return StoredPolicy(
        policy.max_drop,
        policy.min_pass_rate,
        policy.max_regressed_cases,
        policy.false_alarm_rate,
        config.run.fixed_repeats,
        {
            name: Limits(
                policy.max_drop if own.max_drop is None else own.max_drop,
                policy.min_pass_rate if own.min_pass_rate is None else own.min_pass_rate,
            )
            for name, own in sorted(config.categories.items())
            if own.max_drop is not None or own.min_pass_rate is not None
        },
    )


def entry_of(golden: Golden, samples: Sequence[Sample]) -> Entry:
    """With no samples it only describes the case, and is never stored."""
    case, runs = golden.case, len(samples)
    passes = sum(sample.passed for sample in samples)
    entry = Entry(
        hidden_id(case.id) if case.holdout else case.id,
        case.category,
        runs,
        passes,
        {},
        golden.case_hash,
        golden.grader_hashes,
        golden.request_hash,
        case.tags,
        case.weight,
        case.critical,
        case.holdout,
    )
    if not samples:
        return entry
    _add_scores(entry, samples)
    if all(s.input_tokens is not None and s.output_tokens is not None for s in samples):
        entry.tokens = (
            round(sum(s.input_tokens or 0 for s in samples) / runs),
            round(sum(s.output_tokens or 0 for s in samples) / runs),
        )
    if all(sample.cost is not None for sample in samples):
        entry.cost = float(f"{sum(sample.cost or 0 for sample in samples) / runs:.6g}")
    if not case.holdout:
        typical = next(sample for sample in samples if sample.passed == (passes > 0))
        entry.output = clip(typical.text, OUTPUT_CHARACTERS)
    return entry


def _add_scores(entry: Entry, samples: Sequence[Sample]) -> None:
    scores: dict[str, list[float]] = defaultdict(list)
    for sample in samples:
        for name, grade in sample.grades.items():
            scores[name].append(grade.points)
            for part, score in (grade.parts or {}).items():
                scores[f"{name}.{part}"].append(score)
            for field, counts in (grade.fields or {}).items():
                fields = entry.fields.setdefault(name, {})
                a, b, c = (
                    round(total + count / entry.runs, 4)
                    for total, count in zip(fields.get(field, (0, 0, 0)), counts, strict=True)
                )
                fields[field] = a, b, c
    entry.scores = {name: round(sum(found) / len(found), 4) for name, found in scores.items()}


def carried_over(old: Entry, golden: Golden) -> Entry:
    """The old results, under the case's present category, tags and flags."""
    return replace(
        entry_of(golden, ()),
        runs=old.runs,
        passes=old.passes,
        scores=old.scores,
        fields=old.fields,
        tokens=old.tokens,
        cost=old.cost,
        output=None if golden.case.holdout else old.output,
    )


def tells_nothing_new(old: Entry, new: Entry, samples: Sequence[Sample]) -> bool:
    """Whether noisy runs only reword the old line. Keeping that one keeps the diff quiet."""
    reworded = len({sample.text for sample in samples}) > 1
    return (
        (old.case, old.graders, old.request, old.tally, old.holdout)
        == (new.case, new.graders, new.request, new.tally, new.holdout)
        and old.scores.keys() == new.scores.keys()
        and all(abs(old.scores[name] - new.scores[name]) <= _SCORE_NOISE for name in new.scores)
        and (old.cost is None) == (new.cost is None)
        and (reworded or old.output == new.output)
    )
