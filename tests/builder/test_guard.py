"""Who may reach the builder. Every request here stays in this process."""

import asyncio
import base64
import hashlib
import re

import httpx
import pytest
from fastapi import FastAPI
from starlette.testclient import TestClient

from onbar.builder import create_app, guard
from onbar.core.errors import UsageError

TITLE = {"title": "Changed"}


@pytest.mark.parametrize("authorization", ["", "Bearer ", "Bearer wrong", "Bearer é".encode()])
def test_every_path_needs_the_token(connect, box, authorization):
    page, headers = connect(), {"Authorization": authorization}
    for path in ("/", "/?token=", "/?token=%C3%A9", "/docs"):
        assert page.get(path, headers=headers).status_code == 401
    for path in ("title", "changes", "edit", "chat/send"):
        assert page.post(f"/api/{path}", json=TITLE, headers=headers).status_code == 401
    assert box.flow.state().title is None
    assert page.get(f"/?token={page.app.state.token}", headers=headers).status_code == 200


def test_each_app_has_a_secret_of_its_own_that_the_page_does_not_hold(connect):
    first, second = connect(), connect()
    assert first.app.state.token not in first.get("/").text
    assert second.get("/", headers=first.headers).status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8787", "Origin": "http://localhost:8787"}, 200),
        ({"Host": "[::1]:8787"}, 200),
        ({"Host": "other.test:8787", "Origin": "http://other.test:8787"}, 403),
        ({"Host": "127.0.0.1.other.test"}, 403),
        ({"Host": "localhost:8787@other.test"}, 403),
        ({"Host": ""}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://127.0.0.1:9999"}, 403),
        ({"Origin": "null"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_host_origin_and_type_are_checked_even_with_the_token(connect, box, headers, status):
    response = connect().post("/api/title", json=TITLE, headers=headers)
    assert response.status_code == status
    assert (box.flow.state().title == "Changed") == (status == 200)
    assert "access-control-allow-origin" not in response.headers


def test_the_policy_allows_only_the_pages_own_scripts(connect):
    response = connect().get("/")
    policy = dict(rule.split(" ", 1) for rule in response.headers["content-security-policy"].split("; "))
    scripts = re.findall("<script>(.*?)</script>", response.text, re.DOTALL)
    hashes = [base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts]
    assert policy["script-src"].split() == [f"'sha256-{each}'" for each in hashes]
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert policy["connect-src"] == "'self'"
    assert "unsafe" not in str(policy)
    assert response.headers["referrer-policy"] == "no-referrer"


def test_a_body_is_bounded_in_size_time_and_number(box, monkeypatch):
    monkeypatch.setattr(guard, "MOST_REQUESTS", 2)
    monkeypatch.setattr(guard, "BODY_SECONDS", 0.3)
    app = create_app(box, require_token=False)

    async def endless():
        while True:
            yield b" " * 100_000

    async def stalled():
        yield b"{"
        await asyncio.Event().wait()

    async def statuses(*bodies):
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(app), base_url="http://localhost"
        ) as client:
            headers = {"Content-Type": "application/json"}
            posts = [client.post("/api/title", content=body, headers=headers) for body in bodies]
            return sorted(response.status_code for response in await asyncio.gather(*posts))

    assert asyncio.run(statuses(stalled(), stalled(), stalled())) == [408, 408, 429]
    monkeypatch.setattr(guard, "BODY_SECONDS", 60)
    assert asyncio.run(statuses(endless())) == [413]
    assert asyncio.run(statuses(b'{"title": "Fine"}')) == [200]


def test_a_host_mounts_it_under_its_own_name_and_login(box):
    host = FastAPI()
    host.mount("/b", create_app(box, require_token=False, hosts=["desk.test"], frame_ancestors=["'self'"]))
    client = TestClient(host, "https://desk.test")
    assert client.get("/b/").headers["content-security-policy"].endswith("frame-ancestors 'self'")
    assert (
        client.post("/b/api/title", json=TITLE, headers={"Origin": "https://other.test"}).status_code == 403
    )
    assert client.post("/b/api/title", json=TITLE, headers={"Origin": "https://desk.test"}).status_code == 200
    assert client.get("/b/", headers={"Host": "localhost"}).status_code == 403


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"token": ""}, "at least 16"),
        ({"token": "a" * 20, "require_token": False}, "require_token"),
        ({"hosts": "desk.test"}, "list of names"),
        ({"frame_ancestors": ["*; script-src *"]}, "frame ancestor"),
        ({"tz": "New York"}, "America/New_York"),
        ({"agent": "openai:gpt-5"}, "Agent"),
    ],
)
def test_a_hosts_mistake_is_named(box, options, cause):
    with pytest.raises(UsageError, match=cause):
        create_app(box, **options)
