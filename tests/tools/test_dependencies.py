import pytest

from onbar.stdlib.reference import TOPICS, core, declarations
from tests.tools.drafts import ASK_FOR_SMA, USES_SMA, above, create, flow
from tests.tools.fixtures import ok, refused

PAYLOAD = 'events.declare({ id: "pop", payload: { size: { type: "number", description: "How far" } } });'


@pytest.mark.parametrize(
    ("query", "id"),
    [
        ("fair value gap", "fair-value-gaps"),
        ("FVG", "fair-value-gaps"),
        ("swing highs", "swing-points"),
        ("rsi", "rsi"),
    ],
)
def test_search_ranks_the_meant_indicator_first(box, query, id):
    best = ok(box, "search_indicators", {"query": query}).data["matches"][0]
    assert (best["id"], best["version"], best["kind"]) == (id, 1, "indicator")
    assert best["name"] and best["description"]


def test_a_search_without_a_match_lists_the_library(box):
    outcome = ok(box, "search_indicators", {"query": "zzqqxx"})
    assert outcome.data["matches"] == []
    assert "session-range" in outcome.result


def test_a_contract_gives_modes_and_a_line_that_declares_it(make_box):
    box = make_box(approve=lambda _: True)
    for match in ok(box, "search_indicators", {"query": ""}).data["matches"]:
        contract = ok(box, "resolve_dependency_contract", {"id": match["id"]}).data
        ok(
            box,
            "request_add_indicator",
            {"id": match["id"], "version": contract["version"], "reason": "Test"},
        )
        box.flow.save({"main.js": flow("", contract["declaration"])})
        assert ok(box, "get_flow_state").data["runnable"], contract["declaration"]
    gaps = ok(box, "resolve_dependency_contract", {"id": "fair-value-gaps"}).data
    assert [(each["id"], each["kind"], bool(each["mode"])) for each in gaps["outputs"]] == [
        ("bullish", "range", True),
        ("bearish", "range", True),
    ]


def test_a_published_flow_is_found_by_version_and_needs_no_approval(box, store, runtime):
    store.publish({"main.js": above(218)}, "class", runtime=runtime)
    store.publish({"main.js": flow("", PAYLOAD)}, "class", runtime=runtime)
    assert ok(box, "search_indicators", {"query": "class"}).data["matches"][0]["version"] == 2
    assert "size (number: How far)" in ok(box, "resolve_dependency_contract", {"id": "class"}).result
    first = ok(box, "resolve_dependency_contract", {"id": "class", "version": 1}).data
    assert [event["id"] for event in first["events"]] == ["hit"]
    body = 'if (classFlow.events("hit").length) ctx.emit("hit", { label: "Too" });'
    assert ok(box, "apply_flow_edits", create(flow(body, first["declaration"]))).data["runnable"]
    assert ok(box, "dry_run_flow").data["events_total"] == 1


def test_what_does_not_exist_cannot_be_asked_for(box, store):
    assert "latest is 1" in refused(box, "request_add_indicator", ASK_FOR_SMA | {"version": 2}).result
    text = refused(box, "resolve_dependency_contract", {"id": "fair-value-gap"}).result
    assert 'did you mean "fair-value-gaps"' in text
    assert store.location not in text


def test_a_draft_runs_only_while_its_indicator_is_approved(box):
    outcome = ok(box, "apply_flow_edits", create(USES_SMA))
    assert (outcome.data["saved"], outcome.data["runnable"]) == (True, False)
    assert "request_add_indicator" in outcome.result
    assert ok(box, "request_add_indicator", ASK_FOR_SMA).data["status"] == "pending"
    for name in ("dry_run_flow", "wait_for_preview"):
        assert "not approved" in refused(box, name).result

    box.decide("sma", True)
    assert ok(box, "get_flow_state").data["approved_dependencies"] == [{"id": "sma", "version": 1}]
    data = ok(box, "dry_run_flow").data
    assert data["dependencies"] == [{"id": "sma", "alias": "average", "version": 1, "kind": "indicator"}]
    assert data["events_total"] == ok(box, "wait_for_preview").data["events_total"] == 3

    box.decide("sma", False)
    refused(box, "inspect_preview")


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (lambda: True, "approved"),
        (lambda: False, "declined"),
        (lambda: None, "pending"),
        (lambda: 1 / 0, "pending"),
    ],
)
def test_the_hosts_callback_answers(make_box, answer, status):
    asked = []
    box = make_box(approve=lambda approval: asked.append(approval.reason) or answer())
    assert ok(box, "request_add_indicator", ASK_FOR_SMA).data["status"] == status
    assert asked == ["For the trend."]


def test_the_user_is_not_asked_twice_for_a_yes(make_box):
    asked = []
    box = make_box(approve=lambda approval: asked.append(approval) or True)
    assert [ok(box, "request_add_indicator", ASK_FOR_SMA).data["status"] for _ in "12"] == ["approved"] * 2
    assert len(asked) == 1


def test_the_manual_is_the_typecheckers_text_uncut(box):
    assert core() in ok(box, "read_flow_dsl").result
    for topic in TOPICS:
        assert declarations(topic) in ok(box, "read_flow_dsl", {"topic": topic}).result
    assert next(iter(TOPICS)) in refused(box, "read_flow_dsl", {"topic": "pine"}).result


def test_the_manual_is_found_by_a_name_in_the_language(box):
    declared = {"ctx.session": "isFirstBar", "emit": "emit<", "Timeframe": "closedThisBar", "hline": "hline("}
    for name, text in declared.items():
        assert text in ok(box, "read_flow_dsl", {"topic": name}).result
