"""The Report on one screen."""

from gate.core.text import printable
from gate.results.report import Report


def show(report: Report) -> None:
    lines = [f"{report.verdict}: {report.counts}", *report.problems]
    lines += [f"{fault.count} unjudged: {fault.message}" for fault in report.faults[:10]]
    lines += [f"{c.change} {c.id}: {c.reason}" for c in report.cases if c.blocking][:30]
    print(printable("\n".join(lines)))
