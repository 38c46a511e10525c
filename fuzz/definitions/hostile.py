"""Statements that fail, pass a limit, or try to get at what a definition may not have."""

from fuzz.definitions.scope import Scope

# EVENT stands for the id of a declared event.
_FAULTS = (
    "null.x;",
    "throw undefined;",
    "throw { get message() { return ctx.emit('EVENT', { label: 'L' }); } };",
    "const fixed = 1; fixed = note(ctx, 2);",
    "ctx.close = 1;",
    "ctx.bar(-1).close;",
    "ctx.bar(1e9).close;",
    "ctx.bar('1').close;",
    "ctx.ta.sma(0);",
    "ctx.ta.sma(3, { source: 'nothing' });",
    "ctx.ta.sma(3, { ago: -1 });",
    "ctx.session({ period: 'day', open: '25:00', close: '16:00', tz: 'UTC' });",
    "ctx.session({ period: 'day', open: '09:00', close: '16:00', tz: 'Nowhere' });",
    "ctx.emit('unknown', { label: 'L' });",
    "ctx.emit('EVENT', { label: ' ' });",
    "ctx.emit('EVENT', { label: 'x'.repeat(5000) });",
    "ctx.emit('EVENT', { label: '\\ud83d\\0', price: NaN });",
    "ctx.emit('EVENT', { label: 'L', start: ctx.time + 1e9 });",
    "ctx.emit('EVENT', { label: 'L', payload: { surplus: 1 } });",
    "ctx.emit('EVENT', { get label() { note(ctx, 1); return 'L'; } });",
    "ctx.outputs.hline('unknown', { key: 'k', price: 1 });",
    "ctx.outputs.lifecycle({ outputId: 'unknown', at: ctx.time }).active;",
    "ctx.accum.cycle = ctx.accum;",
    "ctx.accum.odd = [new Map([[1n, Symbol()]]), () => 1, new Float64Array(3), '\\udc00'];",
    "ctx.log({ toString() { throw 1; } }, Symbol('s'));",
    "Array.prototype.push = null;",
    "note(ctx, (() => {}).constructor('return 1')());",
    "note(ctx, ['eval', 'Proxy', 'Deno', 'WebAssembly', 'Intl'].filter((name) => name in globalThis));",
    "for (let n = 1; n < 400; n++) ctx.ta.sma(n);",
    "return { unknown: 1 };",
    "(function deeper() { deeper(); })();",
)
_EXHAUSTING = (
    "for (;;);",
    "/(a+)+$/.test('a'.repeat(64) + 'b');",
    "for (const all = []; ; ) all.push(new Float64Array(1e6).fill(1));",
)


def hostile_statement(scope: Scope) -> str:
    package = scope.package
    # Each of the exhausting ones takes as long as ten other cases.
    attack = package.pick(_EXHAUSTING if package.chance(0.02) else _FAULTS)
    attack = attack.replace("EVENT", package.pick(package.event_ids))
    if package.chance(0.3):
        attack = f"try {{ {attack} }} catch (error) {{ note(ctx, error?.name); }}"
    when = package.pick(("ctx.barIndex === 9", "ctx.barIndex % 11 === 5", "ctx.barIndex > 3"))
    return f"if ({when}) {{ {attack} }}"
