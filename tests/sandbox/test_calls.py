"""Calls and their limits, in both jails and in a plain process."""

import json
import time

import pytest

from onbar.core.errors import OnbarError, UsageError
from onbar.sandbox import Image, WorkerError
from tests.sandbox.support import WITH_V8, ask, evaluate, failure, spawn


@pytest.fixture(params=WITH_V8, scope="module")
def isolation(request):
    return request.param


def test_a_worker_keeps_its_state_and_the_next_has_none_of_it(sandbox):
    with spawn(sandbox) as worker:
        ask(worker, "globalThis.secret = 'one tenant'; Array.prototype.mark = 1")
        assert ask(worker, "secret") == "one tenant"
    assert evaluate(sandbox, "[typeof secret, typeof [].mark]") == "undefined,undefined"


def test_any_text_reaches_the_script_unchanged(sandbox):
    with spawn(sandbox) as worker:
        for text in ["", "é↑😀", "a\0b", "\ud800 alone", "x" * 3_000_000]:
            assert json.loads(ask(worker, text, "json", max_bytes=1 << 22)) == text


def test_bytes_reach_the_script_beside_the_text(sandbox):
    with spawn(sandbox) as worker:
        for data, expected in [
            (bytes(range(256)) * 8000, "é 2048000 253,254,255"),
            (b"\0\n", "é 2 0,10"),
            (b"", "é 0 "),
        ]:
            worker.send("data", "é", seconds=20, data=data)
            assert worker.receive(max_bytes=100) == expected


@pytest.mark.parametrize("count", [0, 3, 2_000_000])
def test_bytes_come_back_beside_the_reply_and_last_for_that_call(sandbox, count):
    with spawn(sandbox) as worker:
        source = f"host.attach(new Uint8Array({count}).map((_, at) => 254 + at)), 'é'"
        worker.send("script", source, seconds=20)
        assert worker.receive(max_bytes=100, max_data_bytes=count) == "é"
        assert worker.take_data() == bytes((254 + at) % 256 for at in range(count))
        assert (ask(worker, "1"), worker.take_data()) == ("1", b"")


def test_a_reply_is_not_cut_short_by_what_the_binding_cannot_carry(sandbox):
    assert evaluate(sandbox, r"'a\0b\ud800c' + 'd'.repeat(600)") == "a\ufffdb\ufffdc" + "d" * 600


def test_the_argument_can_be_evaluated_first(sandbox):
    assert evaluate(sandbox, "({ sum: 1 + 2 })", operation="json", evaluate=True) == '{"sum":3}'


def test_the_script_can_ask_the_host(sandbox):
    source = "JSON.stringify([host.ask('a'), host.ask('b')])"
    assert json.loads(evaluate(sandbox, source, answer=lambda text: text + "\0é")) == ["a\0é", "b\0é"]


def test_an_error_of_the_hosts_answer_reaches_the_caller_and_ends_the_worker(sandbox):
    with spawn(sandbox) as worker:
        with pytest.raises(KeyError):
            ask(worker, "host.ask('a')", answer={}.__getitem__)
        with pytest.raises(WorkerError, match="already ended"):
            ask(worker, "1")


def test_dates_are_in_utc_and_the_bridge_is_hidden(sandbox):
    source = "[new Date(0).getTimezoneOffset(), typeof askHost, typeof cpuSeconds, typeof std, typeof os]"
    assert evaluate(sandbox, source) == "0,undefined,undefined,undefined,undefined"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("throw null", "null"),
        ("throw 'out of memory'", "out of memory"),
        ("throw new (globalThis.InternalError ?? Error)('out of memory').message", "out of memory"),
        (
            "throw new RangeError('Array buffer allocation failed')",
            "RangeError: Array buffer allocation failed",
        ),
        ("throw { toString() { throw 1; } }", "a value with no text was thrown"),
        ("throw 'x'.repeat(1e6)", "x" * 8000),
        ("(function deeper() { deeper(); })()", "RangeError: Maximum call stack size exceeded"),
        (
            "(function deeper() { host.cpuSeconds(); deeper(); })()",
            "RangeError: Maximum call stack size exceeded",
        ),
    ],
    ids=lambda text: text[:30],
)
def test_a_throw_is_a_script_failure_whatever_it_says(sandbox, source, message):
    error = failure(sandbox, source)
    assert (error.kind, error.message) == ("script", message)


