"""The little that needs GitHub's API: one comment, and the baseline's pull request."""

import os
import time
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from gate.core import limits
from gate.core.text import one_line

if TYPE_CHECKING:
    from github import Github

_T = TypeVar("_T")
_ATTEMPTS = 3
DEFAULT_AUTHOR = "github-actions[bot]"


class ApiFailure(Exception):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(one_line(message))
        self.status = status


class Api:
    def __init__(self, token: str) -> None:
        self._token = token
        self._repository = os.environ.get("GITHUB_REPOSITORY", "")

    @cached_property
    def _github(self) -> "Github":
        if not self._token:
            raise ApiFailure("there is no token; in a `run:` step, set GITHUB_TOKEN under `env:`")
        from github import Auth, Github

        return Github(
            base_url=(os.environ.get("GITHUB_API_URL") or "https://api.github.com").rstrip("/"),
            auth=Auth.Token(self._token),
            per_page=100,
            verify=os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("SSL_CERT_FILE") or True,
            retry=None,  # its own would post a comment again and again
            seconds_between_requests=None,
            seconds_between_writes=None,
            lazy=True,
        )

    def comment(self, number: int, marker: str, body: str, author: str) -> str | None:
        """Edit our comment that starts with `marker`, or post it.

        Returns the account's name if it is not the one that was looked for.
        """
        author = author or self._login()

        def attempt() -> str | None:  # lists first, as a post that seemed to fail may have landed
            issue = self._github.get_repo(self._repository).get_issue(number)
            for found in issue.get_comments():
                marked = (found.body or "").startswith(marker)
                if marked and found.user and found.user.login.lower() == author.lower():
                    issue.get_comment(found.id).edit(body)  # Gitea's listing has no `url`
                    return None
            posted = issue.create_comment(body).user
            return posted.login if posted and posted.login.lower() != author.lower() else None

        return _patiently(attempt)

    def _login(self) -> str:
        try:
            return _patiently(lambda: self._github.get_user().login) or DEFAULT_AUTHOR
        except ApiFailure as error:
            if error.status not in (401, 403, 404):
                raise
            return DEFAULT_AUTHOR  # only a person's token may ask who it is

    def propose(self, branch: str, base: str, title: str, body: str) -> None:
        """Open a pull request, unless one is open."""
        try:
            _patiently(
                lambda: self._github.get_repo(self._repository).create_pull(
                    base=base, head=branch, title=title, body=body
                )
            )
        except ApiFailure as error:
            if error.status not in (409, 422) or "already exists" not in str(error):
                raise


def _patiently(call: Callable[[], _T]) -> _T:
    import stamina
    from github import GithubException
    from requests import RequestException

    def wait(error: BaseException) -> bool | float:
        if not isinstance(error, GithubException):
            return isinstance(error, RequestException)
        headers = {name.lower(): value for name, value in (error.headers or {}).items()}
        if error.status not in (403, 429):
            return error.status >= 500
        if headers.get("retry-after", "").isdecimal():
            seconds = float(headers["retry-after"])
        elif headers.get("x-ratelimit-remaining") == "0":
            seconds = float(headers.get("x-ratelimit-reset", "inf")) - time.time()
        elif error.status == 429 or "rate limit" in str(error).lower():
            seconds = 60
        else:
            return False
        return seconds <= limits.RETRY_AFTER_SECONDS and max(seconds, 0.1)

    stamina.instrumentation.set_on_retry_hooks([])
    try:
        return stamina.retry(on=wait, attempts=_ATTEMPTS, timeout=None, wait_jitter=0.5)(call)()
    except GithubException as error:
        data = error.data if isinstance(error.data, dict) else {}
        said = [data.get("message"), *(data.get("errors") or [])]
        words = [str(x.get("message", x) if isinstance(x, dict) else x) for x in said if x]
        raise ApiFailure(f"HTTP {error.status}: {'; '.join(words)}", error.status) from None
    except Exception as error:  # PyGithub meets a reply of another shape with all kinds
        raise ApiFailure(str(error) or repr(error)) from None
