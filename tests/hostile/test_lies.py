"""A broken engine invents replies and calendar requests. The run is a crash, and keeps none of them."""

import json
import math
import struct
import tracemalloc
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzz import replies
from fuzz.lying import EDIT_BYTES, lying
from onbar.runtime import View
from onbar.sandbox import Worker
from onbar.sandbox.frames import Frame
from onbar.sandbox.wire import ASK
from tests.hostile.support import START, assert_healthy, flow, rising

DECLARATIONS = """
params.declare({ id: "size", type: "number", default: 1 });
events.declare({ id: "e", payload: { n: { type: "number", description: "n" } } });
outputs.declare({ id: "line", kind: "line" });
outputs.declare({ id: "level", kind: "hline", mode: "extend" });
outputs.declare({ id: "heat", kind: "layer", layout() {}, paint(g) { g.circle(1, 1, 1); } });
for (const kind of ["candle", "background", "table"]) outputs.declare({ id: kind, kind });"""
BODY = """
  ctx.session({ period: "day", open: "00:00", close: "12:00", tz: "UTC" });
  ctx.emit("e", { label: "true", payload: { n: 1 } });
  ctx.outputs.hline("level", { price: 1 });
  ctx.outputs.layer("heat", 1);
  ctx.outputs.background("background", "#112233");
  ctx.outputs.table("table", [["true"]]);
  ctx.log("true");"""
HONEST = flow(BODY, DECLARATIONS)
LOAD, SLICE, SUMMARY, WINDOWS, FRAME = '"manifest"', '"processed"', '"warnings"', '"windows"', '"commands"'
USE = {"kind": "indicator", "id": "sma", "version": 1, "alias": "a", "site": None, "params": {"n": 10**400}}

# In the message that holds the mark, the value at the path is replaced.
LIES = {
    "an undeclared event": (SLICE, "page.events.0.1", 1),
    "an event on a bar never sent": (SLICE, "page.events.2.0", 3),
    "events out of order": (SLICE, "page.events.0.0", 2),
    "a blank label": (SLICE, "page.events.0.2", " "),
    "a huge label": (SLICE, "page.events.0.2", "x" * 121),
    "a price that is not finite": (SLICE, "page.events.0.4", float("inf")),
    "a start in the future": (SLICE, "page.events.0.5", START + 1),
    "a payload of the wrong type": (SLICE, "page.events.0.6", ["text"]),
    "a payload with a surplus field": (SLICE, "page.events.0.6", [1, 2]),
    "an item of an undeclared output": (SLICE, "page.puts.0.1", 9),
    "an item of a series": (SLICE, "page.puts.0.1", 0),
    "a color that is markup": (SLICE, "page.puts.0.7", '"><script>'),
    "the end of an item that never was": (SLICE, "page.ends", [[0, 1, 7, "manual"]]),
    "data that is not JSON": (SLICE, "page.records.0.4", "{"),
    "data that is too deep": (SLICE, "page.records.0.4", "[" * 5000 + "]" * 5000),
    "data that is not finite": (SLICE, "page.records.0.4", "1e999"),
    "a log of a bar never sent": (SLICE, "page.logs.2.0", 99),
    "too many logs": (SLICE, "page.logs", [[0, ""]] * 1001),
    "more bars than were sent": (SLICE, "processed", 4),
    "fewer bars, for no reason": (SLICE, "processed", 2),
    "colors of an hline": (SLICE, "page.colors.0.1", 1),
    "a bar's color that is markup": (SLICE, "page.colors.0.2", ["<b>"]),
    "a code beyond the palette": (SLICE, "page.colors.0.2", []),
    "two palettes for one output": (SLICE, "page.colors", [[2, 4, ["#112233"]]] * 2),
    "a palette with no codes": (SLICE, "page.colors", [[2, 0, ["#112233"]], [2, 4, ["#112233"]]]),
    "codes with no palette": (SLICE, "page.colors", []),
    "an hline with a bottom": (SLICE, "page.puts.1.5", 0),
    "an item that skips a serial": (SLICE, "page.puts.2.2", 3),
    "an item's huge label": (SLICE, "page.puts.1.6", "x" * 121),
    "an item's data that is not JSON": (SLICE, "page.puts.1.9", "{"),
    "an end before its item": (SLICE, "page.ends", [[0, 1, 2, "manual"]]),
    "two ends of one item": (SLICE, "page.ends", [[2, 1, 0, "manual"]] * 2),
    "an end for another mode's reason": (SLICE, "page.ends", [[2, 1, 0, "replace"]]),
    "an end in an undeclared output": (SLICE, "page.ends", [[2, 9, 0, "manual"]]),
    "a huge cell": (SLICE, "page.tables.0.2", [["x" * 121]]),
    "too many cells": (SLICE, "page.tables.0.2", [[1] * 21]),
    "a cell that is not finite": (SLICE, "page.tables.0.2", [[10**400]]),
    "a cell's color that is markup": (SLICE, "page.tables.0.2", [[["a", "url(x)", None]]]),
    "a removal from a line": (SLICE, "page.removals", [[2, 0, "k"]]),
    "a style that is markup": (LOAD, "manifest.outputs.line.style", "<b>"),
    "a table with no position": (LOAD, "manifest.outputs.table.position", None),
    "a fill between nothing": (LOAD, "manifest.outputs.background.kind", "fill"),
    "a summary that was not asked for": (SLICE, "summary", {"warnings": []}),
    "an unknown field": (SLICE, "status", "ok"),
    "a warning of the host's": (SUMMARY, "warnings", [["timezone_assumed", "", None]]),
    "no manifest": (LOAD, "manifest", None),
    "an id that is markup": (LOAD, "manifest.outputs.line.id", "<b>"),
    "an indicator with events": (LOAD, "manifest.kind", "indicator"),
    "an endless lookback": (LOAD, "manifest.lookback_bars", 10**12),
    "a param too large for a double": (LOAD, "params.size", 10**400),
    "such a param for a dependency": (LOAD, "manifest.dependencies", {"a": USE}),
    "sessions of a year with no bar": (WINDOWS, "year", 2100),
    "sessions of a zone that is a path": (WINDOWS, "tz", "../__init__.py"),
    "sessions a century long": (WINDOWS, "period", "1200mo"),
    "an unknown question": (WINDOWS, "ask", "files"),
}


