"""Saves labels one at a time, into a file that stays sorted and fit to commit."""

import json

from gate.core.project import write_text
from gate.graders import labels
from gate.graders.labels import Label
from gate.suite.load import Suite


def _line(row: object) -> str:
    return json.dumps(row, ensure_ascii=False) + "\n"


class LabelsFile:
    def __init__(self, suite: Suite) -> None:
        self._project = suite.project
        self._holdout = {golden.case.id for golden in suite.goldens if golden.case.holdout}
        self.path = suite.project.path(labels.FILE)
        self._read()
        if any(map(self._leaks, self.found)):
            self._write()

    def _read(self) -> None:
        self._stamp = labels.stamp(self.path)
        self.found = labels.read_labels(self.path)
        self._lines = {label.key: self._stored(label) for label in self.found}

    def _write(self) -> None:
        lines = [self._lines[key] for key in sorted(self._lines)]
        write_text(self.path, "".join([_line({"version": labels.VERSION}), *lines]))
        self._stamp = labels.stamp(self.path)

    def _leaks(self, label: Label) -> bool:
        return label.id in self._holdout and label.output is not None

    def _stored(self, label: Label) -> str:
        if self._leaks(label):
            labels.add_waiting(self._project, label)
            label = label.without_text()
        return _line(label.row())

    def save(self, blank: Label, passed: bool | None) -> None:
        """Give a label, or take it back with None. Edits made meanwhile by others are kept."""
        if labels.stamp(self.path) != self._stamp:
            self._read()
        if passed is None:
            self._lines.pop(blank.key, None)
        else:
            self._lines[blank.key] = self._stored(blank.model_copy(update={"passed": passed}))
        self._write()
