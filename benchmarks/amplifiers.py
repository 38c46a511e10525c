"""Short definitions that try to make the host hold much: by counts times sizes, wide characters or copies.

`python benchmarks/amplifiers.py NAME` runs one in this process, under a cap on its address space, and prints
how it ended and how far the process grew. It needs Linux.
"""

import json
import re
import resource
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import onbar

ADDRESS_SPACE_BYTES = 3_000_000 << 10
FLOW, INDICATOR = 'meta({ kind: "flow" });\n', 'meta({ kind: "indicator" });\n'
PARAM = 'params.declare({ id: "n", type: "integer", default: 0 });\n'
EVENT = 'events.declare({ id: "e", payload: { text: { type: "string", description: "Filler" } } });\n'


def on_bar(body: str = "") -> str:
    return f"\nexport function onBar(ctx) {{\n{body}\n}}\n"


def times(count: int, statement: str) -> str:
    return f"for (let i = 0; i < {count}; i++) {statement};\n"


def imports(count: int, n: str = "i", id: str = '"source"') -> str:
    use = f'imports.use({{ flowId: {id}, version: 1, alias: "a" + i, params: {{ n: {n} }} }})'
    return FLOW + times(count, use) + on_bar()


@dataclass
class Amplifier:
    main: str | dict[str, str]
    bars: int = 5
    source: str = ""
    """Every dependency is this, under whatever id."""
    call: str = "run"

    def resolve(self, id: str, version: int) -> onbar.Definition:
        return onbar.load({"main.js": f"{self.source}// {id}"})

    def latest_version(self, id: str) -> int:
        return 1


CHATTY = (FLOW + PARAM + EVENT + 'const text = "a".repeat(640);') + on_bar(
    times(44, 'ctx.emit("e", { label: "x🚀", payload: { text } })')
)
FIELDS = """const names = Array.from({ length: 256 }, (_, i) => "f".repeat(60) + i);
const payload = Object.fromEntries(names.map((name) => [name, { type: "number", description: "d" }]));
"""
LINES = times(256, 'outputs.declare({ id: "l" + i, kind: "line" })')
LAYER = 'outputs.declare({ id: "l", kind: "layer", layout() {}, paint() {} });'
STARS = {f"m{n}.js": 'export * from "./name.js";' for n in range(60)}


