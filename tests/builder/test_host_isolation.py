"""Every route and tool, from the lists of them. Ann has the flows `secret` and `same`, and Bob `same`."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import schemathesis
from fastapi.openapi.utils import get_openapi
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

import onbar
from onbar import history
from onbar.builder import create_app, feed
from onbar.tools import Toolbox
from tests.builder.hosted import BARS, hosted, marking, server_sent
from tests.store.databases import connected

SECRET = "anns-own"
MCP = {"accept": "application/json, text/event-stream"}
SPAN = {"startMs": int(BARS.time[0]), "endMs": int(BARS.time[-1])}
# A value for every required field of any route, by its name.
FIELDS = {
    **SPAN,
    **dict.fromkeys(["revision", "base_revision", "baseRevision", "version", "width", "height"], 1),
    **dict.fromkeys(["id", "text", "layer", "base", "ours", "theirs"], "secret"),
    **dict.fromkeys(["approved", "locked"], True),
    **{"start": SPAN["startMs"], "end": SPAN["endMs"], "time": SPAN["startMs"], "serial": 0, "offset": 0},
    **{"tags": {}, "files": {"main.js": marking("Bobs")}, "path": "main.js", "question": "hover"},
}


@pytest.fixture(scope="module")
def host(runtime, tmp_path_factory):
    with onbar.Store(tmp_path_factory.mktemp("host") / "host.db", tenant="ann") as ann:
        for id in ("secret", "same"):
            flow = ann.flow(id, create=True)
            flow.save({"main.js": marking(SECRET)})
            flow.set_title(SECRET)
            flow.request_approval("sma", 1, SECRET)
        ann.publish(flow.draft(), "secret", runtime=runtime)
        history.collect(ann, "secret", BARS, runtime=runtime)
        with hosted(ann, runtime, publish=True) as client:
            yield client, ann


@pytest.fixture
def client(host, monkeypatch):
    """Bob's. Nothing that he does may change a row of Ann's."""
    client, ann = host
    monkeypatch.delenv("ONBAR_MODEL", raising=False)
    monkeypatch.setattr(feed, "WAIT_SECONDS", 0)

    def rows():
        with connected(ann.location) as connection:
            tables = [table for table in onbar.store.schema.metadata.sorted_tables if "tenant" in table.c]
            return [connection.execute(table.select().filter_by(tenant="ann")).all() for table in tables]

    ann.for_tenant("bob").flow("same", create=True).save({"main.js": marking("Bobs")})
    before = rows()
    yield client
    assert rows() == before


def operations(description, prefix):
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            named = re.findall(r"schemas/(\w+)", json.dumps(operation.get("requestBody")))
            required = description["components"]["schemas"][named[0]].get("required", []) if named else []
            yield method, prefix + path, {name: FIELDS.get(name, 1) for name in required}


def test_no_route_reaches_another_tenant(client, host, runtime):
    with Toolbox(host[1].for_tenant("carol"), "any", runtime=runtime) as box:
        page = get_openapi(title="page", version="1", routes=create_app(box, publish=True).routes)
    routes = [*operations(page, "/flows/{flow}"), *operations(client.get("/v1/openapi.json").json(), "/v1")]
    assert len(routes) > 40
    # Bob's own deletions come last, so that the other routes find his flow.
    for method, path, body in sorted(routes, key=lambda route: (route[0] == "delete", -len(route[1]))):

        def ask(name, user="bob", method=method, path=path, body=body):
            url = path.format(flow=name, id=name, tool="get_flow_files")
            return client.request(
                method, url, json=body, params={"seconds": 0}, headers={"user": user, **MCP}
            )

        assert ask("secret", user="").status_code == 401, path
        foreign, missing = ask("secret"), ask("absent")
        if "{flow}" in path:
            assert (foreign.status_code, foreign.text) == (404, missing.text), path
        elif method == "get":
            assert foreign.text.replace("secret", "absent") == missing.text.replace("secret", "absent"), path
        own = ask("same")
        assert own.status_code < 500 and SECRET not in own.text + foreign.text, path
        if "secret" in body.values():
            # Bob may make a flow or a version of that name, which would hide Ann's from the next route.
            with connected(host[1].location) as connection:
                for table in ("onbar_flows", "onbar_versions"):
                    connection.exec_driver_sql(f"DELETE FROM {table} WHERE tenant = 'bob' AND id = 'secret'")


def test_no_tool_reaches_another_tenant(client):
    tools = client.get("/v1/flows/same/tools").json()
    assert len(tools) > 30
    for tool in tools:
        name, properties = tool["name"], tool["inputSchema"]["properties"]
        examples = re.findall(r"^Example: (\{.*\})$", tool["description"], re.M)
        aimed = {key: "secret" for key in ("id", "indicatorId", "query") if key in properties}
        arguments = json.loads(examples[0]) | aimed
        answer = client.post(f"/v1/flows/same/tools/{name}", json=arguments)
        assert answer.status_code == 200 and SECRET not in answer.text, name
        if aimed:
            absent = arguments | dict.fromkeys(aimed, "absent")
            other = client.post(f"/v1/flows/same/tools/{name}", json=absent).json()
            assert (other["ok"], other["data"].keys()) == (answer.json()["ok"], answer.json()["data"].keys())
            assert "secret" not in other["result"], name
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name}}
        assert client.post("/v1/flows/secret/mcp", json=call, headers=MCP).status_code == 404


def test_ann_herself_finds_what_bob_does_not(host):
    for path in ("flows", "flows/same/files", "flows/secret/events", "published/secret/events"):
        assert SECRET in host[0].get(f"/v1/{path}", headers={"user": "ann"}).text


def test_a_stream_has_only_its_tenants_updates(host):
    client, ann = host
    bob = ann.for_tenant("bob").flow("same", create=True)
    with ThreadPoolExecutor() as pool:
        for _ in range(20):
            stream = pool.submit(client.get, "/v1/flows/same/updates?seconds=1")
            while not stream.done():
                for flow, title in ((ann.flow("same"), SECRET), (bob, "Bobs")):
                    flow.set_title(f"{title} {flow.state().changes}")
            titles = [
                data["title"] for _, data in server_sent(stream.result().iter_lines()) if "title" in data
            ]
            if titles:
                break
    assert {title.split()[0] for title in titles} == {"Bobs"}


def test_schemathesis_finds_no_server_error(client, host):
    schema = schemathesis.openapi.from_dict(client.get("/v1/openapi.json").json())
    checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
    bob = host[1].for_tenant("bob")
    for operation in (each.ok() for each in schema.get_all_operations()):
        for mode in schemathesis.GenerationMode:
            if mode.name == "NEGATIVE" and not (operation.body or operation.query):
                continue

            @settings(max_examples=4, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
            @given(case=operation.as_strategy(generation_mode=mode))
            def check(case):
                bob.flow("same", create=True)
                # A drawn id would only ever meet the 404.
                path = case.path.format(**{**case.path_parameters, "flow": "same"})
                query = {**(case.query or {}), **({"seconds": 0} if path.endswith("updates") else {})}
                body = json.dumps(case.body, default=repr)
                headers = {"content-type": "application/json", **MCP}
                answer = client.request(
                    case.method, f"/v1{path}", params=query, content=body, headers=headers
                )
                case.validate_response(answer, checks=checks)

            check()
