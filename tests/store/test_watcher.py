import queue
import threading
import time

import pytest
from sqlalchemy import event, text

from onbar.store import Store, StoreError
from tests.store.databases import connected

PATIENCE_SECONDS = 30


def watched(flow):
    """The wakings after the first, which comes when the watching starts."""
    seen = queue.Queue()
    flow.watch(lambda: seen.put(True))
    seen.get(timeout=PATIENCE_SECONDS)
    return seen


def test_every_kind_of_write_by_another_connection_wakes_that_flow_alone(store, location):
    mine, others = store.flow("a", create=True), store.for_tenant("other").flow("a", create=True)
    other_wakes = []
    others.watch(lambda: other_wakes.append(True))
    while not other_wakes:
        time.sleep(0.01)
    seen = queue.Queue()
    mine.watch(lambda: seen.put(True))
    with Store(location) as second:
        flow = second.flow("a")
        flow.set_title("First")
        seen.get(timeout=PATIENCE_SECONDS)
        for write in (
            lambda: flow.save({"main.js": "1"}),
            lambda: flow.set_note("conversation", [1]),
            lambda: second.delete_flow("a"),
        ):
            write()
            seen.get(timeout=PATIENCE_SECONDS)
    assert other_wakes == [True]


def test_many_watched_flows_take_one_thread_and_hardly_a_query(store):
    flows = [store.for_tenant(f"t{number}").flow("a", create=True) for number in range(30)]
    before, queries = set(threading.enumerate()), []
    event.listen(store._database._engine, "checkout", lambda *_: queries.append(True))
    began = time.monotonic()
    ends = [flow.watch(lambda: None) for flow in flows]
    time.sleep(0.6)
    (thread,) = set(threading.enumerate()) - before
    assert len(queries) <= (4 * (time.monotonic() - began) if store._database.is_sqlite else 0)
    for end in ends:
        end()
    assert not thread.is_alive()


@pytest.mark.parametrize("location", ["postgres"], indirect=True)
def test_a_lost_connection_is_made_again(store, location):
    flow = store.flow("a", create=True)
    seen = watched(flow)
    with connected(location) as connection:
        listening = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query LIKE 'LISTEN%'"
        assert connection.scalars(text(listening)).all()
    seen.get(timeout=PATIENCE_SECONDS)
    flow.set_title("Back")
    seen.get(timeout=PATIENCE_SECONDS)


def test_a_concealed_view_logs_what_its_errors_leave_out(store, location, caplog):
    flow = store.concealed().for_tenant("ann").flow("a", create=True)
    with connected(location) as connection:
        connection.execute(text("DROP TABLE onbar_notes"))
    for use in (lambda: flow.note("x"), lambda: flow.set_note("x", 1)):
        with pytest.raises(StoreError, match=r"^The store is not available\. Try again soon\.$"):
            use()
    assert store.location in caplog.text
