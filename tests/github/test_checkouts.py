"""Checkouts and remotes as a runner has them."""

import base64
import os
import subprocess

import pytest
from aiohttp import web

from tests.github.api_server import TOKEN
from tests.github.forge import git
from tests.model_server import ModelServer


@pytest.fixture
def over_http(forge):
    """Serves origin as a private repository, to a checkout that kept no credentials."""
    wanted = "basic " + base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()

    async def handle(request):
        if request.headers.getall("Authorization", []) != [wanted]:
            return web.Response(status=401)
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(forge.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "job",
            "REQUEST_METHOD": request.method,
            "PATH_INFO": request.path,
            "QUERY_STRING": request.query_string,
            "CONTENT_TYPE": request.content_type,
        }
        reply = subprocess.check_output(
            ["git", "http-backend"], input=await request.read(), env=env
        )
        head, _, body = reply.partition(b"\r\n\r\n")
        return web.Response(
            body=body, headers=dict(h.split(": ") for h in head.decode().split("\r\n"))
        )

    class GitServer(ModelServer):
        _handle = staticmethod(handle)

    with GitServer() as running:
        url = running.url.removesuffix("/v1")

        def moved(job):
            git(job.ws.root, "remote", "set-url", "origin", f"{url}/origin.git")
            job.env["GITHUB_SERVER_URL"] = url
            return job

        yield moved


def test_git_gets_the_token_once_and_only_for_its_own_server(forge, over_http):
    forge.protect()
    forge.answer(hard="391")
    forge.land()
    job = over_http(forge.push())
    url = job.env["GITHUB_SERVER_URL"]
    git(job.ws.root, "config", f"http.{url}/.extraheader", "AUTHORIZATION: basic checkouts")
    job.run(code=0)
    forge.answer(hard="?")
    job = over_http(forge.pull_request(forge.open()))
    assert job.run(code=1).regressed == ["hard"]
    assert "contents: read" in job.run(code=2, env={"GITHUB_SERVER_URL": forge.api.url}).summary


def test_a_sparse_checkout_in_a_folder_of_the_workspace(forge):
    forge.dev.write("big/asset.txt", "Not checked out")
    forge.answer(hard="391")
    forge.land()
    forge.answer(hard="?")
    job = forge.pull_request(forge.open())
    inner = job.ws.root / "app"
    git(
        job.ws.root,
        "clone",
        "-q",
        "--depth=1",
        "--sparse",
        "--filter=blob:none",
        forge.origin.as_uri(),
        "app",
    )
    git(inner, "fetch", "-q", "--depth=1", "origin", job.env["GITHUB_REF"])
    git(inner, "checkout", "-q", "FETCH_HEAD")
    assert job.run(code=1, config="app/gate.yml").regressed == ["hard"]
    assert "file=cases.jsonl," in job.commands[0]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a checkout to another user")
def test_root_leaves_nothing_of_its_own_in_another_users_checkout(forge):
    job = forge.pull_request(forge.open())
    subprocess.run(["chown", "-R", "1001:1001", job.ws.root], check=True)
    job.run(code=0, html="out/report.html")
    assert {path.lstat().st_uid for path in job.ws.root.rglob("*")} == {1001}
