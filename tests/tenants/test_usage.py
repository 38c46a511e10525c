"""What a host learns of each call: by its callback, its log and OpenTelemetry."""

import json
import logging
import subprocess
import sys

import pytest
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.usage import RequestUsage

import onbar
from tests.agent.script import Script
from tests.tenants.support import BARS, COUNTS, ENDLESS


@pytest.fixture
def heard():
    return []


@pytest.fixture
def acme(runtime, heard, monkeypatch):
    # The session's runtime has its typechecker warm.
    monkeypatch.setattr(runtime, "_on_usage", heard.append)
    return runtime.for_tenant("acme", quota=onbar.Quota(streams=1))


def test_each_call_is_reported_once(acme, heard):
    acme.run(COUNTS, BARS, start=int(BARS.time[40]))
    list(acme.scan(COUNTS, BARS[:30]))
    acme.lint({"main.js": "{"})
    acme.check(COUNTS)
    with acme.stream(COUNTS, "5m") as stream:
        stream.push(BARS[:7])
        with pytest.raises(onbar.QuotaError):
            acme.stream(COUNTS, "5m")
        with pytest.raises(onbar.DataError):
            stream.push(BARS[:1])
    assert [(each.kind, each.status, each.bars) for each in heard] == [
        ("run", "ok", 50),
        ("scan", "ok", 30),
        ("lint", "invalid", 0),
        ("check", "ok", 0),
        ("stream", "ok", 0),
        ("push", "ok", 7),
        ("stream", "quota", 0),
        ("push", "error", 0),
    ]
    assert {each.tenant for each in heard} == {"acme"}
    assert [each.cpu_seconds > 0 for each in heard] == [True] * 6 + [False] * 2


def test_an_endless_loop_pays_for_its_time(acme, heard):
    acme.with_limits(execution_seconds=0.1).run(ENDLESS, BARS)
    (usage,) = heard
    assert (usage.status, usage.cpu_seconds >= 0.1) == ("failed", True)


def test_a_scan_that_is_dropped_reports_what_it_did(acme, heard):
    parts = acme.scan(COUNTS, onbar.preset("equity-5m")[:3000])
    next(parts)
    acme.for_tenant("other").run(COUNTS, BARS)
    parts.close()
    assert [(each.tenant, each.status, each.bars) for each in heard] == [
        ("other", "ok", 50),
        ("acme", "cancelled", 1000),
    ]


def test_an_agents_turn_reports_its_tokens(acme, heard):
    model = Script(
        ModelResponse([ToolCallPart("lint_flow", {})], usage=RequestUsage(input_tokens=100, output_tokens=7)),
        ModelResponse([TextPart("Nothing yet.")], usage=RequestUsage(input_tokens=130, output_tokens=4)),
    )
    with onbar.Store(tenant="acme") as store, onbar.Toolbox(store, "idea", runtime=acme) as box:
        onbar.Agent(box, model).run("What is there?")
    (turn,) = (each for each in heard if each.kind == "agent")
    assert (turn.tenant, turn.status, turn.model) == ("acme", "answered", "script")
    assert (turn.input_tokens, turn.output_tokens) == (230, 11)


def test_a_callback_that_fails_is_logged_and_the_call_is_kept(caplog):
    caplog.set_level(logging.INFO, "onbar")
    with onbar.Runtime(on_usage=lambda usage: 1 / 0) as runtime:
        assert runtime.run(COUNTS, BARS).status == "ok"
    line, fault = caplog.records
    assert line.getMessage().startswith("run ok: tenant=None bars=50 ")
    assert (line.usage.bars, fault.exc_info[0]) == (50, ZeroDivisionError)


HOST = """
import asyncio, json, logging, sys
import onbar

bars, runtime = onbar.preset()[:5], onbar.Runtime().for_tenant("acme")
files = {"secret.js": "meta({ kind: 'flow', name: 'secret' }); export function onBar() { throw 'secret'; }"}
runtime.run(files, bars)
assert not any(name.startswith("opentelemetry") for name in sys.modules)

from opentelemetry import metrics, trace
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

spans, reader, provider = InMemorySpanExporter(), InMemoryMetricReader(), TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(spans))
trace.set_tracer_provider(provider)
metrics.set_meter_provider(MeterProvider([reader]))
logging.basicConfig(level=logging.DEBUG, stream=sys.stdout)
with trace.get_tracer("host").start_as_current_span("request"):
    asyncio.run(runtime.arun(files, bars))
try:
    runtime.run(files, bars, {"secret": 1})
except onbar.UsageError:
    pass
measured = json.loads(reader.get_metrics_data().to_json())["resource_metrics"][0]["scope_metrics"][0]
print(json.dumps([[json.loads(each.to_json()) for each in spans.get_finished_spans()], measured["metrics"]]))
"""


def test_telemetry_is_quiet_until_it_is_set_up_and_holds_no_definitions_text():
    pytest.importorskip("opentelemetry.sdk")
    done = subprocess.run([sys.executable, "-c", HOST], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "run failed: tenant='acme'" in done.stdout
    assert "secret" not in done.stdout
    (run, request, refused), measured = json.loads(done.stdout.splitlines()[-1])
    assert (run["name"], run["parent_id"]) == ("onbar.run", request["context"]["span_id"])
    assert (run["attributes"]["onbar.tenant"], run["attributes"]["onbar.bars"]) == ("acme", 5)
    assert [each["status"]["status_code"] for each in (run, refused)] == ["UNSET", "ERROR"]
    points = {each["name"]: each["data"]["data_points"] for each in measured}
    assert sum(point["value"] for point in points["onbar.bars"]) == 5
    assert sum(point["count"] for point in points["onbar.call.duration"]) == 2
