"""Lint and typecheck after an edit to one file of a 300-line definition: `python benchmarks/checking.py`."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

TARGET_MS = 300
EDITS = 15
PARTS = 8

HELPER = """\
const SESSION = { period: "day", open: "09:30", close: "16:00", tz: "America/New_York" };

function bodyShare(bar) {
  const range = bar.high - bar.low;
  return range > 0 ? Math.abs(bar.close - bar.open) / range : 0;
}

export function setup#(ctx, hourly) {
  const session = ctx.session(SESSION);
  const state = (ctx.accum.setup# ??= { swings: [], armed: false });
  const fast = ctx.ta.ema(ctx.params.period#);
  ctx.outputs.line("trend#", fast);
  if (!session.isOpen) return;
  if (session.isFirstBar) state.armed = true;
  const pivot = ctx.ta.pivotHigh(3, 3);
  if (pivot) {
    state.swings.push(pivot.price);
    if (state.swings.length > 20) state.swings.shift();
  }
  const above = state.swings.filter((price) => price > ctx.close);
  if (state.armed && above.length === 0 && ctx.close > hourly.high && bodyShare(ctx.bar(0)) > 0.6) {
    state.armed = false;
    ctx.emit("break#", {
      label: `Break of ${hourly.high.toFixed(2)}`,
      payload: { session: session.key, distance: ctx.close - fast },
    });
  }
}
"""
DECLARATIONS = """\
params.declare({ id: "period#", type: "integer", default: 1#, min: 2, description: "EMA length" });
outputs.declare({ id: "trend#", kind: "line" });
events.declare({
  id: "break#",
  payload: {
    session: { type: "string", description: "Trading date" },
    distance: { type: "number", description: "From the average" },
  },
  oncePer: { keys: ["session"] },
});
"""


def definition(edit: int = 0) -> dict[str, str]:
    def each(template: str) -> str:
        return "".join(template.replace("#", str(n)) for n in range(PARTS))

    files = {f"lib/setup{n}.js": HELPER.replace("#", str(n)) for n in range(PARTS)}
    files["lib/setup0.js"] = files["lib/setup0.js"].replace("> 20", f"> {20 + edit}")
    files["main.js"] = (
        each('import { setup# } from "./lib/setup#.js";\n')
        + 'meta({ kind: "flow" });\nconst hourly = timeframes.use({ tf: "1h" });\n'
        + each(DECLARATIONS)
        + "\nexport function onBar(ctx) {\n"
        + each("  setup#(ctx, hourly);\n")
        + "}\n"
    )
    return files


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def cold_commands() -> dict[str, float]:
    """A new process each. The peer is TypeScript on Node.js, which does not know the manifest."""
    tsc = shutil.which("tsc", path=Path(__file__).parents[1] / "node_modules" / ".bin")
    onbar = [sys.executable, "-m", "onbar"]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary) / "big"
        subprocess.run([*onbar, "new", folder], check=True, capture_output=True)
        (folder / "lib").mkdir()
        for path, text in definition().items():
            (folder / path).write_text(text)
        commands = {"cold `onbar check`": [*onbar, "check", folder]}
        if tsc and shutil.which("node"):
            commands["cold `tsc` on Node.js (peer)"] = [tsc, "-p", folder / "jsconfig.json"]
        return {
            name: min(
                milliseconds(lambda c=command: subprocess.run(c, capture_output=True)) for _ in range(3)
            )
            for name, command in commands.items()
        }


def main() -> None:
    import onbar

    lint, typecheck = [], []
    with onbar.Runtime(workers=1) as runtime:
        assert runtime.check(definition()).issues == []
        for edit in range(1, EDITS + 1):
            files = definition(edit)
            lint.append(milliseconds(lambda files=files: runtime.lint(files)))
            typecheck.append(milliseconds(lambda files=files: runtime.typecheck(files)))
    together = statistics.median(map(sum, zip(lint, typecheck, strict=True)))
    lines = sum(text.count("\n") for text in definition().values())
    print(f"{lines} lines in {len(definition())} files; warm figures are the median of {EDITS} edits")
    print(f"{'link, derive and lint':32}{statistics.median(lint):8.0f} ms")
    print(f"{'typecheck':32}{statistics.median(typecheck):8.0f} ms")
    print(f"{'together':32}{together:8.0f} ms  {together / TARGET_MS:.2f} of the {TARGET_MS} ms target")
    for name, cold in cold_commands().items():
        print(f"{name:32}{cold:8.0f} ms  {cold / together:.1f} times the warm check")


if __name__ == "__main__":
    main()
