"""What the host and the engines hold, and what a failure says of it."""

import copy
import dataclasses
import pickle

import pytest

import onbar
from onbar.sandbox import Worker
from tests.runtime.support import Shelf, codes, define, minutes

LARGE = define(
    "ctx.accum.weights ??= Array.from({ length: 20_000 }, (_, i) => i);\n"
    "ctx.accum.weights[0] = ctx.accum.bar = ctx.barIndex;"
)
LADDER = 'outputs.declare({ id: "row", kind: "range", mode: "extend" });'
REDRAW = """for (let i = 0; i < 10; i++)
  ctx.outputs.range("row", { key: "r" + i, bottom: ctx.close + i, top: ctx.close + i + 1 });"""
TEXT_EVENT = 'events.declare({ id: "e", payload: { text: { type: "string", description: "Text" } } });'


def weights(bar):
    return {"weights": [bar, *range(1, 20_000)], "bar": bar}


@pytest.fixture
def sent(monkeypatch):
    """The operation and the text of each request."""
    requests, send = [], Worker.send

    def record(worker, operation, argument, **options):
        requests.append((operation, b"".join(argument).decode() if isinstance(argument, list) else argument))
        send(worker, operation, argument, **options)

    monkeypatch.setattr(Worker, "send", record)
    return requests


@pytest.fixture(scope="module")
def small():
    with onbar.Runtime(onbar.Limits(memory_mb=6, result_mb=1)) as runtime:
        yield runtime


def test_aliases_share_one_feed_and_each_reads_it(runtime, sent):
    shelf = Shelf(
        source=[
            define(
                'ctx.emit("e", { label: "x", payload: { text: "rocket🚀" + ctx.params.n } });',
                TEXT_EVENT + 'params.declare({ id: "n", type: "integer", default: 0 });',
            )
        ]
    )
    top = """for (const [alias, n] of [["a", 1], ["b", 2], ["c", 1]])
      imports.use({ flowId: "source", version: 1, alias, params: { n } });"""
    body = 'ctx.accum.seen = ["a", "b", "c"].map((alias) => ctx.deps[alias].events()[0].payload.text);'
    result = runtime.run(define(body, top), minutes(1), resolver=shelf)
    assert result.accum["seen"] == ["rocket🚀1", "rocket🚀2", "rocket🚀1"]
    assert sum(text.count("rocket🚀1") for operation, text in sent if operation == "bars") == 1


def test_feeds_give_their_room_back():
    source = define('ctx.emit("e", { label: "x", payload: { text: "a".repeat(500) } });', TEXT_EVENT)
    main = define("", 'imports.use({ flowId: "source", version: 1, alias: "a" });')
    with onbar.Runtime(onbar.Limits(host_mb=6), resolver=Shelf(source=[source])) as runtime:
        assert runtime.run(main, minutes(15_000)).failures == []


@pytest.mark.parametrize(("last", "bytes_each"), [("a", 1), ("é", 1), ("中", 2), ("😀", 4)])
def test_result_mb_counts_text_as_the_host_keeps_it(small, last, bytes_each):
    body = f'ctx.emit("e", {{ label: "x", payload: {{ text: "a".repeat(3999) + "{last}" }} }});'
    result = small.run(define(body, TEXT_EVENT), minutes(300))
    assert "Limits.result_mb" in result.failures[0].message
    assert 0.9 < len(result.events) * 4000 * bytes_each / 2**20 <= 1


def test_host_mb_follows_the_limits_that_it_holds_unless_it_is_given():
    assert onbar.Limits().host_bytes == 256 << 20
    assert onbar.Limits(memory_mb=1024).host_bytes == 2048 << 20
    assert onbar.Limits(memory_mb=1024, host_mb=64).host_bytes == 64 << 20
    with pytest.raises(onbar.UsageError, match="host_mb must be a positive whole number"):
        onbar.Limits(host_mb=0.5)


def test_a_large_accum_is_copied_only_when_it_is_read(runtime, sent):
    bars = minutes(5)
    with runtime.stream(LARGE, "1m") as live:
        results = [live.push(bars[at : at + 1]) for at in range(4)]
        assert {text for operation, text in sent if operation == "accum"} == {"null"}
        assert results[3].accum == weights(3)
        last = live.push(bars[4:])
    assert results[3].accum == weights(3)
    assert last.to_dict()["accum"] == weights(4)
    assert codes(results[3]) == codes(last) == []


def test_a_large_accum_read_too_late_keeps_its_small_members_and_warns(runtime):
    bars = minutes(2)
    with runtime.stream(LARGE, "1m") as live:
        first = live.push(bars[:1])
        live.push(bars[1:])
    shown = first.to_dict()
    assert shown["accum"] == {"weights": None, "bar": 0}
    assert "read it before the next push" in shown["warnings"][0]["message"]


