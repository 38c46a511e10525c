import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from anyio import to_thread
from sqlalchemy import event, text

import onbar
from onbar import history
from onbar.builder import feed
from onbar.tools import Markets, Toolbox
from onbar.tools.agent import Agent
from tests.agent.script import Script
from tests.browser.chart import PATIENCE_SECONDS
from tests.builder.hosted import BARS, hosted, marking
from tests.store.databases import connected


@pytest.fixture
def store():
    with onbar.Store(tenant="bob") as store:
        for flow in "abc":
            store.flow(flow, create=True).save({"main.js": marking("Here")})
        yield store


def rename(client, flow="a", **headers):
    return client.post(f"/flows/{flow}/api/title", json={"title": "New"}, headers=headers)


def noting_closes(closed):
    class Noting(Toolbox):
        def close(self):
            super().close()
            closed[self.flow.id].set()

    return Noting


def test_other_sites_are_refused(store, runtime):
    with hosted(store, runtime) as client:
        for path in ("/flows/a/api/title", "/v1/flows"):
            assert client.post(path, json={}, headers={"origin": "https://other.example"}).status_code == 403
            assert client.post(path, data={"title": "x"}).status_code == 415


def test_an_idle_toolbox_closes_and_opens_again(store, runtime):
    closed = {"a": threading.Event()}
    with hosted(store, runtime, toolbox=noting_closes(closed), idle_seconds=0.05) as client:
        assert rename(client).status_code == 200
        assert closed["a"].wait(PATIENCE_SECONDS)
        assert rename(client).status_code == 200


def test_the_longest_idle_flow_makes_room(store, runtime):
    closed = {flow: threading.Event() for flow in "abc"}
    with hosted(store, runtime, toolbox=noting_closes(closed), open_flows_per_tenant=2) as client:
        assert [rename(client, flow).status_code for flow in "abac"] == [200] * 4
        assert closed["b"].wait(PATIENCE_SECONDS)
        assert not closed["a"].is_set()


def test_a_flow_in_use_is_not_closed_for_another_and_its_stream_ends_with_it(store, runtime):
    following = threading.Event()

    class Followed(Toolbox):
        def watch(self, wake):
            following.set()
            return super().watch(wake)

    with (
        hosted(store, runtime, toolbox=Followed, open_flows_per_tenant=1) as client,
        ThreadPoolExecutor() as pool,
    ):
        stream = pool.submit(client.get, "/v1/flows/a/updates?seconds=60")
        assert following.wait(PATIENCE_SECONDS)
        refused = rename(client, "b")
        assert client.delete("/v1/flows/a").status_code == 204
        assert stream.result(PATIENCE_SECONDS).status_code == 200
        assert (refused.status_code, rename(client, "b").status_code) == (503, 200)


def test_a_front_end_edits_runs_and_reads_events(store, runtime):
    with hosted(store, runtime, publish=True) as client:
        assert client.post("/v1/flows", json={"id": "new"}).json()["revision"] == 0
        assert client.post("/v1/flows/new/runs", json={}).json()["status"] == "invalid"
        save = {"files": {"main.js": marking("Mine")}, "base_revision": 0}
        assert client.put("/v1/flows/new/files", json=save).json()["revision"] == 1
        assert client.put("/v1/flows/new/files", json=save | {"files": {"main.js": "1"}}).status_code == 409
        run = client.post("/v1/flows/new/runs", json={"start": int(BARS.time[15])}).json()
        assert [each["bar_time"] for each in run["result"]["events"]] == [BARS.time[20], BARS.time[30]]
        page = client.get("/v1/flows/new/events?offset=1&limit=2").json()
        assert ([each["bar_index"] for each in page["events"]], page["next_offset"]) == ([10, 20], 3)
        assert client.post("/v1/flows/new/versions", json={"id": "new", "revision": 1}).json()["version"] == 1
        history.collect(store, "new", BARS, runtime=runtime)
        assert client.get("/v1/published/new/events").json()["total"] == 4


def test_each_tenant_has_its_own_quota(store, runtime):
    with hosted(store, runtime, quota={"bob": onbar.Quota(flows=3)}.get) as client:
        bob, ann = (client.post("/v1/flows", json={"id": "d"}, headers={"user": u}) for u in ("bob", "ann"))
    assert (bob.status_code, ann.status_code) == (403, 200)
    assert "Quota.flows" in bob.json()["error"]


def test_a_quota_of_the_whole_store_bounds_each_tenants_calls(store, runtime, monkeypatch):
    quota, given, for_tenant = onbar.Quota(workers=1, queue=0), [], runtime.for_tenant

    def noting(tenant, **options):
        given.append(options["quota"])
        return for_tenant(tenant, **options)

    monkeypatch.setattr(runtime, "for_tenant", noting)
    with hosted(store.for_tenant("bob", quota=quota), runtime) as client:
        assert client.get("/v1/flows/a/tools").status_code == 200
    assert given == [quota]


def test_a_page_that_waits_for_a_definition_holds_no_shared_thread(store):
    borrowed = []

    def note(_):
        borrowed.append(
            client.portal.call(lambda: to_thread.current_default_thread_limiter().borrowed_tokens)
        )

    with onbar.Runtime(on_usage=note) as metered, hosted(store, metered) as client:
        span = {"startMs": int(BARS.time[0]), "endMs": int(BARS.time[-1])}
        for path, body in {"logs": span, "funnel": {}, "revisions/changes": {"revision": 1}}.items():
            assert client.post(f"/flows/a/api/{path}", json=body).status_code == 200
    assert set(borrowed) == {0}


def test_the_chat_takes_a_turn(store, runtime):
    with hosted(store, runtime, agent=lambda box: Agent(box, Script("It marks bars."))) as client:
        assert client.post("/v1/flows/a/chat", json={"text": "What is it?"}).status_code == 202
        while (chat := client.get("/v1/flows/a/chat").json())["busy"]:
            client.get("/v1/flows/a/updates?seconds=1")
        assert [each["text"] for each in chat["entries"]] == ["What is it?", "It marks bars."]


def test_an_idle_page_reads_no_store_and_follows_a_growing_market(store, runtime, monkeypatch):
    monkeypatch.setattr(feed, "WAIT_SECONDS", 0.05)
    markets, tags, parts, readers = Markets({"live": BARS[:15]}), {}, {}, []
    event.listen(
        store._database._engine, "checkout", lambda *_: readers.append(threading.current_thread().name)
    )

    def reads_store():
        readers.clear()
        answer = client.post("/flows/a/api/changes", json={"tags": tags}).json()
        tags.update(answer["tags"])
        parts.update(answer["parts"])
        return set(readers) - {"onbar-watcher"}

    with hosted(store, runtime, markets=markets) as client:
        for count in (2, 4):
            assert any(not reads_store() and len(parts["run"]["events"]) == count for _ in range(600))
            markets.set("live", BARS)


def test_no_answer_says_where_a_failing_store_is(store, runtime, caplog):
    with hosted(store, runtime) as client:
        rename(client)
        with connected(store.location) as connection:
            connection.execute(text("DROP TABLE onbar_approvals"))
        answers = [
            client.post("/v1/flows/a/tools/get_flow_state", json={}),
            client.get("/v1/flows/a/approvals"),
            client.post("/flows/a/api/changes", json={"tags": {}}),
            rename(client, "b"),
        ]
    assert [each.status_code for each in answers[:3]] == [200, 503, 503]
    assert all("not available" in each.text for each in answers[:3])
    assert not any("store.db" in each.text for each in answers)
    assert "store.db" in caplog.text
