"""Quotas on flows, stored bytes and streams hold for everyone who shares a store."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Barrier

import pytest

from onbar import Quota, QuotaError, Store, history
from onbar.store import leases
from onbar.store.columns import now_ms
from tests.history import flows
from tests.store.databases import connected
from tests.store.test_formats import restore
from tests.tenants.support import COUNTS


def text(size):
    return {"notes.txt": "é" * (size // 2)}


def race(location, quota, attempt, count=6):
    """How many attempts succeed at once, each with connections of its own, as a process would have."""
    together = Barrier(count)

    def succeeds(store, number):
        together.wait()
        try:
            attempt(store, number)
        except QuotaError:
            return False
        return True

    with ExitStack() as opened, ThreadPoolExecutor(count) as threads:
        stores = [opened.enter_context(Store(location, quota=quota)) for _ in range(count)]
        return sum(threads.map(succeeds, stores, range(count)))


def test_racing_writers_get_just_what_the_quota_allows(location):
    assert race(location, Quota(flows=2), lambda store, n: store.flow(f"f{n}", create=True)) == 2

    def save(store, number):
        store.flow(f"g{number}", create=True).save(text(300_000))

    assert race(location, Quota(stored_mb=1), save) == 3
    held = []

    def hold(store, number):
        held.append(place := store.hold_stream("a", 4))
        place.__enter__()

    assert race(location, None, hold) == 4


def test_the_quota_of_flows_counts_one_tenants(store):
    acme = store.for_tenant("acme", quota=Quota(flows=1))
    store.flow("theirs", create=True)
    acme.flow("one", create=True)
    with pytest.raises(QuotaError, match=r"Quota\.flows allows 1; delete one first"):
        acme.flow("two", create=True)
    acme.flow("one", create=True)
    acme.rename_flow("one", "first")
    acme.delete_flow("first")
    assert acme.flow("two", create=True).id == "two"


def test_a_write_past_the_quota_is_undone_and_one_that_frees_space_is_not(store):
    acme = store.for_tenant("acme", quota=Quota(stored_mb=1))
    store.flow("theirs", create=True).save(text(2_000_000))
    flow = acme.flow("idea", create=True)
    flow.save(text(600_000))
    assert 600_000 < acme.stored_bytes() < 600_200
    for write in (flow.save, lambda value: flow.set_note("chat", value)):
        with pytest.raises(QuotaError, match=r"nothing was saved.*Quota\.stored_mb allows 1 MB"):
            write(text(600_000))
    assert (flow.state().revision, flow.note("chat")) == (1, None)

    store.for_tenant("acme").flow("idea").set_note("chat", text(900_000))
    flow.set_viewport({"startMs": 1})
    flow.set_note("chat", text(800_000))
    acme.delete_flow("idea")
    assert acme.stored_bytes() == 0


def measured_events(location):
    with connected(location) as connection:
        rows = connection.exec_driver_sql("SELECT event, label, subtitle, payload FROM onbar_events").all()
        kept = connection.exec_driver_sql("SELECT sum(event_bytes) FROM onbar_collections").scalar()
    return kept, sum(64 + len("".join(filter(None, row)).encode()) for row in rows)


def test_collected_events_and_bars_count(store, location, runtime):
    flows.publish(store, runtime, flows.CROSS, "cross")
    before = store.stored_bytes()
    for count in (1000, 2000):
        history.collect(store, "cross", flows.BARS[:count], runtime=runtime)
    kept, measured = measured_events(location)
    assert kept == measured > 0
    assert 0 < store.stored_bytes() - before - measured - 48 * 2000 < 3000

    store.flow("filler", create=True).save(text((1 << 20) - store.stored_bytes() - 5000))
    before, limited = store.stored_bytes(), store.for_tenant(store.tenant, quota=Quota(stored_mb=1))
    with pytest.raises(QuotaError):
        history.collect(limited, "cross", flows.BARS[:2500], runtime=runtime)
    assert store.stored_bytes() == before


def test_the_events_of_the_first_format_are_measured_on_opening(location):
    restore("0001", location)
    Store(location).close()
    kept, measured = measured_events(location)
    assert kept == measured > 0


def test_streams_are_counted_over_stores_and_a_lease_lapses_unless_renewed(location, runtime, monkeypatch):
    def leases_later(count):
        monkeypatch.setattr(leases, "now_ms", lambda: now_ms() + int(count * leases.LEASE_MS))

    with Store(location) as one, Store(location) as two:
        here, there = (runtime.for_tenant("a", quota=Quota(streams=1), store=each) for each in (one, two))
        with here.stream(COUNTS, "5m"):
            leases_later(0.9)
            one._leases.renew()
            leases_later(1.5)
            with pytest.raises(QuotaError, match=r"Quota\.streams allows 1"):
                there.stream(COUNTS, "5m")
            leases_later(3)
            there.stream(COUNTS, "5m").close()
            one._leases.renew()
            with pytest.raises(QuotaError):
                there.stream(COUNTS, "5m")
        there.stream(COUNTS, "5m").close()
