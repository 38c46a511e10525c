"""Mistakes that JavaScript lets pass draw a warning at their line, and their correct neighbours draw none."""

import numpy as np
import pytest

from tests.runtime.support import NEW_YORK, bars_at, codes, define, failure_of, minutes, times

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
        (LINE, 'ctx.outputs.line("x", 1, { color: "#ff0000" });', "outputs.declare"),
        (LEVEL, 'ctx.outputs.hline("x", { price: 1 }, { label: "P" });', "among the options"),
        (EVENT, 'ctx.emit("e", { label: "E", payload: { v: 1 } }, { price: 1 });', "{ label, payload }"),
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
    [("hma", "wma", False), ("tr", "atr", False), ("fastEma", "fastSma", False), ("fsatEma", "fastEma", True)],
)
def test_another_indicator_is_not_offered_as_a_spelling(runtime, written, declared, is_offered):
    top = f'outputs.declare({{ id: "{declared}", kind: "line" }});'
    message = failure_of(runtime, f'ctx.outputs.line("{written}", 1);', top).message
    assert ("did you mean" in message) == is_offered
