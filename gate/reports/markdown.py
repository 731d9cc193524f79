"""The pull request comment."""

from collections import defaultdict
from collections.abc import Iterable

from gate.core.text import clip, plural
from gate.reports import gfm, tables, wording
from gate.reports.commands import next_steps
from gate.reports.diffs import Room, output_diff, text_diff
from gate.reports.examples import Alike, examples, in_reading_order, title
from gate.reports.headline import comparison, headline
from gate.reports.phrases import Phrase, Quote, listed, quote
from gate.results.report import Report

_ICONS = {"pass": "✅", "regression": "❌", "error": "⚠️"}
_OUTPUT_ROOM = Room(places=3, lines=6, characters=400)
_CAUSE_ROOM = Room(places=5, lines=8, characters=600)
_ROWS = 30
_NAMES = 10
_OPEN_EXAMPLES = 5
_MOST_EXAMPLES = 200
_FRAME_BYTES = 400
"""Kept for what surrounds the examples, the count of those left out included."""


class _Space:
    """Counts bytes, which are never fewer than characters, however GitHub counts those."""

    def __init__(self, size: int) -> None:
        self.left = size

    def take(self, block: str, keep: int = 0) -> str:
        """The block if it fits whole, with `keep` to spare; else nothing."""
        if not block or _size(block) > self.left - keep:
            return ""
        self.left -= _size(block)
        return block


def _size(block: str) -> int:
    return len(block.encode()) + 2


def render(report: Report, limit: int = 60_000) -> str:
    """At most `limit` bytes. Blocks claim space in order of need, and are never cut."""
    space = _Space(limit)
    verdict, rest = headline(report)
    icon = "⚠️" if report.kind == "update" and report.broken_rules else _ICONS[report.verdict]
    top = space.take(f"**{icon} {verdict}: {gfm.inline(rest)}**") or space.take(f"**{verdict}**")
    steps = space.take(_steps(report))
    groups = examples(report)
    keep = space.left // 2 if groups else 0

    def taken(blocks: Iterable[str]) -> list[str]:
        return [space.take(block, keep) for block in blocks]

    lead = taken(_lead(report))
    judged = report.overall.judged > 0
    rates = taken(_rates(report)) if judged else []
    source = taken([gfm.inline(wording.provenance(report))]) if report.overall.cases else []
    others = taken([_bullets(wording.other_cases(report, _NAMES))])
    causes, further = taken([_causes(report), _further(report)]) if judged else ("", "")
    failing = _failing(report, groups, space) if groups else ""
    blocks = [top, *lead, *rates, causes, failing, *others, further, *source, steps]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _bullets(phrases: Iterable[Phrase], indent: str = "") -> str:
    return "\n".join(f"{indent}- {gfm.inline(phrase)}" for phrase in phrases)


def _lead(report: Report) -> Iterable[str]:
    if paired := comparison(report):
        yield f"**{paired[0]}:** {gfm.inline(paired[1])}"
    if problems := [clip(problem, 1500) for problem in report.problems[:20]]:
        if rest := len(report.problems) - len(problems):
            problems.append(f"and {plural(rest, 'more problem')}")
        yield gfm.message("\n".join(problems))
    if report.notices:
        yield "> [!IMPORTANT]\n" + _bullets(wording.notices(report, _NAMES), "> ")
    for fault in report.faults[:5]:
        yield f"{gfm.inline(wording.unjudged(fault, _NAMES))}:\n\n{gfm.message(fault.message)}"
    if rest := sum(fault.count for fault in report.faults[5:]):
        yield f"{plural(rest, 'more case')} could not be judged, for other reasons."


def _rates(report: Report) -> Iterable[str]:
    yield gfm.table(tables.categories(report, _ROWS))
    yield wording.counts(report)
    yield from map(gfm.inline, wording.remarks(report, _NAMES))


