"""Styles, colors for each bar, candles, tables, and drawings that move or are removed."""

import json
import pickle

import numpy as np
import pytest

import onbar
from tests.runtime.support import Shelf, codes, define, failure_of, minutes

RED, GREEN = "#ff0000", "rgba(0, 255, 0, 0.5)"
FILL = """outputs.declare({ id: "o", kind: "fill", between: ["a", "b"] });
outputs.declare({ id: "a", kind: "line", pane: "p", color: "#0000ff" });
outputs.declare({ id: "b", kind: "line", pane: "p" });"""


def declare(kind, more=""):
    return f'outputs.declare({{ id: "o", kind: "{kind}", {more} }});'


def drawn(runtime, body, top, count=3, **options):
    result = runtime.run(define(f"const i = ctx.barIndex;\n{body}", top), minutes(count), **options)
    assert result.status == "ok", (result.issues, result.failures)
    return json.loads(json.dumps(result.to_dict(), allow_nan=False))["outputs"]["o"]


@pytest.mark.parametrize("kind", ["line", "histogram"])
def test_the_last_call_on_a_bar_gives_its_color(runtime, kind):
    body = f"""ctx.outputs.{kind}("o", i === 3 ? NaN : i, {{ color: ["{RED}", null, "{GREEN}"][i % 3] }});
      if (i === 5) return {{ o: 9 }};"""
    assert drawn(runtime, body, declare(kind), 6) == {
        "kind": kind,
        "values": [0, 1, 2, None, 4, 9],
        "colors": [RED, None, GREEN, None, None, None],
    }


@pytest.mark.parametrize(("distinct", "size"), [(4, 1), (255, 1), (256, 2), (2500, 2)])
def test_colors_take_as_few_bytes_as_their_palette_allows(runtime, distinct, size):
    body = f'ctx.outputs.line("o", 1, {{ color: "#" + (100000 + ctx.barIndex % {distinct}) }});'
    result = pickle.loads(pickle.dumps(runtime.run(define(body, declare("line")), minutes(2500))))
    colors = result.outputs["o"]["colors"]
    assert list(colors) == [f"#{100000 + at % distinct}" for at in range(2500)]
    assert (colors.codes.nbytes, len(colors.palette), colors[1]) == (2500 * size, distinct + 1, "#100001")


def test_a_palette_counts_toward_the_limit_on_series():
    body = 'ctx.outputs.background("o", "#" + (100000 + ctx.barIndex));'
    with onbar.Runtime(onbar.Limits(series_mb=1), workers=1) as runtime:
        result = runtime.run(define(body, declare("background")), minutes(8000))
    assert "Limits.series_mb" in result.failures[0].message
    assert len(result.outputs["o"]["colors"]) == result.bars < 8000


def test_a_fill_follows_its_lines_until_it_is_recolored(runtime):
    body = f'if (i % 3) ctx.outputs.fill("o", i === 1 ? "{RED}" : null); return {{ a: 1 }};'
    assert drawn(runtime, body, FILL, 4) == {"kind": "fill", "colors": ["#0000ff", RED, None, "#0000ff"]}
    assert runtime.derive(define("", FILL)).manifest.outputs["o"].pane == "p"


@pytest.mark.parametrize("kind", ["background", "barColor"])
def test_only_the_bars_with_a_call_are_colored(runtime, kind):
    body = f'if (i) ctx.outputs.{kind}("o", [0, "{GREEN}", null][i]);'
    assert drawn(runtime, body, declare(kind, f'color: "{RED}"'), 4)["colors"] == [None, GREEN, None, RED]
    assert codes(runtime.run(define("", declare(kind)), minutes(3))) == ["nothing_drawn"]


