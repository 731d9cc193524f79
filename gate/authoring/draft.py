"""A suite as one edits it: read without its keys and variables, and without starting its app."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from gate.core.project import Project
from gate.core.yaml_files import Document
from gate.suite.config import CALLERS, Config, read_document, validated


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
        document = read_document(path)
        if isinstance(data := document.data, dict):
            data = {key: value for key, value in data.items() if key not in CALLERS}
            data["target"] = {"type": "replay", "file": "unused"}
        return cls(path, Project(path.parent), document, validated(data, document))

    def caller(self, key: str) -> dict[str, Any]:
        """`target`, `judge` or `embeddings`, as written."""
        section = self.document.data.get(key)
        return section if isinstance(section, dict) else {}