def wide_manifest(divisor: int) -> str:
    return (
        FLOW + PARAM + FIELDS + times(100 // divisor, 'events.declare({ id: "e" + i, payload })') + on_bar()
    )


def table(divisor: int) -> str:
    return "const table = [" + "1," * (250_000 // divisor) + "];"


AMPLIFIERS: dict[str, Callable[[int], Amplifier]] = {
    "eight imports": lambda by: Amplifier(imports(8), 1000, CHATTY),
    "256 aliases": lambda by: Amplifier(imports(256, "0"), 1000, CHATTY),
    "wide text": lambda by: Amplifier(
        (FLOW + EVENT + 'const text = "a".repeat(4000) + "😀";')
        + on_bar('ctx.emit("e", { label: "x", payload: { text } });'),
        40_000,
    ),
    "256 lines": lambda by: Amplifier(INDICATOR + LINES + on_bar(), 100_000),
    "small values": lambda by: Amplifier(
        FLOW
        + 'const names = Array.from({ length: 200 }, (_, i) => "f" + i);\n'
        + "const fill = (value) => Object.fromEntries(names.map((name) => [name, value]));\n"
        + 'events.declare({ id: "e", payload: fill({ type: "string", description: "d" }) });\n'
        + 'const payload = fill("éé");'
        + on_bar('ctx.emit("e", { label: "x", payload });'),
        40_000,
    ),
    "nested records": lambda by: Amplifier(
        (INDICATOR + LAYER + "const data = Array(1000).fill({ a: { b: 1.5 } });")
        + on_bar('ctx.outputs.layer("l", { rows: data });'),
        2000,
    ),
    "painted text": lambda by: Amplifier(
        (INDICATOR + LAYER + 'const data = "é".repeat(100_000);')
        + on_bar('ctx.outputs.layer("l", { rows: data });'),
        1200,
        call="paint",
    ),
    "accum of objects": lambda by: Amplifier(
        INDICATOR + on_bar(f'ctx.accum.rows = Array({10**6 // by}).fill({{ "😀": {{}} }});')
    ),
    "accum of escapes": lambda by: Amplifier(
        INDICATOR + on_bar('ctx.accum.text = "😀" + "\\x01".repeat(4e6);')
    ),
    "wide manifests": lambda by: Amplifier(imports(32), source=wide_manifest(by)),
    "aliased contracts": lambda by: Amplifier(imports(256, "0"), source=wide_manifest(by)),
    "aliased types": lambda by: Amplifier(imports(256, "0"), source=wide_manifest(by), call="typecheck"),
    "32 large trees": lambda by: Amplifier(
        imports(32, id='"s" + i'), source=FLOW + PARAM + table(by) + on_bar()
    ),
    "rewritten calls": lambda by: Amplifier(INDICATOR + "// 😀" + on_bar("c.emit(1,{});" * (39_000 // by))),
    "starred name": lambda by: Amplifier(
        {
            "main.js": "".join(f'import * as m{n} from "./m{n}.js";' for n in range(60))
            + (INDICATOR + "// 😀" + on_bar()),
            "name.js": f'const a = 1; export {{ a as "{"é" * 250_000}" }};',
            **STARS,
        }
    ),
    "lint of a table": lambda by: Amplifier(INDICATOR + table(by) + on_bar(), call="lint"),
    "lint of a tangle": lambda by: Amplifier(
        INDICATOR + "let a;" + "a={};a.b=a.c;" * (20_000 // by) + on_bar(), call="lint"
    ),
}
"""Each takes a divisor, which shrinks an input that low limits would refuse too early."""


def bound_mb(limits: onbar.Limits, series_mb: float) -> float:
    """The formula of docs/security.md, with the series that a result really has."""
    return (limits.host_bytes >> 20) + 6 * limits.result_mb + series_mb + 32


def status_mb(name: str) -> float:
    return int(re.search(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def measure(amplifier: Amplifier, limits: onbar.Limits) -> dict:
    close = np.full(amplifier.bars, 100.0)
    opens = 1_700_000_040_000 + 60_000 * np.arange(amplifier.bars)
    bars = onbar.Bars(opens, close, close, close, close, timeframe="1m")
    files = amplifier.main if isinstance(amplifier.main, dict) else {"main.js": amplifier.main}
    with onbar.Runtime(limits, resolver=amplifier) as runtime:
        runtime.run({"main.js": INDICATOR + on_bar()}, bars[:1])
        before, started, series = status_mb("VmRSS"), time.process_time(), 0
        if amplifier.call in ("lint", "typecheck"):
            report = getattr(runtime, amplifier.call)(files)
            status, problems = "ok" if report.ok else "invalid", report.issues
        else:
            result = runtime.run(files, bars)
            status, problems = result.status, [*result.failures, *result.issues]
            assert len(result.events) == result.events_total
            series = sum(each["values"].nbytes for each in result.outputs.values() if "values" in each)
            if amplifier.call == "paint":
                problems += runtime.paint(result, "l", onbar.View(800, 600)).failures
        return {
            "status": status,
            "message": problems[0].message if problems else "",
            "grown_mb": status_mb("VmHWM") - before,
            "bound_mb": bound_mb(limits, series / 2**20),
            "cpu_seconds": time.process_time() - started,
        }


def cap_address_space() -> None:
    most = resource.getrlimit(resource.RLIMIT_AS)[1]
    cap = ADDRESS_SPACE_BYTES if most == resource.RLIM_INFINITY else min(most, ADDRESS_SPACE_BYTES)
    resource.setrlimit(resource.RLIMIT_AS, (cap, most))


if __name__ == "__main__":
    cap_address_space()
    print(json.dumps(measure(AMPLIFIERS[sys.argv[1]](1), onbar.Limits())))
