"""A result makes its events and items when they are read, and nobody can tell but by the clock."""

import copy
import dataclasses
import gc
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import onbar
from tests.runtime.support import define, minutes

COUNT = 4500
EVERY_BAR = define(
    """ctx.emit("e", { label: "E", payload: { close: ctx.close } });
    ctx.outputs.hline("level", { price: ctx.close });
    ctx.outputs.marker("dot", { price: ctx.close });""",
    """events.declare({ id: "e", payload: { close: { type: "number", description: "The close" } } });
    outputs.declare({ id: "level", kind: "hline", mode: "replace" });
    outputs.declare({ id: "dot", kind: "marker" });""",
)
BARS = minutes(COUNT)


def assert_whole(result):
    times = BARS.time.tolist()
    assert [(each.bar_index, each.bar_time, each.payload) for each in result.events] == [
        (index, time, {"close": 100 + index}) for index, time in enumerate(times)
    ]
    levels = [(each["price"], each["start"], each["ended_at"]) for each in result.outputs["level"]["items"]]
    assert levels == list(zip(range(100, 100 + COUNT), times, [*times[1:], None], strict=True))
    assert [each["time"] for each in result.outputs["dot"]["items"]] == times


def test_counts_need_no_events(runtime):
    def events_alive():
        gc.collect()
        return sum(type(each) is onbar.Event for each in gc.get_objects())

    before = events_alive()
    result = runtime.run(EVERY_BAR, BARS)
    assert (result.events_total, result.emits_by_event) == (COUNT, {"e": COUNT})
    assert repr(result) == "<Result ok: 4,500 bars, 4,500 events>"
    assert events_alive() <= before
    assert_whole(result)
    assert events_alive() >= COUNT


@pytest.mark.parametrize(
    "copied", [copy.copy, copy.deepcopy, dataclasses.replace, lambda each: pickle.loads(pickle.dumps(each))]
)
def test_a_copy_of_an_unread_result_is_whole(runtime, copied):
    result = runtime.run(EVERY_BAR, BARS)
    assert_whole(copied(result))
    assert_whole(result)


def test_threads_that_read_at_once_get_the_same_objects(runtime):
    result = runtime.run(EVERY_BAR, BARS)
    with ThreadPoolExecutor(8) as pool:
        read = list(pool.map(lambda _: (result.events, result.outputs), range(8)))
    assert all(events is result.events and outputs is result.outputs for events, outputs in read)
    assert_whole(result)


def test_what_is_assigned_before_a_read_stays(runtime):
    result = runtime.run(EVERY_BAR, BARS)
    result.events = []
    assert (result.events_total, pickle.loads(pickle.dumps(result)).events) == (0, [])


def test_a_push_that_is_read_late_shows_its_items_as_they_stood(runtime):
    with runtime.stream(EVERY_BAR, "1m") as stream:
        first, second = stream.push(BARS[:1]), stream.push(BARS[1:2])
    assert [item["ended_at"] for item in second.outputs["level"]["items"]] == [BARS.time[1], None]
    assert [item["ended_at"] for item in first.outputs["level"]["items"]] == [None]
    assert [(each.bar_index, each.price) for each in (*first.events, *second.events)] == [(0, 100), (1, 101)]
