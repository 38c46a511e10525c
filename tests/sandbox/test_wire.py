"""A real worker writes what a broken engine might. The host ends the call, and holds little of it."""

import tracemalloc

import pytest

from onbar.sandbox import WorkerError
from tests.sandbox.support import ask, failure, spawn

pytestmark = pytest.mark.usefixtures("broken_engines")

FORGERIES = {
    "oversized reply": ("send(frame(wire.REPLY, b'', length=2**32 - 1))", "4,294,967,295 bytes"),
    "one byte too many": ("send(frame(wire.REPLY, b'x' * 1001))", "at most 1,000"),
    "oversized question": ("send(frame(wire.ASK, b'', length=2**30))", "1,073,741,824 bytes"),
    "oversized error": ("send(frame(wire.THROWN, b'', length=2**20))", "1,048,576 bytes"),
    "raw bytes that were not asked for": ("send(frame(wire.REPLY, b'', data=b'x'))", "1 raw bytes"),
    "truncated header": ("send(frame(wire.REPLY, b'')[:9]); os._exit(0)", "before it replied"),
    "truncated text": ("send(frame(wire.REPLY, b'abc', length=9)); os._exit(0)", "before it replied"),
    "unknown kind": ("send(frame(99, b''))", "not waiting for"),
    "ready again": ("send(frame(wire.READY, b''))", "not waiting for"),
    "another call's reply": ("send(frame(wire.REPLY, b'', call=2))", "not waiting for"),
    "not UTF-8": (r"send(frame(wire.REPLY, b'\xff\xfe'))", "not UTF-8"),
    "impossible time": ("send(frame(wire.REPLY, b'', cpu=float('nan')))", "impossible processor time"),
    "two replies": ("send(frame(wire.REPLY, b'a') * 2)", "after the end of its frame"),
    "endless noise": ("while True: send(b'\\x02' * 65536)", "not waiting for"),
    "endless text": (
        "send(frame(wire.REPLY, b'', length=999))\nwhile True: send(b'x' * 65536)",
        "after the end",
    ),
    "segmentation fault": ("ctypes.string_at(8)", "SIGSEGV"),
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_forged_frame_is_a_crash(sandbox, forgery):
    source, reason = FORGERIES[forgery]
    error = failure(sandbox, source + "\nnap()", operation="python", max_bytes=1000, answer=str)
    assert error.kind == "crash"
    assert reason in error.message


def test_a_question_that_was_not_expected_is_a_crash(sandbox):
    error = failure(sandbox, "host.ask('anything')")
    assert (error.kind, "allows none" in error.message) == ("crash", True)


def test_endless_questions_are_a_crash(sandbox):
    questions = []
    error = failure(sandbox, "for (;;) host.ask('again')", answer=lambda text: questions.append(text) or "")
    assert error.kind == "crash"
    assert len(questions) <= 2001


def test_answers_that_are_never_read_do_not_pile_up_in_the_host(sandbox):
    source = "while True: send(frame(wire.ASK, b'')); nap(0.01)"
    if sandbox.isolation == "process":
        # There a thread reads ahead of the engine, unless the GIL is kept from it.
        source = "quiet = ctypes.PyDLL(None); sys.setswitchinterval(1e3); ask = frame(wire.ASK, b'')\n"
        source += "while True: quiet.write(1, ask, len(ask)); quiet.usleep(10000)"
    tracemalloc.start()
    try:
        error = failure(sandbox, source, operation="python", answer=lambda _: "x" * (4 << 20))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert error.kind == "crash"
    assert peak < 40 << 20


@pytest.mark.parametrize(
    "source", ["nap()", "send(frame(wire.REPLY, b'', length=999))\nwhile True: send(b'x'); nap(0.03)"]
)
def test_a_worker_that_goes_quiet_or_drips_is_given_up(sandbox, source):
    error = failure(sandbox, source, operation="python", seconds=0.05)
    assert (error.kind, "stalled" in error.message) == ("timeout", True)


def test_invented_usage_is_capped(sandbox):
    with spawn(sandbox, memory_mb=8) as worker:
        assert ask(worker, "send(frame(wire.REPLY, b'ok', memory=2**63)); nap()", "python") == "ok"
        assert worker.memory_bytes == worker.peak_memory_bytes == 8 << 20


def test_a_reply_does_not_serve_for_the_next_call(sandbox):
    with spawn(sandbox) as worker:
        assert ask(worker, "result = 1", "python") == "1"
        with pytest.raises(WorkerError, match="not waiting for"):
            ask(worker, "send(frame(wire.REPLY, b'1', call=1)); nap()", "python")
