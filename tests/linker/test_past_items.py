"""Which definitions are proved never to ask about the past of their items."""

import pytest

from onbar.runtime import pipeline
from tests.runtime.support import define, minutes

ROW = 'outputs.declare({ id: "row", kind: "range", mode: "extend" }); const outputId = "row";'
NAME = 'const name = "life" + "cycle";'
NOW = "lifecycle({ outputId, at: ctx.time })"
ASK = f"function ask(ctx, o) {{ o.{NOW}; }}"
HANDLE = 'const gaps = indicators.use({ indicatorId: "fair-value-gaps", version: 1, alias: "gaps" });'
WATCH = 'outputs.declare({ id: "w", kind: "hline", mode: "invalidateOnCustomFunction", invalidateWhen: %s });'


@pytest.fixture
def keeps(runtime, monkeypatch):
    answers, real = [], pipeline.can_read_past_items
    monkeypatch.setattr(pipeline, "can_read_past_items", lambda x: answers.append(real(x)) or answers[-1])

    def keeps(body, top, **helpers):
        files = define(body, ROW + NAME + top) | {f"{k}.js": v for k, v in helpers.items()}
        assert runtime.run(files, minutes(0)).status != "invalid"
        return answers[-1]

    return keeps


@pytest.mark.parametrize(
    ("body", "top"),
    [
        ("ctx.accum[name] = ctx.outputs.range;", ""),
        (f"const {{ outputs }} = ctx; outputs.{NOW};", ""),
        ("const at = ctx.time; ctx.outputs?.lifecycle({ outputId, at });", ""),
        ("ask(ctx, ctx.outputs);", ASK),
        (f"gaps.{NOW}; ctx.deps[name].{NOW};", HANDLE),
        ("", WATCH % f"(ctx) => !ctx.outputs.{NOW}"),
        ("for (let i = 0; i < 3; i++) rows[i].draw(ctx, rows[i + 1]);", "const rows = [];"),
    ],
)
def test_the_past_is_dropped_for(keeps, body, top):
    assert not keeps(body, top)


@pytest.mark.parametrize(
    ("body", "top"),
    [
        ("ask(ctx, ctx.outputs); ask(ctx.bar(1), ctx.outputs);", ASK),
        ("ask(ctx, ctx.outputs); [ctx.bar(1)].map(ask);", ASK),
        (f"const o = ctx.outputs; ctx = ctx.bar(1); o.{NOW};", ""),
        ("ctx.valueOf().outputs[name];", ""),
        ("arguments[0].outputs[name];", ""),
        ("var ctx; ctx.outputs[name];", ""),
        ("const { outputs: { [name]: ask } } = ctx;", ""),
        ("const { ...rest } = ctx; rest.outputs[name];", ""),
        ("f(ctx.outputs);", "function f() {} f = (o) => o[name];"),
        ("f(1, ctx.outputs);", "const f = (...all) => all[1][name];"),
        ("tool.f(ctx);", "const tool = { f: (c) => c.outputs[name] };"),
        ("for (let i = 0; i < 3; i++) { i = name; [ctx][0].outputs[i]; }", ""),
        ("ctx.outputs.lifecycle({ __proto__: { at: 0 }, outputId });", ""),
        ("gaps[name];", HANDLE),
        ("", WATCH % "(c) => !c.outputs[name]"),
    ],
)
def test_the_past_is_kept_for(keeps, body, top):
    assert keeps(body, top)


@pytest.mark.parametrize(("argument", "is_kept"), [("ctx", False), ("ctx.bar(1)", True)])
def test_ctx_is_followed_into_another_file(keeps, argument, is_kept):
    helper = f'const outputId = "row"; export {ASK}'
    top = 'import { ask as other } from "./helper.js";'
    assert keeps(f"other({argument}, ctx.outputs);", top, helper=helper) == is_kept
