"""Pushing from asynchronous code, and to many streams."""

import asyncio
from contextlib import ExitStack

import pytest

from onbar import Cancellation, CancelledError, DataError, UsageError, push_all
from tests.tenants.support import BARS, COUNTS, ENDLESS


def test_pushes_that_are_awaited_together_keep_their_order(runtime):
    async def push(stream):
        return await asyncio.gather(*(stream.apush(BARS[index : index + 1]) for index in range(20)))

    with runtime.stream(COUNTS, "5m") as stream:
        assert [result.accum["n"] for result in asyncio.run(push(stream))] == list(range(1, 21))


def test_cancelling_a_push_closes_its_stream_alone(runtime):
    cancel = Cancellation()
    with runtime.with_limits(execution_seconds=600).stream(ENDLESS, "5m", cancel=cancel) as stream:
        with pytest.raises(TimeoutError):
            asyncio.run(asyncio.wait_for(stream.apush(BARS[:1]), 0.05))
        with pytest.raises(UsageError, match="closed"):
            stream.push(BARS[1:2])
    assert not cancel.cancelled


def test_streams_that_are_stuck_or_refuse_the_bar_hold_up_no_other(runtime):
    cancel, patient, heard = Cancellation(), runtime.with_limits(execution_seconds=600), []
    with ExitStack() as streams:
        stuck = [streams.enter_context(patient.stream(ENDLESS, "5m", cancel=cancel)) for _ in range(2)]
        ahead, behind, fresh = (streams.enter_context(runtime.stream(COUNTS, "5m")) for _ in range(3))
        ahead.push(BARS[:9])
        behind.push(BARS[:5])

        def hear(stream, outcome):
            heard.append(stream)
            if len(heard) == 3:
                cancel.cancel()

        outcomes = push_all([*stuck, ahead, behind, fresh], BARS[5:6], on_result=hear)
    assert set(heard[:3]) == {ahead, behind, fresh}
    assert [type(each) for each in outcomes[:3]] == [CancelledError, CancelledError, DataError]
    assert [each.accum["n"] for each in outcomes[3:]] == [6, 1]


def test_push_all_refuses_a_mistake_before_any_stream_takes_the_bar(runtime):
    assert push_all([], BARS) == []
    with runtime.stream(COUNTS, "5m") as stream:
        with pytest.raises(UsageError, match="each of them once"):
            push_all([stream, stream], BARS)
        assert stream.last_time is None
