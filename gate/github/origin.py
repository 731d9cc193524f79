"""The repository on the server, seen through a scratch clone.

A fetch into the job's checkout would leave it shallow, or holding files that belong to root.
"""

import base64
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from gate.baseline.git import GitFailure, Repository
from gate.baseline.git_copies import COMMITTER
from gate.core.errors import GateError
from gate.github.inputs import server_url

_FIRST_DEPTH = 64
_EMAIL = f"41898282+{COMMITTER}@users.noreply.github.com"


@contextmanager
def origin_of(checkout: Repository, token: str) -> Iterator["Origin"]:
    with TemporaryDirectory(prefix="gate-") as folder:
        yield Origin(Path(folder), checkout, token)


def _settings(checkout: Repository, token: str) -> dict[str, str]:
    """How to reach the server, as variables: a file or a command line would show the token."""
    keys = r"^(remote\.origin\.url$|url\.|http\.|credential\.|core\.sshcommand$)"
    listed = checkout.ask("config", "-z", "--local", "--includes", "--get-regexp", keys) or ""
    pairs = [item.partition("\n")[::2] for item in listed.split("\0") if item]
    url = next((value for key, value in pairs if key == "remote.origin.url"), None)
    if url is None:
        raise GateError("the checkout has no remote called origin; use actions/checkout")
    pairs = [pair for pair in pairs if pair[0] != "remote.origin.url"]
    pairs.append(("remote.origin.url", url if ":" in url else str(checkout.root / url)))
    if token:
        basic = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        header = f"http.{server_url()}/.extraheader"
        pairs += [(header, ""), (header, f"AUTHORIZATION: basic {basic}")]  # "" drops checkout's
    pairs += [("gc.auto", "0"), ("maintenance.auto", "false")]
    env = {"GIT_CONFIG_COUNT": str(len(pairs))}
    for index, (key, value) in enumerate(pairs):
        env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return env


class Origin(Repository):
    def __init__(self, folder: Path, checkout: Repository, token: str) -> None:
        env = _settings(checkout, token) | {"GIT_DIR": str(folder), "GIT_LFS_SKIP_SMUDGE": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            env |= {f"GIT_{role}_NAME": COMMITTER, f"GIT_{role}_EMAIL": _EMAIL}
        super().__init__(folder, env)
        paths = ("--git-path", "objects", "--git-path", "shallow", "--show-object-format")
        objects, shallow, hashes = checkout.run("rev-parse", *paths).splitlines()
        self.run("init", "-q", "--bare", "--template=", f"--object-format={hashes}")
        # What the checkout has is not fetched again; what it lacks is fetched when it is read.
        (folder / "objects/info/alternates").write_text(f"{checkout.root / objects}\n")
        self._depth = _FIRST_DEPTH if (checkout.root / shallow).exists() else None
        if self._depth:
            shutil.copyfile(checkout.root / shallow, folder / "shallow")
        self._lacks_files = bool(checkout.ask("config", "remote.origin.promisor"))
        self._fetched: list[str] = []
        self._branches: dict[str, str | None] = {}

    def fetch(self, commit: str) -> str:
        if not re.fullmatch(r"[0-9a-f]{40,64}", commit):
            raise GateError(f'the event names "{commit}", which is no commit')
        whole = not self._depth and not self._lacks_files
        if commit not in self._fetched and not (whole and self.resolve(commit)):
            self._fetch([commit])
            self._fetched.append(commit)
        return commit

    def _fetch(self, commits: list[str]) -> None:
        depth = [f"--depth={self._depth}"] if self._depth else []
        self._reach("fetch", "-q", "--no-tags", "--filter=blob:none", *depth, "origin", *commits)

    def _reach(self, *args: str) -> str:
        try:
            return self.run(*args)
        except GitFailure as error:
            raise GitFailure(f"{error}; does the job's token have `contents: read`?") from None

    def deepen(self) -> bool:
        if not self._depth or not self._fetched:
            return False
        before = self.run("rev-list", "--count", *self._fetched)
        self._depth = min(self._depth * 16, 2**31 - 1)
        self._fetch(self._fetched)
        return self.run("rev-list", "--count", *self._fetched) != before

    def branch(self, name: str) -> str | None:
        """As first seen, until `look_again`, so that one decision rests on one state."""
        if name not in self._branches:
            ref = f"refs/heads/{name}"
            listed = (
                line.split("\t") for line in self._reach("ls-remote", "origin", ref).splitlines()
            )
            tip = next((commit for commit, found in listed if found == ref), None)
            self._branches[name] = tip and self.fetch(tip)
        return self._branches[name]

    def look_again(self) -> None:
        self._branches.clear()

    def default_branch(self) -> str | None:
        listed = self._reach("ls-remote", "--symref", "origin", "HEAD")
        found = re.match(r"ref: refs/heads/(.+)\tHEAD", listed)
        return found[1] if found else None

    def check_out(self, commit: str, folder: Path) -> None:
        env = {"GIT_WORK_TREE": str(folder), "GIT_INDEX_FILE": str(self.root / "checkout-index")}
        self.run("read-tree", "-u", "--reset", commit, env=env)

    def store(self, text: str) -> str:
        return self.run("hash-object", "-w", "--stdin", stdin=text).strip()

    def make_commit(self, parents: list[str], blobs: Mapping[str, str], message: str) -> str:
        """The last parent's files, with some replaced."""
        self.run("read-tree", parents[-1])
        entries = "".join(f"100644 {blob}\t{path}\0" for path, blob in blobs.items())
        self.run("update-index", "-z", "--index-info", stdin=entries)
        tree = self.run("write-tree", "--missing-ok").strip()
        links = [word for parent in parents for word in ("-p", parent)]
        return self.run("commit-tree", "--no-gpg-sign", *links, tree, stdin=message).strip()

    def push(self, commit: str, branch: str, *, replacing: str | None = None) -> None:
        lease = [f"--force-with-lease=refs/heads/{branch}:{replacing}"] if replacing else []
        self.run("push", "-q", "--no-verify", *lease, "origin", f"{commit}:refs/heads/{branch}")
