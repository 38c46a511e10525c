"""The runtime may reuse one session object where a call is transient, so that must never be wrong."""

import pytest

from tests.linker.packages import entry

CALL = 'ctx.session({ tz: "UTC", days: [1, 2] })'


def hoisted(execute, body):
    return execute({"main.js": entry(body=f"try {{ {body.replace('CALL', CALL)} }} catch {{}}")})["constants"]


@pytest.mark.parametrize(
    "body",
    [
        "CALL.isOpen;",
        "const s = CALL; if (s.isOpen) log(s.high, s?.previous.low);",
        "const { high, previous: { low } = {} } = CALL;",
    ],
)
def test_a_result_that_is_only_read_is_transient(execute, body):
    assert hoisted(execute, body) == [[{"tz": "UTC", "days": [1, 2]}, True]]


@pytest.mark.parametrize(
    "body",
    [
        "return CALL;",
        "ctx.kept = CALL;",
        "let s = CALL; s.high;",
        "const s = CALL; log(s);",
        "const s = CALL; log({ s });",
        "const s = CALL, t = s;",
        "const s = CALL; ctx.later = () => s.high;",
        "const s = CALL; ctx.later = class { high = s.high };",
        "const s = CALL; s.valueOf();",
        "const s = CALL; (s?.valueOf)();",
        "const s = CALL; s.valueOf``;",
        "const s = CALL; s.high = 1;",
        "const s = CALL; [s.high] = [1];",
        "const s = CALL; delete s?.high;",
        "const s = CALL; ({})[s];",
        "function* g() { const s = CALL; yield; s.high; }",
        "class A { s = CALL }",
        "((s = CALL) => s)();",
    ],
)
def test_a_result_that_may_outlive_its_bar_is_not(execute, body):
    assert [transient for _, transient in hoisted(execute, body)] == [False]


@pytest.mark.parametrize(
    "body",
    [
        "ctx.session({ tz: ctx.zone });",
        "ctx.session({ ...ctx.more });",
        'ctx.session({ ["tz"]: "UTC" });',
        "ctx.session({ __proto__: null });",
        "ctx.session({ days: [, 1] });",
        "ctx.session({ breaks: [{ from: ctx.from }] });",
        "ctx.session({ breaks: [{ __proto__: null }] });",
        "ctx.ta.constructor({ ago: 1 });",
        "let c = { ta: { sma: log } }; c.ta.sma(c = ctx, { ago: 1 });",
    ],
)
def test_other_options_are_left_alone(execute, body):
    assert hoisted(execute, body) == []


def test_literal_breaks_are_made_once(execute):
    body = 'ctx.session({ breaks: [{ from: "11:30", to: "13:00" }] }).isOpen;'
    assert hoisted(execute, body) == [[{"breaks": [{"from": "11:30", "to": "13:00"}]}, True]]


def test_only_the_real_ctx_gets_the_shared_object(execute):
    body = """
      const ask = (c) => c.ta.sma(1, { ago: 1 }), mine = { ta: ctx.ta };
      log(ask(ctx) === ask(ctx), ask(mine) === ask(mine), ask(mine));
    """
    assert execute({"main.js": entry(body=body)})["lines"] == [[True, False, {"ago": 1}]]
