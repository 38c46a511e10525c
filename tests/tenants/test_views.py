"""Limits and quotas of one tenant, or one call, on a shared runtime."""

import gc

import pytest

from onbar import BusyError, Limits, Quota, QuotaError, UsageError
from tests.tenants.support import BARS, COUNTS, ENDLESS


def test_a_tenants_limits_reach_the_linker_though_another_has_linked_the_same_files(runtime):
    files = {**COUNTS, "spare.js": "export const a = 1;"}
    assert runtime.run(files, BARS).status == "ok"
    refused = runtime.for_tenant("small", limits=Limits(files=1)).run(files, BARS)
    assert "Limits.files allows 1" in refused.failures[0].message
    assert runtime.for_tenant("large").run(files, BARS).status == "ok"


def test_one_calls_limits_reach_the_typechecker_and_the_engine(runtime):
    tenant = runtime.for_tenant("a", limits=Limits(log_lines=7))
    (issue,) = tenant.with_limits(typecheck_seconds=1e-6).typecheck(COUNTS).issues
    assert "Limits.typecheck_seconds" in issue.message
    brief = tenant.with_limits(execution_seconds=0.05)
    assert "0.05 s" in brief.run(ENDLESS, BARS).failures[0].message
    assert (brief.tenant, brief.limits.log_lines, tenant.limits.execution_seconds) == ("a", 7, 2)


def test_views_of_a_tenant_share_its_queue(runtime):
    first, second = (runtime.for_tenant("a", quota=Quota(queue=0)) for _ in range(2))

    def meanwhile(done, total):
        with pytest.raises(BusyError, match=r"Quota\.workers allows 1"):
            second.derive(COUNTS)
        seen.append(runtime.for_tenant("b").derive(COUNTS).ok)

    seen = []
    first.run(COUNTS, BARS, progress=meanwhile)
    assert seen == [True]


def test_closing_a_view_leaves_the_runtime_open(runtime):
    runtime.for_tenant("a").close()
    assert runtime.derive(COUNTS).ok


def test_a_stream_gives_its_place_back_when_it_is_closed_dropped_or_refused(runtime):
    tenant = runtime.for_tenant("streamer", quota=Quota(streams=1))
    with tenant.stream(COUNTS, "5m"):
        with pytest.raises(QuotaError, match=r"Quota\.streams allows 1 at once; close one") as refusal:
            tenant.stream(COUNTS, "5m")
        assert (refusal.value.quota, refusal.value.limit) == ("streams", 1)
        runtime.for_tenant("other", quota=Quota(streams=1)).stream(COUNTS, "5m").close()
    with pytest.raises(UsageError):
        tenant.stream(COUNTS, "5m", {"unknown": 1})
    tenant.stream(COUNTS, "5m")
    gc.collect()
    tenant.stream(COUNTS, "5m").close()


def test_mistakes_are_named(runtime):
    with pytest.raises(UsageError, match="memory_mb"):
        runtime.with_limits(memory=1)
    with pytest.raises(UsageError, match="not blank"):
        runtime.for_tenant(" ")
    with pytest.raises(UsageError, match=r"onbar\.Quota, not dict"):
        runtime.for_tenant("a", quota={"streams": 1})
