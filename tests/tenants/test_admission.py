"""Which tenant's call gets the next worker."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from onbar import BusyError, Quota, UsageError
from onbar.sandbox import Sandbox
from tests.sandbox.support import wait_until


def queue_up(threads, sandbox, tenant, served, quota=None):
    def take_slot():
        with sandbox.slot(None, tenant, quota):
            served.append(tenant)

    before = sandbox._admission.calls()
    threads.submit(take_slot)
    wait_until(lambda: sandbox._admission.calls() > before)


def test_a_flooding_tenant_waits_behind_those_that_came_later():
    served = []
    with Sandbox(workers=1) as sandbox, ThreadPoolExecutor(6) as threads, sandbox.slot(None, "flood"):
        for tenant in ["flood"] * 4 + ["a", "b"]:
            queue_up(threads, sandbox, tenant, served)
    assert served == ["a", "b", *["flood"] * 4]


def test_a_tenant_holds_half_of_the_workers_and_a_full_queue_refuses_only_it():
    served, quota = [], Quota(queue=1)
    with Sandbox(workers=4, queue=0) as sandbox, ThreadPoolExecutor(1) as threads, ExitStack() as held:
        for _ in range(2):
            held.enter_context(sandbox.slot(None, "flood", quota))
        queue_up(threads, sandbox, "flood", served, quota)
        with pytest.raises(BusyError, match=r"2 running .Quota.workers allows 2.*Quota.queue allows 1"):
            held.enter_context(sandbox.slot(None, "flood", quota))
        with sandbox.slot(None, "a"), sandbox.slot(None, "b"):
            assert served == []
    assert served == ["flood"]
    assert sandbox._admission._lines == {}


def test_a_quota_can_give_a_tenant_every_worker_but_no_more():
    quota = Quota(workers=5, queue=0)
    with Sandbox(workers=2) as sandbox, ExitStack() as held:
        for _ in range(2):
            held.enter_context(sandbox.slot(None, "a", quota))
        with pytest.raises(BusyError):
            held.enter_context(sandbox.slot(None, "a", quota))


@pytest.mark.parametrize("given", [{"workers": 0}, {"queue": -1}, {"streams": True}, {"stored_mb": "1"}])
def test_a_bad_quota_names_its_field(given):
    with pytest.raises(UsageError, match=f"Quota.{next(iter(given))} must be"):
        Quota(**given)