def replacing(mark, path, value):
    def lie(_kind, text):
        if mark not in text:
            return text
        holder = message = json.loads(text)
        *steps, last = [int(step) if step.isdigit() else step for step in path.split(".")]
        for step in steps:
            holder = holder[step]
        holder[last] = value
        return json.dumps(message)

    return lie


@pytest.fixture(autouse=True)
def _linked_honestly(runtime):
    assert runtime.derive(HONEST).ok


def assert_crash(runtime, result):
    assert result.status != "ok"
    assert [failure.kind for failure in result.failures] == ["crash"]
    assert {(event.event, event.label) for event in result.events} <= {("e", "true")}
    json.dumps(result.to_dict(), allow_nan=False)
    assert_healthy(runtime)


def test_the_truth_retold_is_accepted(runtime):
    with lying(replacing(SLICE, "processed", 3)):
        result = runtime.run(HONEST, rising(3))
    assert (result.status, result.events_total) == ("ok", 3)


@pytest.mark.parametrize("lie", LIES)
def test_a_run_is_a_crash_if_its_engine_sends(runtime, lie):
    with lying(replacing(*LIES[lie])):
        result = runtime.run(HONEST, rising(3))
    assert_crash(runtime, result)


# Three bars of a line and of a candle's four columns, and then the background's codes.
DATA_LIES = {
    "no series": lambda data: b"",
    "a short series": lambda data: data[8:],
    "an undeclared series": lambda data: data[:24] + data,
    "an infinite value": lambda data: struct.pack("<d", math.inf) + data[8:],
    "an infinite value in a candle": lambda data: data[:112] + struct.pack("<d", -math.inf) + data[120:],
    "codes for more bars than were sent": lambda data: data + b"\1\0",
    "a code beyond the palette": lambda data: data[:-2] + b"\2\0",
}


@pytest.mark.parametrize("lie", DATA_LIES)
def test_a_run_is_a_crash_if_its_raw_bytes_hold(runtime, lie):
    with lying(lambda _kind, true: true, DATA_LIES[lie]):
        result = runtime.run(HONEST, rising(3))
    assert_crash(runtime, result)


@pytest.mark.parametrize("text", ["\n[]", "\n{", '\n{"a":1e999}', "whim\n{}", "{}"])
def test_a_run_is_a_crash_if_its_accum_is(runtime, text):
    with lying(lambda _kind, true: text if true == "\n{}" else true):
        result = runtime.run(HONEST, rising(3))
    assert_crash(runtime, result)


@pytest.mark.parametrize("text", ["", "null", "[" * 100_000, '{"processed": 1' + "0" * 5000 + "}"], ids=len)
@pytest.mark.parametrize("mark", [LOAD, SLICE, WINDOWS])
def test_a_run_is_a_crash_if_a_message_is_nonsense(runtime, mark, text):
    with lying(lambda _kind, true: text if mark in true else true):
        result = runtime.run(HONEST, rising(3))
    assert_crash(runtime, result)


@pytest.mark.parametrize(
    ("path", "value"), [("commands.0.0", "image"), ("commands.0.1", [1]), ("commands.0.3.fill", "url(x)")]
)
def test_an_invented_display_list_is_a_crash(runtime, path, value):
    result = runtime.run(HONEST, rising(3))
    with lying(replacing(FRAME, path, value)):
        painting = runtime.paint(result, "heat", View(10, 10))
    assert (painting.commands, [failure.kind for failure in painting.failures]) == ([], ["crash"])


ENDLESS = {
    "questions": '{"ask":"offsets","tz":"UTC","year":2024}',
    "empty pages": "={}",
    "page": "+" + " " * 500_000,
    "logs": "=" + json.dumps({"logs": [[0, "x" * 1000]] * 300}),
}


@pytest.mark.parametrize("what", ENDLESS)
def test_a_run_is_a_crash_in_bounded_memory_if_its_engine_sends_endless(runtime, what):
    honest, broken = Worker._next_frame, []

    def next_frame(worker, *arguments):
        if not broken:
            frame = honest(worker, *arguments)
            if WINDOWS not in frame.text:
                return frame
            # It reads every answer, as far as the host can tell.
            worker._process.write = broken.append
            broken.append(b"")
        return Frame(ASK, ENDLESS[what], 0, 0, 0)

    tracemalloc.start()
    try:
        with mock.patch.object(Worker, "_next_frame", next_frame):
            result = runtime.run(HONEST, rising(3))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert_crash(runtime, result)
    assert peak < 32 << 20


@settings(max_examples=30)
@given(st.binary(min_size=EDIT_BYTES, max_size=replies.MAX_BYTES))
def test_generated_lies_give_a_sound_result(data):
    replies.check(data)
