"""Mistakes that JavaScript lets pass draw a warning at their line, and their correct neighbours draw none."""

import json

import pytest

from tests.runtime.support import REGULAR_HOURS, bars_at, codes, define, failure_of, minutes, times

LINE = 'outputs.declare({ id: "x", kind: "line" });'
LEVEL = 'outputs.declare({ id: "x", kind: "hline", mode: "replace" });'
EVENT = 'events.declare({ id: "e", payload: { v: { type: "number", description: "V", nullable: true } } });'


def only_warning(result):
    assert result.status == "ok", (result.issues, result.failures)
    (warning,) = result.warnings
    return warning


@pytest.mark.parametrize(
    ("top", "body", "repair"),
    [
        (LINE, 'ctx.outputs.line("x", 1, { width: 2 });', "outputs.declare"),
        (LINE, 'ctx.outputs.line("x", 1, "#ff0000");', "write { color }"),
        (LEVEL, 'ctx.outputs.hline("x", { price: 1 }, { label: "P" });', "among the options"),
        (EVENT, 'ctx.emit("e", { label: "E", payload: { v: 1 } }, { price: 1 });', "{ label, payload }"),
        (LINE, 'return { x: ctx.ta.ema(2, { source: "high" }, { ago: 1 }) };', "ta.ema(n, options)"),
        (LINE, "return { x: ctx.ta.bollinger(2, 2, {}, { ago: 1 }).upper };", "ta.bollinger(n, k, options)"),
        (LINE, 'return { x: (ctx.accum.s ??= streams.sma(1, "high")).update(1) };', "pass to update"),
    ],
)
def test_a_surplus_argument(runtime, top, body, repair):
    warning = only_warning(runtime.run(define(body, top), minutes(3)))
    assert warning.code == "surplus_argument"
    assert warning.message.startswith("main.js:4: ")
    assert repair in warning.message


def test_levels_replaced_on_the_bar_that_made_them(runtime):
    body = 'for (const price of [1, 2]) ctx.outputs.hline("x", { price });'
    warning = only_warning(runtime.run(define(body, LEVEL), minutes(3)))
    assert warning.code == "replaced_at_once"
    assert warning.message.startswith('main.js:4: items of "x" end on the bar that made them')


def test_a_level_replaced_on_the_next_bar_or_moved_by_its_key_is_no_mistake(runtime):
    body = 'for (const price of [1, 2]) ctx.outputs.hline("x", { key: `${ctx.time}`, price });'
    assert codes(runtime.run(define(body, LEVEL), minutes(3))) == []


@pytest.mark.parametrize(
    ("body", "line"),
    [('ctx.outputs.line("x", 1 / (ctx.barIndex - 1));', 4), ("return { x: 1 / (ctx.barIndex - 1) };", 2)],
)
def test_infinity_is_a_gap_in_a_line(runtime, body, line):
    result = runtime.run(define(body, LINE), minutes(3))
    assert only_warning(result).code == "infinity_skipped"
    assert only_warning(result).message.startswith(f"main.js:{line}: ")
    assert result.to_dict()["outputs"]["x"]["values"] == [-1, None, 1]


def test_infinity_is_null_in_a_nullable_field(runtime):
    result = runtime.run(define('ctx.emit("e", { label: "E", payload: { v: -1 / 0 } });', EVENT), minutes(1))
    assert only_warning(result).code == "infinity_skipped"
    assert result.events[0].payload == {"v": None}


def test_an_emoji_is_one_character(runtime):
    emit = 'ctx.emit("e", {{ label: "😀".repeat({}), payload: {{ v: 1 }} }});'
    assert runtime.run(define(emit.format(120), EVENT), minutes(1)).status == "ok"
    assert "at 121 characters" in failure_of(runtime, emit.format(121), EVENT).message


