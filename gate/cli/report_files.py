"""Where a report may be written."""

from pathlib import Path

from gate.baseline.file import holds_baseline
from gate.core.errors import GateError
from gate.core.project import shown, was_read, write_text


def refuse_if_input(path: Path) -> None:
    if was_read(path) or holds_baseline(path):
        raise GateError(
            f"{shown(path)}: the report would overwrite one of the suite's own files; name another"
        )


def write_report(path: Path, text: str) -> None:
    refuse_if_input(path)
    write_text(path, text)
