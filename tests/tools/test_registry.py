import json
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from onbar.core.errors import UsageError
from onbar.tools import INSTRUCTIONS, Arguments, Refusal, ToolResult, preset_markets, tool
from onbar.tools.catalog import built_in_tools
from onbar.tools.markets import Markets
from tests.tools.drafts import START, layer
from tests.tools.fixtures import ok, refused, snapshot

TOOLS = {each.name: each for each in built_in_tools(Markets())}
SIGNATURES = """
get_flow_state; get_flow_files paths? fromLine?; apply_flow_edits patches baseRevision? verify?; lint_flow;
typecheck_flow; read_flow_dsl topic?; dry_run_flow market? params? lastBars?; bench_layer outputId;
dry_run_layer_paint outputId width? height?; wait_for_preview timeoutMs?;
inspect_preview outputId? eventId? aroundTime? width?; get_flow_logs contains? limit? from? to?;
explain_bar at? eventId? from? to? test?; probe_flow expression from? to? limit? test?; test_flow;
query_events from? to? eventId? where? groupBy? order? offset? limit?; search_indicators query;
resolve_dependency_contract id version?; request_add_indicator id version reason; update_title title;
list_revisions revision? before? limit?; restore_revision revision baseRevision?;
set_indicators rsi? macd? atr? vwap? bollingerBands? ichimoku? fairValueGaps? volume?;
add_moving_average maType period source? color? width? id?; remove_moving_average id;
add_drawing type points color? width? label? fill?;
update_drawing id type? points? color? width? label? fill?; remove_drawings ids? allAgentDrawings?;
add_price_level price id? text? color? lineStyle?; remove_price_levels ids? all?;
set_viewport lastBars? startMs? endMs?; set_chart_display chartType? priceScaleMode?;
get_market_context strength? maxLevels?; get_chart_state
"""
AUTHORING = list(TOOLS)[: list(TOOLS).index("set_indicators")]


def furnish(box):
    """With everything that the examples name."""
    box.flow.save({"main.js": layer("g.line(0, 0, 1, 1);")})
    corners = [{"timeMs": START, "price": 1}, {"timeMs": START + 1, "price": 2}]
    chart = {
        "drawings": [{"id": "box-1a2b3c4d", "type": "box", "points": corners}],
        "priceLines": [{"id": "target", "price": 1}],
        "movingAverages": [{"id": "ema-200", "maType": "ema", "period": 200}],
    }
    box.flow.update_chart(lambda _: chart)


def examples(name):
    return [json.loads(text) for text in re.findall("^Example: (.*)", TOOLS[name].description, re.MULTILINE)]


def test_the_tools_take_the_promised_arguments():
    promised = {name: set(rest) for name, *rest in map(str.split, SIGNATURES.split(";"))}
    assert promised == {
        name: {key + "?" * (key not in each.schema.get("required", ())) for key in each.schema["properties"]}
        for name, each in TOOLS.items()
    }


def test_every_form_has_schemas_that_any_provider_takes(box):
    schemas = [each["inputSchema"] for each in box.schemas("mcp")]
    assert {tuple(each) for each in box.schemas()} == {("name", "description", "inputSchema")}
    assert [each["input_schema"] for each in box.schemas("anthropic")] == schemas
    assert [each["function"]["parameters"] for each in box.schemas("openai")] == schemas
    for schema in schemas:
        Draft202012Validator.check_schema(schema)
        assert schema["type"] == "object"
        assert not re.search(r"\$ref|\$defs|anyOf|oneOf|allOf", json.dumps(schema))
    assert box.tools.find("dry_run_flow").schema["properties"]["market"]["enum"] == ["ramp", "short"]


def test_descriptions_and_instructions_fit_and_name_only_real_tools():
    # OpenAI has cut off at 1,024 characters, and some MCP clients at 2,048.
    assert max(len(each.description) for each in TOOLS.values()) <= 1024
    assert len(INSTRUCTIONS) <= 2048
    texts = " ".join([INSTRUCTIONS, *(each.description for each in TOOLS.values())])
    assert set(re.findall(r"\b[a-z]+(?:_[a-z]+)+\b", texts)) - set(TOOLS) == {"too_slow"}


@pytest.mark.parametrize("name", TOOLS)
def test_every_example_in_a_description_runs(make_box, name):
    assert examples(name)
    # The fortnight around the examples' times.
    box = make_box(markets={"equity": preset_markets()["equity-5m"]()[3300:4100]})
    for example in examples(name):
        if name != "apply_flow_edits":
            furnish(box)
        Draft202012Validator(TOOLS[name].schema).validate(example)
        data = ok(box, name, example).data
        assert name not in AUTHORING or data["revision"] == box.flow.state().revision
    if name == "apply_flow_edits":
        assert ok(box, "lint_flow").data["issues"] == ok(box, "typecheck_flow").data["issues"] == []
        assert ok(box, "dry_run_flow").data["events_total"] > 0


