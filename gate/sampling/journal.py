"""Every paid answer, written as it arrives, so that none is paid for twice."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from io import FileIO
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from gate.core.errors import GateError, StopRun
from gate.core.exchange import Output
from gate.core.project import Project, shown


@dataclass(slots=True)
class _Line:
    key: str
    """Names the exact request, its case and its run."""
    output: Output | None
    """None withdraws an answer that proved unusable, so that it is asked for again."""


@cache
def _lines() -> TypeAdapter[_Line]:
    return TypeAdapter(_Line)


def _read(path: Path) -> Iterator[_Line]:
    try:
        with path.open("rb") as file:
            for text in file:
                if not b'{"key":"'.startswith(text[:8].strip()):
                    raise GateError(f"{shown(path)}: not a journal; name one that gate wrote")
                with suppress(ValidationError):  # torn by a kill
                    yield _lines().validate_json(text)
    except FileNotFoundError:
        return
    except OSError as error:
        raise GateError(f"{shown(path)}: cannot be read: {error.strerror}") from None


@dataclass
class Journal:
    project: Project
    path: Path | None = None
    """Where to write. Without one, a file in `.gate/` is kept until the run is decided."""
    resume: Sequence[Path] = ()
    missing: list[Path] = field(default_factory=list, init=False)
    """Journals that were named but are not there, as when a shard was lost."""

    def __post_init__(self) -> None:
        self._answers: dict[str, Output | None] = {}
        self._file: FileIO | None = None
        self._own: list[Path] = []
        """Those in `.gate/journals/`. Left there, they could pass for a later commit's answers."""
        for path in self.resume:
            if not path.exists():
                self.missing.append(path)
            for file in sorted(path.rglob("*.jsonl")) if path.is_dir() else [path]:
                self._answers |= {line.key: line.output for line in _read(file)}
                if file.resolve().parent == self.project.root.resolve() / ".gate" / "journals":
                    self._own += [] if file == self.path else [file]
        if self.path:  # only checked: unless it is resumed, its answers may be another app's
            next(_read(self.path), None)

    def take(self, key: str) -> Output | None:
        return self._answers.pop(key, None)

    def add(self, key: str, output: Output | None) -> None:
        line = _lines().serializer.to_json(_Line(key, output), exclude_defaults=True).decode()
        self._write(self.project.secrets.redact(line).encode() + b"\n")

    def withdraw(self, keys: Iterable[str]) -> None:
        for key in keys:
            self.add(key, None)

    def start(self) -> None:
        """Open the file now, so that no call is paid for that cannot be kept."""
        self._write(b"")

    def _write(self, data: bytes) -> None:
        try:
            file = self._file = self._file or self._open()
            while data:
                data = data[file.write(data) :]
        except OSError as error:
            raise StopRun(f"the journal cannot be written: {error}") from None

    def _open(self) -> FileIO:
        if self.path is None:
            self.path = next((path for path in self.resume if path.is_file()), None)
        if self.path is None:
            stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
            self.path = self.project.scratch(f"journals/{stamp}.jsonl")
            self._own.append(self.path)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        file = FileIO(self.path, "a")
        if file.tell():
            file.write(b"\n")  # ends a torn line
        return file

    def close(self) -> Path | None:
        """Returns the file that an unfinished run can be resumed from."""
        if self._file is None:
            return None
        empty = self._file.tell() == 0
        self._file.close()
        self._file = None
        if empty and self.path in self._own:
            self.path.unlink(missing_ok=True)
        return None if empty else self.path

    def discard(self) -> None:
        """The run is complete. Journals that the user named are kept."""
        for path in self._own:
            path.unlink(missing_ok=True)