@pytest.mark.parametrize(
    "source",
    [
        "const kept = []; for (;;) kept.push({ n: kept.length })",
        "const kept = []; for (;;) try { kept.push(new Uint8Array(1e6)); } catch {}",
        "try { new ArrayBuffer(2 ** 30); } catch {} 'survived'",
        "try { 'x'.repeat(1e8).toUpperCase(); } finally { throw new Error('something else'); }",
    ],
)
def test_running_out_of_memory_cannot_be_caught_or_disguised(sandbox, source):
    error = failure(sandbox, source, memory_mb=8)
    assert (error.kind, error.message) == ("memory", "the engine needed more than 8 MB")


def test_most_of_the_memory_can_be_used_again_and_again(sandbox):
    with spawn(sandbox, memory_mb=16) as worker:
        ask(worker, "for (let i = 0; i < 8; i++) void new Uint8Array(12 << 20)")
        ask(worker, "void (globalThis.kept = new Uint8Array(4 << 20))")
        assert worker.memory_bytes == pytest.approx(4 << 20, rel=0.1)
        assert worker.peak_memory_bytes == pytest.approx(12 << 20, rel=0.2)


def test_memory_can_be_lowered_for_a_call_but_not_raised(sandbox):
    assert failure(sandbox, "new Uint8Array(8 << 20).length", memory_bytes=2 << 20).kind == "memory"
    assert failure(sandbox, "new Uint8Array(40 << 20).length", memory_bytes=1 << 30).kind == "memory"


@pytest.mark.parametrize(
    "source",
    [
        "for (;;) try { for (;;); } catch {}",
        "Array.prototype.lastIndexOf.call({ length: 2 ** 53 - 1 }, 1)",
        "/(a+)+$/.test('a'.repeat(60) + '!')",
        "throw { toString() { for (;;); } }",
    ],
)
def test_a_call_is_killed_when_its_time_is_up(sandbox, source):
    with spawn(sandbox) as worker, pytest.raises(WorkerError, match=r"0\.05 s") as caught:
        ask(worker, source, seconds=0.05)
    assert caught.value.kind == "timeout"
    assert worker.cpu_seconds < 1.05


def test_waiting_for_the_host_is_not_the_workers_time(sandbox):
    assert (
        evaluate(sandbox, "host.ask('')", seconds=0.05, answer=lambda _: time.sleep(0.7) or "late") == "late"
    )


def test_a_deadline_is_on_the_clock(sandbox):
    error = failure(sandbox, "for (;;);", deadline=time.monotonic() + 0.05)
    assert (error.kind, error.message) == ("timeout", "the call passed its deadline")


def test_calls_must_take_turns(sandbox):
    with spawn(sandbox) as worker:
        with pytest.raises(UsageError, match="send the worker a call"):
            worker.receive(max_bytes=10)
        worker.send("echo", "first", seconds=5)
        with pytest.raises(UsageError, match="last reply"):
            worker.send("echo", "second", seconds=5)
        assert worker.receive(max_bytes=10) == "first"


@pytest.mark.parametrize(("source", "reason"), [("(", "SyntaxError"), ("1", "must be a function")])
def test_an_image_that_does_not_load_says_why(sandbox, source, reason):
    with (
        pytest.raises(OnbarError, match=f'"faulty" did not load: .*{reason}'),
        sandbox.spawn(Image("faulty", source, sandbox.engine), memory_mb=8),
    ):
        pass