def test_a_host_that_has_read_late_once_gets_every_later_accum_whole(runtime):
    bars = minutes(4)
    with runtime.stream(LARGE, "1m") as live:
        first, second = live.push(bars[:1]), live.push(bars[1:2])
        assert first.accum["weights"] is None
        results = [second, live.push(bars[2:3]), live.push(bars[3:])]
    assert [each.accum for each in results] == [weights(1), weights(2), weights(3)]


def test_an_accum_of_many_keys_is_not_listed_on_every_push(runtime):
    bars = minutes(3)
    wide = define('if (!ctx.barIndex) for (let i = 0; i < 20_000; i++) ctx.accum["k" + i] = i;')
    with runtime.stream(wide, "1m") as live:
        results = [live.push(bars[at : at + 1]) for at in range(3)]
        assert len(results[2].accum) == 20_000
    assert results[1].accum == {}


def test_a_small_accum_is_that_of_its_own_push(runtime):
    bars = minutes(3)
    with runtime.stream(define("(ctx.accum.seen ??= []).push(ctx.close);"), "1m") as live:
        results = [live.push(bars[at : at + 1]) for at in range(3)]
    assert [each.accum["seen"] for each in results] == [[100], [100, 101], [100, 101, 102]]


@pytest.mark.parametrize("clone", [copy.copy, dataclasses.replace, lambda r: pickle.loads(pickle.dumps(r))])
def test_a_copy_of_a_push_has_the_whole_accum(runtime, clone):
    with runtime.stream(LARGE, "1m") as live:
        assert clone(live.push(minutes(1))).accum == weights(0)


def test_showing_accum_stops_when_the_time_is_up_and_the_stream_goes_on():
    bars, huge = minutes(100), define("ctx.accum.rows ??= Array(1000).fill(Array(990).fill(1));")
    with onbar.Runtime(onbar.Limits(execution_seconds=0.05)) as runtime, runtime.stream(huge, "1m") as live:
        shown = []
        for at in range(100):
            result = live.push(bars[at : at + 1])
            shown.append(len(result.accum.get("rows", [])))
            assert result.status == "ok"
            assert "Limits.execution_seconds" in result.warnings[0].message
    assert 0 < shown[0] < 1000
    assert shown[-1] == 0


@pytest.mark.parametrize("reading", ["", 'ctx.outputs.lifecycle({ outputId: "row", at: ctx.time });'])
def test_redrawing_keeps_memory_flat(small, reading):
    result = small.run(define(REDRAW + reading, LADDER), minutes(3000))
    assert result.failures == []
    assert [item["bottom"] for item in result.outputs["row"]["items"]] == list(range(3099, 3109))


@pytest.mark.parametrize(
    "asking",
    [
        "ctx.outputs.lifecycle({ outputId, at: ctx.bar(1).time })",
        "ctx.outputs.lifecycle({ outputId, at })",
        "ctx.outputs.lifecycle({ outputId, at: ctx.time, ...{ at } })",
        "(({ lifecycle }) => lifecycle({ outputId, at }))(ctx.outputs)",
        'ctx.outputs["life" + "cycle"]({ outputId, at })',
        "((bar) => ctx.outputs.lifecycle({ outputId, at: bar.time }))(ctx.bar(1))",
        "((ctx, o) => o.lifecycle({ outputId, at: ctx.time }))(ctx.bar(1), ctx.outputs)",
        'Reflect.get(ctx.outputs, "life" + "cycle")({ outputId, at })',
        'Object.entries(ctx.outputs).find(([name]) => name.endsWith("cycle"))[1]({ outputId, at })',
    ],
)
def test_the_past_is_kept_for_code_that_asks(runtime, asking):
    body = f"""{REDRAW} const outputId = "row", at = ctx.bar(1).time;
      if (ctx.barIndex) ctx.accum.bottom = {asking}.active[0].bottom;"""
    assert runtime.run(define(body, LADDER), minutes(4)).accum == {"bottom": 102}


@pytest.mark.parametrize(
    ("body", "meta", "named"),
    [
        (
            REDRAW + 'if (!ctx.close) ctx.outputs.lifecycle({ outputId: "row", at: 0 });',
            "",
            'the earlier states of the items of "row"',
        ),
        (REDRAW + "(ctx.accum.all ??= []).push(Array(500).fill(1));", "", "the definition's own values"),
        ("for (let n = 2; n < 20; n++) ctx.ta.sma(n);", "lookbackBars: 100000", "lower lookbackBars"),
    ],
)
def test_a_memory_failure_names_what_grew(small, body, meta, named):
    (failure,) = small.run(define(body, LADDER, meta), minutes(4000)).failures
    assert failure.kind == "memory"
    assert named in failure.message


def test_a_further_alias_is_typed_like_the_first(runtime):
    top = 'for (const alias of ["a", "b"]) imports.use({ flowId: "source", version: 1, alias });'
    body = 'ctx.deps.b.last("e")?.payload.text;\nctx.deps.b.last("e")?.payload.absent;'
    report = runtime.typecheck(define(body, top), resolver=Shelf(source=[define("", TEXT_EVENT)]))
    assert [issue.line for issue in report.issues] == [5]
