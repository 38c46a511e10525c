"""A host's app, mounted in another, with the header `user` for its login."""

import json
from contextlib import contextmanager

from fastapi import FastAPI
from starlette.testclient import TestClient

import onbar
from onbar.builder import create_host_app

BARS = onbar.preset("equity-5m")[:40]


def marking(label):
    """It emits on every tenth bar."""
    return f"""meta({{ kind: "flow" }}); events.declare({{ id: "mark" }});
export function onBar(ctx) {{ if (ctx.barIndex % 10 === 0) ctx.emit("mark", {{ label: "{label}" }}); }}"""


@contextmanager
def hosted(store, runtime, **options):
    options.setdefault("markets", {"live": BARS})
    app = create_host_app(store, lambda request: request.headers.get("user"), runtime=runtime, **options)
    outer = FastAPI()
    outer.mount("/onbar", app)
    with TestClient(outer, "http://127.0.0.1/onbar", headers={"user": "bob"}) as client:
        try:
            yield client
        finally:
            client.portal.call(app.state.close)


def server_sent(lines):
    for line in lines:
        if line.startswith("event: "):
            kind = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield kind, json.loads(line.removeprefix("data: "))