def _causes(report: Report) -> str:
    if not report.causes:
        return ""
    summary, shown = f"What changed: {wording.changed(report.causes)}", []
    for cause in report.causes:
        if cause.before is not None and cause.after is not None:
            label = f"{wording.cause_name(cause).capitalize()}:\n\n" if report.causes[1:] else ""
            shown.append(label + gfm.diff(text_diff(cause.before, cause.after, _CAUSE_ROOM)))
    body = "\n\n".join(shown)
    opened = report.verdict == "regression" and body.count("\n") < 20
    return gfm.details(summary, body, opened=opened) if shown else f"{summary}."


def _further(report: Report) -> str:
    found = tables.further(report, _ROWS)
    names = ["Metrics", *["tags"] * bool(report.tags), *["cost"] * bool(tables.spend(report).rows)]
    body = "\n\n".join(map(gfm.table, found))
    return gfm.details(", ".join(names), body, opened=report.kind == "compare") if found else ""


def _failing(report: Report, groups: list[Alike], space: _Space) -> str:
    """Each category's first example, then names, then further examples, have first call."""
    if space.left < _FRAME_BYTES:
        return ""
    space.left -= _FRAME_BYTES
    total = sum(map(len, groups))
    firsts = len({group[0].category for group in groups})
    for_names = min(space.left // 2, sum(len(c.id) + 5 for group in groups for c in group))
    shown: dict[str, str] = {}
    for index, group in enumerate(groups[: max(firsts, _MOST_EXAMPLES)]):
        keep = for_names if index >= firsts else 0
        brief = firsts > space.left // 1000 and index < firsts
        if block := space.take(_example(report, group, brief=brief), keep):
            shown[group[0].id] = block
    kept = in_reading_order(report, [group for group in groups if group[0].id in shown])
    blocks = [shown[group[0].id] for group in kept]
    unnamed = [case for g in groups for case in (g[1 + _NAMES :] if g[0].id in shown else g)]
    if unnamed:
        rest: dict[str, list[str]] = defaultdict(list)
        for case in unnamed:
            rest[case.category].append(case.id)
        lines = _names(rest, space)
        blocks.append(
            f"**{len(unnamed):,} more {'is' if len(unnamed) == 1 else 'are'} left out** of the "
            f"examples above, of {total:,} in all. The HTML and JSON reports have every one."
        )
        blocks += ["\n".join(lines)] if lines else []
    return gfm.details(title(groups), "\n\n".join(blocks), opened=len(groups) <= _OPEN_EXAMPLES)


def _names(rest: dict[str, list[str]], space: _Space) -> list[str]:
    """The shortest lists go first, and leave what they do not need to the longer ones."""
    lines = {}
    for waiting, category in zip(
        range(len(rest), 0, -1), sorted(rest, key=lambda name: len(rest[name])), strict=True
    ):
        share, most = space.left // waiting, min(len(rest[category]), 1000)
        while most:
            line = _bullets([[quote(category), ": ", *listed(rest[category], most)]])
            if _size(line) <= share:
                lines[category] = space.take(line)
                break
            most = min(most - 1, most * share // _size(line))
    return [lines[category] for category in rest if category in lines]


def _example(report: Report, group: Alike, *, brief: bool) -> str:
    case, *alike = group
    blocks = [gfm.inline([*wording.subject(case, report), " ", *wording.failure(case)])]
    if not case.exact and (sure := wording.certainty(case, report.context)):
        blocks[0] += "\\\n" + gfm.inline(["It ", *sure, "."])
    blocks.append(gfm.diff(output_diff(case, Room(1, 1, 100) if brief else _OUTPUT_ROOM)))
    if alike:
        names = listed([other.id for other in alike], _NAMES)
        blocks.append(gfm.inline([f"{len(alike):,} more for the same reason: ", *names]))
    return "\n\n".join(filter(None, blocks))


def _steps(report: Report) -> str:
    steps = next_steps(report)
    return " ".join(gfm.inline([f"{s.purpose} ", Quote(" ".join(s.words)), "."]) for s in steps)