KNOWN = [
    "main.js",
    "profile",
    "hit",
    "sma",
    "ema-200",
    "target",
    "box-1a2b3c4d",
    "#26a69a",
    "ctx.close",
    "ramp",
]
TEXT = st.sampled_from([*KNOWN, "", "\x00", "\ud800", "[1]", "{}", "../x", "x" * 5000]) | st.text(max_size=8)
NUMBERS = st.sampled_from([0, -1, 1.5, 2**31, 2**63, 10**400, -(10**30), 1e308, START]) | st.floats()
TIMES = st.sampled_from(["2024-03-11", "2024-03-11T01:00Z", "0001-01-01", "9999-12-31", 8 * 10**15, -1])
JUNK = st.recursive(
    st.none() | st.booleans() | NUMBERS | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=4,
)


def near(schema):
    """Mostly what the schema allows, with junk at any depth."""
    if "enum" in schema:
        fitting = st.sampled_from(schema["enum"])
    elif "properties" in schema:
        parts = {key: near(part) for key, part in schema["properties"].items()}
        fitting = st.fixed_dictionaries(
            {key: parts.pop(key) for key in schema.get("required", ())}, optional=parts
        )
    elif schema["type"] == "array":
        fitting = st.lists(near(schema["items"]), min_size=schema.get("minItems", 0), max_size=3)
    else:
        kind = "time" if isinstance(schema["type"], list) else schema["type"]
        edges = [schema[key] for key in ("minimum", "maximum") if key in schema]
        numbers = st.integers(1, 10) | st.sampled_from([1, START, *edges])
        fitting = {"string": TEXT, "boolean": st.booleans(), "object": JUNK}.get(kind, numbers)
        fitting |= TIMES if kind == "time" else st.nothing()
    return st.integers(0, 9).flatmap(lambda roll: JUNK if roll == 9 else fitting)


@pytest.mark.parametrize("name", TOOLS)
def test_generated_arguments_never_raise_and_a_refusal_changes_nothing(box, name):
    furnish(box)
    variations = st.tuples(st.sampled_from(examples(name)), near(box.tools.find(name).schema))

    @settings(
        max_examples=15 if TOOLS[name].schema["properties"] else 5, suppress_health_check=list(HealthCheck)
    )
    @given(variations, st.booleans())
    def call(variation, over_the_example):
        example, arguments = variation
        if over_the_example and isinstance(arguments, dict):
            arguments = arguments | example
        before = snapshot(box)
        outcome = box.call(name, arguments)
        assert outcome.result and "inside the host" not in outcome.result
        json.dumps(outcome.to_dict(), allow_nan=False, ensure_ascii=False).encode()
        assert outcome.ok or snapshot(box) == before

    call()


@pytest.mark.parametrize(
    ("name", "arguments", "reason"),
    [
        ("lint", {}, 'did you mean "lint_flow"'),
        ("get_chart_state", {"verbose": True}, 'no argument "verbose"'),
        ("set_viewport", {"last_bars": 5}, 'did you mean "lastBars"'),
        ("set_indicators", {"rsi": {"length": 5}}, "Unknown argument in rsi"),
        ("add_moving_average", {"maType": "ema", "period": 0}, "greater than or equal to 1; got 0"),
        ("add_moving_average", {"maType": "ema", "period": True}, "period"),
        ("add_moving_average", {"period": 5}, "maType is required"),
        ("add_price_level", {"price": float("nan")}, "not plain JSON"),
        ("add_price_level", "{price: 1}", "not JSON"),
        ("remove_price_levels", {"ids": json.dumps('["twice"]')}, "ids"),
    ],
)
def test_bad_arguments_are_refused_with_the_reason(box, name, arguments, reason):
    assert reason in refused(box, name, arguments).result


def test_json_text_is_decoded_once_and_only_where_a_list_or_object_belongs(box):
    assert (
        ok(box, "set_indicators", '{"rsi": "{\\"period\\": 7.0}", "macd": null}').data["rsi"]["period"] == 7
    )
    ok(
        box,
        "apply_flow_edits",
        {"patches": json.dumps([{"op": "create", "path": "a.json", "content": "[1]"}])},
    )
    assert box.flow.draft().files == {"a.json": "[1]"}


class Quote(Arguments):
    ticker_symbol: str


@tool(Quote)
def get_quote(box, args):
    """The host's own."""
    if args.ticker_symbol == "none":
        raise Refusal("No such symbol.")
    return ToolResult(True, {"SPY": "x" * 60_000}[args.ticker_symbol], {"flow": box.flow.id})


def test_a_host_adds_its_own_tool_under_the_same_rules(make_box):
    box = make_box(tools=[get_quote])
    assert box.schemas()[-1]["inputSchema"]["required"] == ["tickerSymbol"]
    outcome = ok(box, "get_quote", {"tickerSymbol": "SPY"})
    assert outcome.result.endswith("cut: 10000 more characters not shown.")
    assert outcome.data == {"flow": "demo"}
    assert refused(box, "get_quote", {"tickerSymbol": "none"}).result == "No such symbol."
    crash = box.call("get_quote", {"tickerSymbol": "secret"})
    assert not crash.ok and "KeyError" in crash.result and "secret" not in crash.result
    with pytest.raises(UsageError, match="two tools"):
        make_box(tools=[get_quote, get_quote])


def test_a_closed_toolbox_refuses(box):
    box.close()
    assert "closed" in refused(box, "get_flow_state").result