def test_candles_beside_a_line_in_a_frame(runtime):
    top = declare("candle") + 'outputs.declare({ id: "l", kind: "line" });'
    body = f"""const i = ctx.barIndex;
      ctx.outputs.candle("o", {{ open: 1, high: i === 1 ? NaN : 4, low: 0, close: i,
        color: i ? "{RED}" : null }});
      return {{ l: 7 }};"""
    result = runtime.run(define(body, top), minutes(3))
    numbers = result.series_frame()
    assert list(numbers) == ["o.open", "o.high", "o.low", "o.close", "l"]
    np.testing.assert_equal(numbers.to_numpy(), [[1, 4, 0, 0, 7], [np.nan] * 4 + [7], [1, 4, 0, 2, 7]])
    colors = result.series_frame(colors=True)["o.color"]
    assert (colors.isna().tolist(), colors.iloc[2]) == ([True, True, False], RED)


def test_a_dependent_reads_a_line_among_the_new_kinds(runtime):
    top = (
        declare("candle")
        + 'outputs.declare({ id: "l", kind: "line" }); outputs.declare({ id: "t", kind: "table" });'
    )
    body = f"""ctx.outputs.candle("o", {{ open: 1, high: 1, low: 1, close: 1 }});
      ctx.outputs.table("t", [[1]]);
      ctx.outputs.line("l", ctx.close, {{ color: "{RED}" }});"""
    source = {"main.js": define(body, top)["main.js"].replace('"flow"', '"indicator"')}
    use = 'const d = indicators.use({ indicatorId: "d", version: 1, alias: "d" });'
    output = drawn(runtime, 'return { o: d.value("l") };', use + declare("line"), resolver=Shelf(d=[source]))
    assert output == {"kind": "line", "values": [100, 101, 102]}


def test_a_table_is_a_copy_of_its_latest_call_even_from_before_a_window(runtime):
    body = f"""const rows = [["Bar", i], [NaN, true, {{ text: "<b>", background: "{RED}" }}]];
      if (i < 2) ctx.outputs.table("o", rows);
      rows[0][0] = "changed";"""
    times = minutes(5).time.tolist()
    rows = [["Bar", 1], [None, True, {"text": "<b>", "color": None, "background": RED}]]
    for start in (None, times[4]):
        assert drawn(runtime, body, declare("table"), 5, start=start)["items"] == [
            {"time": times[1], "rows": rows}
        ]


MOVES = """ctx.outputs.marker("o", { key: "last", price: i });
  if (i === 0) ctx.outputs.marker("o", { key: "gone", price: -1 });
  if (i === 1) ctx.outputs.marker("o", { price: -2 });
  if (i === 2) for (const key of ["gone", "never", "back"]) ctx.outputs.remove("o", key);
  if (i === 1 || i === 2) ctx.outputs.marker("o", { key: "back", price: -3 });"""


def test_a_key_moves_a_marker_and_remove_deletes_it(runtime):
    items = drawn(runtime, MOVES, declare("marker"), 1500)["items"]
    assert [(item.get("key", "none"), item["price"]) for item in items] == [
        ("none", -2),
        ("back", -3),
        ("last", 1499),
    ]


def test_a_window_forgets_a_segment_that_moved_out_of_it(runtime):
    body = """const point = { time: ctx.time + (i ? 0 : 600000), price: i };
      if (i < 2) ctx.outputs.segment("o", { key: "k", from: point, to: point });"""
    top = declare("segment") + 'events.declare({ id: "e" });'
    assert drawn(runtime, body, top, 5, start=int(minutes(5).time[3]))["items"] == []


def test_a_push_names_the_keys_to_forget(runtime):
    bars = minutes(3)
    with runtime.stream(define(f"const i = ctx.barIndex;{MOVES}", declare("marker")), "1m") as stream:
        first, second = (stream.push(part).outputs["o"] for part in (bars[:2], bars[2:]))
    assert "removed" not in first
    assert (second["removed"], [item["key"] for item in second["items"]]) == (
        ["gone", "never"],
        ["last", "back"],
    )


def test_remove_deletes_levels_whether_active_or_ended(runtime):
    body = """ctx.outputs.remove("o", `k${i}`);
      ctx.outputs.hline("o", { key: `k${i}`, price: i });
      if (i % 2) ctx.outputs.end("o", `k${i}`);
      ctx.outputs.remove("o", `k${i - 3}`);
      ctx.outputs.hline("o", { key: "k0", price: 0 });
      if (ctx.outputs.lifecycle({ outputId: "o", at: ctx.time }).active.length > 2) throw "kept";"""
    items = drawn(runtime, body, declare("hline", 'mode: "extend"'), 2100)["items"]
    assert [item["key"] for item in items] == ["k2097", "k2098", "k2099"]