@pytest.mark.parametrize(
    ("written", "declared", "is_offered"),
    [
        ("hma", "wma", False),
        ("tr", "atr", False),
        ("fastEma", "fastSma", False),
        ("fsatEma", "fastEma", True),
    ],
)
def test_another_indicator_is_not_offered_as_a_spelling(runtime, written, declared, is_offered):
    top = f'outputs.declare({{ id: "{declared}", kind: "line" }});'
    message = failure_of(runtime, f'ctx.outputs.line("{written}", 1);', top).message
    assert ("did you mean" in message) == is_offered


def test_a_stream_skips_infinity(runtime):
    top = f"{LINE} const s = streams.sma(2);"
    result = runtime.run(define("return { x: s.update([1, 3, -1 / 0, 7][ctx.barIndex]) };", top), minutes(4))
    assert only_warning(result).message.startswith("main.js:4: a value given to streams.sma(2) was infinite")
    assert result.to_dict()["outputs"]["x"]["values"] == [None, 2, 2, 5]


HALF_HOURS = bars_at(times("2024-01-02", "2024-01-12", "30min"), "30m")
STREAM = f'{LINE} const [s] = [3].map(streams.sma), hourly = timeframes.use({{ tf: "1h" }});'
SESSION = f'ctx.session({{ period: "day", {REGULAR_HOURS} }})'


@pytest.mark.parametrize(
    "body",
    [
        "if (ctx.barIndex % 20 < 12 && s.update(ctx.close) > 1) return { x: 1 };",
        "if (ctx.barIndex % 20 >= 12) return; return { x: s.update(ctx.close) };",
        f"if ({SESSION}.isOpen && ctx.barIndex % 7) return {{ x: s.update(ctx.close) }};",
    ],
)
def test_a_stream_skipped_on_some_bars(runtime, body):
    warning = only_warning(runtime.run(define(body, STREAM), HALF_HOURS))
    assert warning.code == "stream_skipped"
    assert warning.message.startswith("main.js:4: update is skipped on some bars")


@pytest.mark.parametrize(
    "condition",
    ["ctx.barIndex > 30", "hourly.closedThisBar", f"{SESSION}.isOpen", f"{SESSION}.isLastBar", "true"],
)
def test_a_stream_fed_late_or_by_the_period_is_no_mistake(runtime, condition):
    body = f"if ({condition}) s.update(ctx.barIndex % 9 ? ctx.close : NaN); return {{ x: s.value }};"
    assert codes(runtime.run(define(body, STREAM), HALF_HOURS)) == []


@pytest.fixture
def run_command(cli, tmp_path):
    def run(body, top, *options):
        (tmp_path / "main.js").write_text(define(body, top)["main.js"], encoding="utf-8")
        outcome = cli("run", tmp_path, "--to", "2024-01-05", "--json", *options)
        return outcome.code, json.loads(outcome.out)

    return run


def test_the_run_command_refuses_an_indexed_number(run_command):
    body = "return { x: ctx.close[1] ?? 0 };"
    code, result = run_command(body, LINE)
    assert (code, result["status"]) == (1, "invalid")
    assert [(issue["line"], issue["help"]) for issue in result["issues"]] == [(4, "write ctx.bar(1).close")]
    assert run_command(body, LINE, "--no-lint")[0] == 0


def test_the_run_command_shows_each_mistake_once(run_command):
    body = 'ctx.outputs.line("x", 1, {}, 2);\nif (ctx.close < 0) ctx.emit("never", { label: "N" });'
    code, result = run_command(body, LINE)
    assert code == 0
    assert [issue["rule"] for issue in result["issues"]] == ["emit-undeclared"]
    assert [warning["code"] for warning in result["warnings"]] == ["surplus_argument"]


def test_check_shows_each_mistake_once(runtime):
    body = 'ctx.outputs.line("x", 1, {}, 2);\nctx.log(ctx.close[1]);\nctx.outputs.line(id, 1);'
    issues = runtime.check(define(body, f'{LINE} const id = "y";')).issues
    assert [(issue.line, issue.rule) for issue in issues] == [
        (4, "type"),
        (5, "index-on-number"),
        (6, "output-undeclared"),
    ]
