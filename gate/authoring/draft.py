"""A suite as one edits it: read without its keys and variables, and without starting its app."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from gate.core.errors import GateError
from gate.core.model import explain
from gate.core.project import Project, read_text, shown
from gate.core.yaml_files import Document, read_yaml
from gate.suite.config import Config

CALLERS = ("target", "judge", "embeddings")


@dataclass(frozen=True)
class Draft:
    path: Path
    project: Project
    document: Document
    config: Config
    """With a placeholder for the target, and no judge."""

    @classmethod
    def read(cls, path: Path) -> Self:
        path = path.absolute()
        if not path.is_file():
            raise GateError(f"{shown(path)}: no such file; start with `gate init`, or use -c")
        document = read_yaml(read_text(path), shown(path))
        if isinstance(data := document.data, dict):
            data = {key: value for key, value in data.items() if key not in CALLERS}
            data["target"] = {"type": "replay", "file": "unused"}
        try:
            return cls(path, Project(path.parent), document, Config.model_validate(data))
        except ValidationError as error:
            raise explain(error, document.where) from None

    def caller(self, key: str) -> dict[str, Any]:
        """`target`, `judge` or `embeddings`, as written."""
        section = self.document.data.get(key)
        return section if isinstance(section, dict) else {}
