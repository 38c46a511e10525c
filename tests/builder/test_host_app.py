import threading

import pytest
from fastapi import FastAPI
from starlette.testclient import TestClient

from onbar.builder import create_host_app
from onbar.store import Store
from onbar.tools import Toolbox


@pytest.fixture
def host(runtime, tmp_path):
    closed = threading.Event()

    class Watched(Toolbox):
        def close(self):
            super().close()
            closed.set()

    with Store(tmp_path / "host.db") as store:
        for tenant, flow in [("ann", "same"), ("bob", "same"), ("ann", "secret")]:
            store.for_tenant(tenant).flow(flow, create=True)
        app = create_host_app(
            store,
            lambda request: request.headers.get("user"),
            toolbox=lambda view, flow: Watched(view, flow, runtime=runtime, preview_on_edit=False),
            idle_seconds=0.05,
        )
        outer = FastAPI()
        outer.mount("/onbar", app)
        with TestClient(outer, "http://127.0.0.1/onbar/flows") as client:
            yield client, store, closed
            client.portal.call(app.state.close)


def rename(client, flow, **headers):
    return client.post(f"/{flow}/api/title", json={"title": "New"}, headers=headers)


def test_a_tenant_reaches_only_its_own_flows(host):
    client, store, _ = host
    assert rename(client, "same", user="bob").status_code == 200
    titles = [store.for_tenant(each).flow("same").state().title for each in ("ann", "bob")]
    assert titles == [None, "New"]
    foreign, missing = (rename(client, flow, user="bob") for flow in ("secret", "missing"))
    assert (foreign.status_code, foreign.text) == (404, missing.text)


def test_strangers_and_other_sites_are_refused(host):
    client, _, _ = host
    assert rename(client, "same").status_code == 401
    assert rename(client, "same", user="ann", origin="https://other.example").status_code == 403
    assert client.post("/same/api/title", data={"title": "x"}, headers={"user": "ann"}).status_code == 415


def test_an_idle_toolbox_closes_and_opens_again(host):
    client, _, closed = host
    assert rename(client, "same", user="ann").status_code == 200
    assert closed.wait(30)
    assert rename(client, "same", user="ann").status_code == 200
