"""Which copy of a baseline is in force at a commit: the committed one, or its branch's.

Each commit that the action makes names the commit that it measured. On the baseline branch that
one is also its last parent, and the branch's previous tip is its first.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from gate.baseline.file import loads
from gate.baseline.git import Commit, Repository
from gate.baseline.model import Baseline
from gate.core.errors import GateError

COMMITTER = "github-actions[bot]"
_LOOK_BACK = 50
_TRAILERS = re.compile(r"^ *Gate-Baseline: (.+)\n *Gate-Source: ([0-9a-f]{40,64})\r?$", re.M)


def branch_of(name: str) -> str:
    return f"gate/baseline-{name}"


def trailers(path: str, source: str) -> str:
    return f"Gate-Baseline: {path}\nGate-Source: {source}\n"


def recorded_by(commit: Commit) -> tuple[str, str] | None:
    """The baseline's path and the commit that was measured. A squashed message lists several."""
    found = _TRAILERS.findall(commit.message)
    return (found[-1][0].strip(), found[-1][1]) if found else None


@dataclass
class Copy:
    repository: Repository
    path: str
    blob: str
    commit: str
    """Where it was read."""
    branch: str | None = None

    @property
    def where(self) -> str:
        return f"{self.branch}:{self.path}" if self.branch else self.path

    def read(self) -> Baseline:
        return loads(self.repository.read(self.blob), f"{self.where} at {self.commit[:7]}")

    @cached_property
    def origin(self) -> tuple[str, bool]:
        """The commit that it describes, and whether the action vouches for that."""
        repository = self.repository
        if self.branch:
            return repository.commit(self.commit).parents[-1], True
        change = repository.last_change(self.commit, self.path)
        path, source = recorded_by(change) or ("", "")
        vouched = path == self.path and repository.has(source)
        return source if vouched else change.id, vouched


def branch_commits(repository: Repository, name: str) -> Iterator[tuple[Commit, str]]:
    """The action's commits on a baseline branch, newest first, each with its baseline's path.

    Whatever else was pushed there, as by the "Update branch" button, is passed over.
    """
    tip, strangers = repository.branch(branch_of(name)), 0
    while tip and strangers < _LOOK_BACK and repository.has(tip):
        commit = repository.commit(tip)
        path, source = recorded_by(commit) or ("", "")
        if commit.committer != COMMITTER or [source] != commit.parents[-1:]:
            strangers += 1
        elif repository.has(source):
            yield commit, path
            if len(commit.parents) == 1:
                return
        tip = commit.parents[0] if commit.parents else None


def copy_in_force(repository: Repository, commit: str, name: str, path: str) -> Copy | None:
    committed = repository.blob(commit, path)
    ours = (found for found, recorded in branch_commits(repository, name) if recorded == path)
    newest = next((c for c in ours if repository.is_ancestor(c.parents[-1], commit)), None)
    if newest and (blob := repository.blob(newest.id, path)) and blob != committed:
        # The committed file is the older one unless it has changed since, other than by a merge
        # of an earlier state of this branch.
        untouched = committed == repository.blob(newest.parents[-1], path)
        earlier = (repository.blob(c.id, path) for c in islice(ours, _LOOK_BACK))
        if untouched or committed in earlier:
            return Copy(repository, path, blob, newest.id, branch_of(name))
    return Copy(repository, path, committed, commit) if committed else None


def changes_but_baselines(repository: Repository, old: str, new: str, path: str) -> bool:
    """Whether anything differs between two commits, this and other suites' baselines aside."""

    def is_baseline(name: str) -> bool:
        blob = repository.blob(new, name)
        try:
            return bool(blob and loads(repository.read(blob), name))
        except GateError:
            return False

    others = [name for name in repository.changed(old, new) if name != path]
    return not all(name.endswith(".json") for name in others) or not all(map(is_baseline, others))
