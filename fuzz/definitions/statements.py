"""Control flow, aliasing, and the spellings that an optimisation could mistake for one another."""

from dataclasses import replace

from fuzz.definitions.expressions import condition, finite, number, session_options
from fuzz.definitions.scope import Rule, Scope


def block(scope: Scope, count: int) -> list[str]:
    """One statement a line, so that the place of a failure tells statements apart."""
    lines: list[str] = []
    for _ in range(count):
        if scope.package.chance(0.15):
            name = scope.package.name("x")
            lines.append(f"{scope.package.pick(('const', 'let'))} {name} = {number(scope)};")
            scope = replace(scope, variables=(*scope.variables, name))
        lines.append(scope.write(_SIMPLE if scope.depth <= 0 else _SIMPLE + _NESTED))
    return lines


def braces(scope: Scope, *first: str) -> str:
    return "{\n" + "\n".join([*first, *block(scope, scope.package.pick((1, 1, 2)))]) + "\n}"


def observe(scope: Scope, value: str) -> str:
    """Folds a value into accum, so that a difference in it shows in the result."""
    return f"note({scope.ctx}, {value});"


def _effect(scope: Scope) -> str:
    effects = scope.package.effects
    return (
        scope.package.pick(effects)(scope) if effects and scope.sees_entry else observe(scope, number(scope))
    )


def _if(scope: Scope) -> str:
    otherwise = f" else {braces(scope.inner())}" if scope.package.chance(0.3) else ""
    return f"if ({condition(scope)}) {braces(scope.inner())}{otherwise}"


def _loop(scope: Scope) -> str:
    package, at = scope.package, scope.package.name("i")
    exits = package.some(f"if ({condition(scope.inner(at))}) {package.pick(('break', 'continue'))};")
    body = braces(scope.inner(at), *exits)
    return package.pick(
        (
            f"for (let {at} = 0; {at} < 3; {at}++) {body}",
            f"for (const {at} of [0, 1]) {body}",
            f"{{ let {at} = 2; while ({at}--) {body} }}",
            f"{{ let {at} = 0; do {body} while (++{at} < 2); }}",
        )
    )


def _switch(scope: Scope) -> str:
    ending = scope.package.pick(("break;", ""))
    cases = f"case 0: {braces(scope.inner())} {ending}\ndefault: {braces(scope.inner())}"
    return f"switch ({scope.ctx}.barIndex % 3) {{\n{cases}\n}}"


def _try(scope: Scope) -> str:
    thrown = scope.package.pick(('new Error("caught")', "7"))
    body = braces(scope.inner(), f"if ({condition(scope.inner())}) throw {thrown};")
    # The engines word their own errors differently.
    text = "(error instanceof Error && error.name !== 'Error' ? error.name : String(error))"
    return f"try {body} catch (error) {{ {observe(scope, text)} }}"


def _alias(scope: Scope) -> str:
    name, ctx = scope.package.name("c"), scope.ctx
    inner = replace(scope.inner(), ctx=name)
    return scope.package.pick(
        (
            lambda: braces(inner, f"const {name} = {ctx};"),
            lambda: braces(inner, f"let {name} = null;", f"{name} = {ctx};"),
            lambda: braces(inner, f"const {{ held: {name} }} = {{ held: {ctx} }};"),
            lambda: f"[{ctx}].forEach(({name}) => {braces(inner)});",
        )
    )()


def _kept_results(scope: Scope) -> str:
    """Two results of one call site are alive at once, so an object that is reused would show."""
    ctx, package = scope.ctx, scope.package
    call, field = package.pick(
        (
            (f"{ctx}.bar(n)", "close"),
            (f"{ctx}.session({session_options(package)})", "high"),
            (f"{ctx}.ta.bollinger(3 + n, 2)", "upper"),
        )
    )
    kept = f"({ctx}.accum.{package.name('kept')} ??= [])"
    return package.pick(
        (
            f"{{ const read = (n) => {call}, a = read(0), b = read(1); {observe(scope, '[a, b]')} }}",
            f"{{ const n = 1, all = {kept}; all.push({call}); "
            f"{observe(scope, 'all.splice(0, all.length - 1)')} }}",
            f"{{ const read = (n) => {{ const it = {call}; return (n && read(n - 1)) + it.{field}; }}; "
            f"{observe(scope, 'read(2)')} }}",
        )
    )


def _look_alike(scope: Scope) -> str:
    """The author's own object has ctx's method names, and must get its arguments as they were written."""
    package = scope.package
    call = package.pick(
        (
            f'own.emit("e", {{ label: "L", payload: {{ n: {finite(scope)} }} }})',
            'own.emit("e", { label: (own.emit = () => "replaced", "L") })',
            f'own.outputs.hline("h", {{ key: "k", price: {finite(scope)} }})',
            f"own.session({session_options(package)})",
            'own.ta.sma(3, { source: "high" })',
            "own.bar(1).close",
            f'own.lifecycle({{ outputId: "h", at: {scope.ctx}.time }}).active',
        )
    )
    return f"{{ const own = lookAlike(); {observe(scope, call)} }}"


def _changing_options(scope: Scope) -> str:
    """Options that change between calls must not be read once and kept."""
    ctx = scope.ctx
    made = 'const options = { source: "high" };'
    change = scope.package.pick(('options.source = "low"', 'Object.assign(options, { source: "open" })'))
    read = observe(scope, f"{ctx}.ta.sma(3, options)")
    return f"{{ {made} {read} if ({condition(scope.inner())}) {change}; {read} }}"


_SIMPLE: list[tuple[int, Rule]] = [
    (24, _effect),
    (4, lambda s: observe(s, number(s))),
    (1, lambda s: f"{s.ctx}.accum.total = ({s.ctx}.accum.total ?? 0) + {finite(s)};"),
    (1, lambda s: f"{s.ctx}.log({number(s)});"),
    (2, lambda s: f"if ({condition(s)}) return;"),
    (1, _kept_results),
    (1, _look_alike),
    (1, _changing_options),
]
_NESTED: list[tuple[int, Rule]] = [(14, _if), (4, _loop), (1, _switch), (1, _try), (3, _alias)]