def test_only_new_keys_count_toward_the_limit_on_items():
    with onbar.Runtime(onbar.Limits(items=5), workers=1) as runtime:
        moved = drawn(runtime, 'ctx.outputs.marker("o", { key: "k", price: i });', declare("marker"), 20)
        body = 'ctx.outputs.marker("o", { key: `${ctx.time}`, price: 1 });'
        assert "Limits.items" in failure_of(runtime, body, declare("marker"), bars=minutes(20)).message
    assert len(moved["items"]) == 1


def test_a_manifest_names_only_the_styles_that_were_declared(runtime):
    top = declare("line", 'width: 3, style: "step"') + 'outputs.declare({ id: "plain", kind: "line" });'
    outputs = runtime.derive(define("", top)).manifest.to_dict()["outputs"]
    assert (outputs["o"]["width"], outputs["o"]["style"]) == (3, "step")
    assert set(outputs["plain"]) == {
        "site",
        "id",
        "kind",
        "label",
        "color",
        "pane",
        "mode",
        "bars",
        "event_ids",
    }


@pytest.mark.parametrize(
    ("top", "words"),
    [
        (declare("line", "width: 0"), "from 0.5 to 10"),
        (declare("line", 'style: "dash"'), 'did you mean "dashed"'),
        (declare("segment", 'style: "step"'), '"solid", "dashed", "dotted", not "step"'),
        (declare("marker", "width: 1"), '"marker" takes no width'),
        (declare("barColor", 'pane: "p"'), "takes no pane"),
        (declare("table", 'position: "top_right"'), 'did you mean "topRight"'),
        (declare("fill"), "is missing: it must be the ids of two lines"),
        (FILL.replace('"a", "b"]', '"a", "a"]'), "the ids of two lines"),
        (FILL.replace('"a", "b"]', '"a", "c"]'), '"c" is not declared'),
        (FILL.replace('"b", kind: "line"', '"b", kind: "histogram"'), 'declared as "histogram"'),
        (FILL.replace('pane: "p" }', 'pane: "q" }'), "give both lines the same pane"),
    ],
)
def test_wrong_declarations(runtime, top, words):
    (issue,) = runtime.derive(define("", top)).issues
    assert (issue.line, issue.rule) == (2, "declaration")
    assert words in f"{issue.message} {issue.help}"


@pytest.mark.parametrize(
    ("kind", "call", "words"),
    [
        ("line", 'line("o", 1, { color: "red" })', "#rrggbb"),
        ("line", 'remove("o", "k")', '"marker" or "segment" or "hline" or "range"'),
        ("marker", 'remove("o", 5)', "String("),
        ("background", 'background("o")', "declare the output with a color"),
        ("background", 'background("o", false)', "#rrggbb"),
        ("candle", 'candle("o", { open: 1, high: 1, low: 1 })', 'the close of "o" is missing'),
        ("table", 'table("o", ["RSI", 55])', "a list of cells"),
        ("table", 'table("o", [[{ txt: 1 }]])', 'did you mean "text"'),
        ("table", 'table("o", Array(101).fill([]))', "may have 100 rows"),
        ("table", 'table("o", [["x".repeat(121)]])', "Limits.label_chars"),
    ],
)
def test_wrong_calls(runtime, kind, call, words):
    failure = failure_of(runtime, f"ctx.outputs.{call}", declare(kind))
    assert failure.line == 4
    assert words in failure.message


def test_the_terminal_shows_a_table_as_text(cli, tmp_path):
    body = r'ctx.outputs.table("o", [["[bold]RSI", 55.5], [{ text: "\x1b[2J" }, null, true]]);'
    (tmp_path / "main.js").write_text(define(body, declare("table"))["main.js"])
    out = cli("run", tmp_path, "--to", "2024-01-03").out
    assert ["[bold]RSI", "55.5"] in [line.split() for line in out.splitlines()]
    assert "\x1b" not in out
