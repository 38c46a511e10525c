"""Every hostile definition ends as its first lines say, with lint off, and the next run is normal."""

import json
from contextlib import ExitStack
from functools import cache

import pytest

from onbar import Limits, Runtime
from onbar.runtime import View
from tests.hostile.cases import NAMES, read_case
from tests.hostile.support import MINUTE, START, assert_healthy, bars_closing_at, flow, rising
from tests.sandbox.support import forced, needs_jail


@pytest.fixture(scope="module")
def runtime_for():
    with ExitStack() as stack:
        yield cache(
            lambda limits, engine="quickjs": stack.enter_context(Runtime(limits, workers=1, engine=engine))
        )


def check_case(runtime, case):
    header = case.header
    result = runtime.run(case.files, rising(int(header.get("bars", 5))), resolver=case)
    statuses, _, kind = header["expect"].partition(" ")
    faults = result.failures if kind else result.issues
    assert result.status in statuses.split(","), (result.issues, result.failures)
    if kind:
        assert faults[0].kind == kind, faults
    if "says" in header:
        assert header["says"] in f"{faults[0].message} {getattr(faults[0], 'help', '')}"
    if case.blamed:
        assert (faults[0].path, faults[0].line) == case.blamed, faults
    if "paint" in header:
        assert runtime.paint(result, "heat", View(100, 100)).failures[0].kind == header["paint"]
    observed = {
        "bar": result.failures and result.failures[0].bar_index,
        "processed": result.bars,
        "events": len(result.events),
        "dropped": result.logs_dropped,
        "log": result.logs and result.logs[-1].message,
    }
    for key in observed.keys() & header.keys():
        assert str(observed[key]) == header[key], key
    check_bounds(result, case.limits)


def check_bounds(result, limits):
    assert len(json.dumps(result.to_dict(), allow_nan=False)) < 8 << 20
    assert all(len(fault.message) < 5000 for fault in [*result.issues, *result.failures])
    assert all(len(log.message) <= limits.log_chars for log in result.logs)
    for event in result.events:
        assert len(event.label) <= limits.label_chars
        assert event.start <= event.bar_time == START + MINUTE * event.bar_index == event.known_at - MINUTE


@pytest.mark.parametrize("name", NAMES)
def test_case(runtime_for, name):
    case = read_case(name)
    runtime = runtime_for(case.limits)
    check_case(runtime, case)
    # These limits may be too small for any definition on a busy machine.
    if case.limits.link_seconds >= 1 and case.limits.run_seconds >= 1:
        assert_healthy(runtime)
    else:
        assert_healthy(runtime_for(type(case.limits)()))


def pytest_generate_tests(metafunc):
    if metafunc.function is test_case_on_v8:
        # Each case starts a Deno process, so only `make test-v8` runs them all.
        is_whole = metafunc.config.getoption("engine") == "v8"
        names = [
            name
            for number, name in enumerate(NAMES)
            if is_whole or number % 4 == 0 or name.startswith("memory/")
        ]
        metafunc.parametrize("name", names)


@needs_jail
def test_case_on_v8(runtime_for, name):
    case = read_case(name, "v8")
    check_case(runtime_for(case.limits, "v8"), case)


@pytest.mark.parametrize(
    "name",
    [
        "time/endless-while",
        "time/sparse-join",
        "memory/caught-once",
        "memory/fake-null",
        "throws/stack-overflow",
    ],
)
def test_case_without_the_jail(name):
    case = read_case(name)
    with forced("process"), Runtime(case.limits, engine="quickjs") as runtime:
        check_case(runtime, case)
        assert runtime.run(flow(""), rising(1)).usage["isolation"] == "process"


@pytest.mark.parametrize(
    "name", [name for name in NAMES if name.startswith("future/") and "blind" in read_case(name).header]
)
@pytest.mark.parametrize("engine", ["quickjs", pytest.param("v8", marks=needs_jail)])
def test_nothing_in_reach_depends_on_a_later_bar(runtime_for, name, engine):
    case, runtime = read_case(name), runtime_for(Limits(), engine)

    def logs(*closes, last_time=None):
        result = runtime.run(case.files, bars_closing_at(closes, last_time), resolver=case)
        return [log.message for log in result.logs]

    short = logs(10, 11, 12)
    assert len(short) == 3
    assert logs(10, 11, 12, 90, 5, last_time=START + 800 * 1440 * MINUTE)[:3] == short
    # The control: the same probe does notice a change in the past.
    assert logs(10, 17, 12) != short


def test_the_crawler_finds_what_is_hidden(runtime):
    source = """
      const slice = new Float64Array([0, ctx.close]), { close } = ctx;
      const hiders = [
        slice.subarray(0, 1), new Map([[0, close]]), { [Symbol()]: close },
        new (class { get later() { return close; } })(), Object.create({ close }),
      ];
      for (const hider of hiders) ctx.log(fingerprint([hider]));"""
    files = {
        **read_case("future/crawl-ctx").files,
        **flow(source, 'import { fingerprint } from "./crawl.js";'),
    }
    prints = [log.message for log in runtime.run(files, rising(2)).logs]
    assert [first != second for first, second in zip(prints[:5], prints[5:], strict=True)] == [True] * 5
