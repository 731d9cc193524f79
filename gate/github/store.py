"""Puts a new baseline on the default branch or, where that refuses it, on the baseline branch."""

import re
from itertools import islice

from gate.baseline.git import GitFailure
from gate.baseline.git_copies import (
    COMMITTER,
    Copy,
    branch_commits,
    branch_of,
    changes_but_baselines,
    copy_in_force,
    trailers,
)
from gate.core.errors import GateError
from gate.github.api import Api, ApiFailure
from gate.github.audit import commit_message
from gate.github.situation import Situation
from gate.results.report import Notice, Report

_ATTEMPTS = 8
"""A race is lost only to another suite's baseline, so this is how many can end at one moment."""
_SKIPS_WORKFLOWS = re.compile(r"\[(skip ci|ci skip|no ci|skip actions|actions skip)\]", re.I)
_PROPOSAL = (
    "The default branch is protected, so the gate keeps its baseline on this branch. Checks "
    "already use this copy. Merge it when you like, to keep the committed file current; each "
    "commit lists what changed."
)


class NothingToRecord(Exception):
    """Its text, which is a notice's, says why."""


def newest_tip(at: Situation) -> str:
    """The default branch's tip, unless a commit since ours has a run of its own to record it."""
    origin, path = at.origin, at.place.baseline
    if not (tip := origin.branch(at.default_branch)):
        raise GateError(f"origin has no branch {at.default_branch}")
    commit = tip
    while commit != at.head:
        later = origin.commit(commit)
        commit = later.parents[0] if later.parents and origin.has(later.parents[0]) else ""
        # A release bot may follow every merge with a commit that starts no workflow.
        silent = later.committer == COMMITTER or _SKIPS_WORKFLOWS.search(later.message)
        if not commit or (not silent and changes_but_baselines(origin, commit, later.id, path)):
            raise NothingToRecord(
                f"The branch has moved on to `{tip[:7]}`, whose run records the baseline"
            )
    if (blob := origin.blob(tip, path)) and blob != origin.blob(at.head, path):
        source, _ = Copy(origin, path, blob, tip).origin
        if origin.is_ancestor(at.head, source):
            raise NothingToRecord(f"The branch has a newer baseline already, at `{tip[:7]}`")
    return tip


def store(at: Situation, blob: str, report: Report, api: Api) -> None:
    origin, path, main = at.origin, at.place.baseline, at.default_branch
    message = f"{commit_message(report, at.head)}\n\n{trailers(path, at.head)}"
    message = at.suite.project.secrets.redact(message)
    branch, refused = branch_of(at.place.name), False
    origin.look_again()
    for _ in range(_ATTEMPTS):
        tip = newest_tip(at)
        # If the committed file is right again, it is the branch's copy that must be overruled.
        as_committed = blob == origin.blob(tip, path)
        goal = branch if refused or as_committed else main
        seen = origin.branch(goal)
        if as_committed and not seen:
            return
        try:
            if goal == main:
                origin.push(origin.make_commit([tip], {path: blob}, message), main)
                return
            _push_to_branch(at, blob, message)
        except GitFailure as error:
            origin.look_again()
            if origin.branch(goal) != seen:
                continue  # a lost race; a refusal leaves the branch where it was
            if goal == branch:
                raise GateError(
                    f"the baseline could be pushed neither to {main} nor to {branch}; give the job "
                    f"`contents: write`, and leave that branch open to it ({error})"
                ) from None
            refused = True
        else:
            report.context.baseline = f"{branch}:{path}"
            report.notices += [] if as_committed else [_propose(at, branch, api)]
            return
    raise GateError(f"the baseline lost {_ATTEMPTS} races to be pushed; run this job again")


def _push_to_branch(at: Situation, blob: str, message: str) -> None:
    origin, name, path = at.origin, at.place.name, at.place.baseline
    tip, commits = origin.branch(branch_of(name)), list(islice(branch_commits(origin, name), 20))
    blobs = {path: blob}
    # Suites in different folders may share a name, and so a branch.
    for other in {recorded for _, recorded in commits} - {path}:
        if (copy := copy_in_force(origin, at.head, name, other)) and copy.branch:
            blobs[other] = copy.blob
    last = commits[0][0] if commits else None
    if last and last.parents[-1] != at.head and origin.is_ancestor(at.head, last.parents[-1]):
        if commits[0][1] == path:
            raise NothingToRecord("The baseline branch has a newer baseline already")
    elif last and not origin.is_ancestor(last.parents[-1], at.head):
        last = None  # the default branch was rewritten, and its old commits must not come back
    commit = origin.make_commit([last.id, at.head] if last else [at.head], blobs, message)
    origin.push(commit, branch_of(name), replacing=None if last and last.id == tip else tip)


def _propose(at: Situation, branch: str, api: Api) -> Notice:
    text = "The default branch refused the push, so checks now read the baseline from its branch"
    try:
        api.propose(branch, at.default_branch, f"Update the {at.place.name} baseline", _PROPOSAL)
    except ApiFailure as error:
        text += (
            ". No pull request could be opened, and none is needed. To get one, give the job "
            '`pull-requests: write` and turn on "Allow GitHub Actions to create and approve pull '
            "requests\" in the repository's settings"
        )
        return Notice("baseline", text, [branch, str(error)])
    return Notice("baseline", f"{text}, for which a pull request is open", [branch])
