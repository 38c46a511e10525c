import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from onbar.core.errors import UsageError
from onbar.store import StaleRevisionError, Store

AWKWARD = [
    "nul \0 here",
    "lone \ud83d and \udc00, split pair \ud83d\ude00, whole 😀",
    "crlf\r\ncr\rlf\n",
    "\ufeff↑ $& %s :name '\"",
    "\\u0000 \\\0 \\\\u0000",
    "\ufdd0 \ufdd00000 \ufdd0\0",
]


@pytest.fixture
def flow(store):
    return store.flow("breakout", create=True)


def test_a_flow_starts_empty_and_keeps_every_revision(store, flow):
    assert (flow.draft().revision, flow.draft().files, flow.chart(), flow.viewport()) == (0, {}, {}, None)
    flow.save({"main.js": "one"})
    flow.edit(lambda files: {**files, "lib/a.js": "two"})
    again = store.flow("breakout", create=True)
    assert again.state().revision == 2
    assert again.draft().definition.files == {"lib/a.js": "two", "main.js": "one"}
    assert again.draft(1).files == {"main.js": "one"}
    with pytest.raises(UsageError, match="revisions 0 to 2, not 3"):
        again.draft(3)
    with pytest.raises(UsageError, match='did you mean "breakout"'):
        store.flow("brekout")


def test_of_many_writers_on_one_base_revision_one_wins(flow):
    def save(number):
        try:
            return flow.save({"main.js": str(number)}, base_revision=0).files
        except StaleRevisionError as error:
            return error.current

    with ThreadPoolExecutor(6) as pool:
        outcomes = list(pool.map(save, range(6)))
    assert outcomes.count(1) == 5
    assert flow.draft().files in outcomes
    assert flow.state().revision == 1


def test_concurrent_changes_are_all_kept(flow):
    def add(number):
        flow.update_chart(lambda chart: {**chart, str(number): True})
        flow.update_note("count", lambda count: (count or 0) + 1)
        flow.edit(lambda files: {**files, f"{number}.js": ""})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(12)))
    assert (len(flow.chart()), flow.note("count"), len(flow.draft().files)) == (12, 12, 12)


def test_a_refused_write_changes_nothing(flow):
    flow.update_chart(lambda _: {"kept": 1})
    before = flow.state()
    refused = {
        "only JSON": lambda: flow.update_chart(lambda _: {"price": float("nan")}),
        "must be a dict": lambda: flow.update_chart(lambda _: None),
        "maps to bytes": lambda: flow.save({"main.js": b""}),
        "cannot itself write": lambda: flow.edit(lambda _: flow.save({})),
        "a title must be text": lambda: flow.set_title(3),
        "1 to 128 characters": lambda: flow.set_note("x" * 129, 1),
        "cannot be a library indicator": lambda: flow.request_approval("sma", 2**40, "why"),
    }
    for message, write in refused.items():
        with pytest.raises(UsageError, match=message):
            write()
    with pytest.raises(ZeroDivisionError):
        flow.edit(lambda _: 1 / 0)
    assert (flow.state(), flow.chart()) == (before, {"kept": 1})


def test_any_text_comes_back_unchanged(store):
    for text in AWKWARD:
        view = store.for_tenant(text)
        flow = view.flow(text, create=True)
        flow.save({text: text})
        flow.set_title(text)
        flow.set_note(text, [text])
        flow.update_chart(lambda _, text=text: {text: text})
        flow.request_approval("sma", 1, text)
        assert [(state.id, state.title) for state in view.flows()] == [(text, text)]
        assert flow.draft().files == flow.chart() == {text: text}
        assert flow.note(text) == [flow.approvals()[0].reason] == [text]


def test_json_keeps_its_types_and_order(flow):
    value = {"z": [1, 1.0, 0.1 + 0.2, 2**63, True, None], "a": {}}
    flow.set_note("value", value)
    assert json.dumps(flow.note("value")) == json.dumps(value)
    flow.set_note("value", None)
    assert flow.note("value") is None


def test_approvals_are_for_one_version(flow):
    def statuses():
        return {(each.id, each.version): each.status for each in flow.approvals()}

    assert flow.request_approval("zones", 1, "for gaps").status == "pending"
    with pytest.raises(UsageError, match='has not asked to use "zone"; pending: zones'):
        flow.approve("zone")
    assert flow.approve("zones").reason == "for gaps"
    assert flow.request_approval("zones", 1, "again").status == "approved"
    flow.request_approval("zones", 2, "newer")
    flow.decline("zones")
    flow.approve("sma", 1)
    assert statuses() == {("sma", 1): "approved", ("zones", 1): "approved", ("zones", 2): "declined"}
    assert flow.request_approval("zones", 2, "please").status == "pending"


def test_another_connection_notices_changes_but_not_pans(location, flow):
    with Store(location) as other:
        watched = other.flow("breakout")
        counts = [watched.state().changes]
        for write in (
            lambda: flow.save({}),
            lambda: flow.set_title("Title"),
            lambda: flow.request_approval("sma", 1, "why"),
            lambda: flow.approve("sma"),
            lambda: flow.update_chart(lambda chart: chart),
            lambda: flow.set_viewport({"startMs": 1, "endMs": 2}),
            lambda: flow.set_note("conversation", []),
        ):
            write()
            counts.append(watched.state().changes)
        assert counts == [0, 1, 2, 3, 4, 5, 5, 5]
        assert watched.viewport() == {"startMs": 1, "endMs": 2}
        flow.update_chart(lambda chart: chart, clear_viewport=True)
        assert watched.viewport() is None


def fill(flow):
    flow.save({"main.js": "secret"})
    flow.set_title("Secret")
    flow.set_note("chat", "secret")
    flow.approve("sma", 1)
    flow.update_chart(lambda _: {"secret": 1})
    flow.set_viewport({"secret": 1})


def contents(flow):
    files = flow.draft().files
    return [files, flow.state().title, flow.note("chat"), flow.approvals(), flow.chart(), flow.viewport()]


def test_a_tenant_sees_and_deletes_only_its_own(store, flow):
    fill(flow)
    before = contents(flow)
    with store.for_tenant("other") as other:
        assert other.flows() == []
        theirs = other.flow("breakout", create=True)
        assert not any(contents(theirs))
        fill(theirs)
        other.delete_flow("breakout")
        with pytest.raises(UsageError, match="has been deleted"):
            theirs.save({})
        assert not any(contents(other.flow("breakout", create=True)))
    assert all(before)
    assert contents(flow) == before


def test_a_renamed_flow_keeps_all_that_it_had(store):
    old, theirs = store.flow("old", create=True), store.for_tenant("other").flow("old", create=True)
    for flow in (old, theirs):
        flow.save({"a.js": "1"}, author="agent")
        flow.save({"a.js": "2"})
        flow.set_note("chat", ["hello"])
        flow.approve("sma", 1)
        flow.update_settings(lambda _: {"params": {"n": 1}})

    def kept(flow):
        return flow.draft().files, flow.revisions(), flow.note("chat"), flow.approvals(), flow.settings()

    before, untouched = kept(old), kept(theirs)
    store.flow("taken", create=True)
    with pytest.raises(UsageError, match="already a flow"):
        store.rename_flow("old", "taken")
    assert kept(store.rename_flow("old", "new")) == before
    assert ([each.id for each in store.flows()], kept(theirs)) == (["new", "taken"], untouched)
