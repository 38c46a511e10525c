"""Whether speed depends on spelling: the same workload written in several ways, by the engine's CPU time.

Each figure is the median, over the rounds, of a spelling's time over the workload's own in that round.
"""

from functools import partial

import harness

import onbar

MOST_RATIO = 1.3
HOURS = 'open: "09:30", close: "16:00", tz: "America/New_York"'
OPTIONS = f'{{ period: "day", {HOURS} }}'
SESSION = f"const session = ctx.session({OPTIONS});"
COMPARISON = "invalidateWhen: (ctx, gap) => ctx.close < gap.bottom"

# For each workload: the text to replace, then each spelling's text and what it adds to the top level.
SPELLINGS = {
    "opening-range-break": (
        SESSION,
        {
            "options in a const": ("const session = ctx.session(DAY);", f"const DAY = {OPTIONS};"),
            "in an imported const": ("const session = ctx.session(DAY);", 'import { DAY } from "./day.js";'),
            "in a local const": (f"const day = {OPTIONS}; const session = ctx.session(day);", ""),
            "spread from a const": (
                'const session = ctx.session({ ...HOURS, period: "day" });',
                f"const HOURS = {{ {HOURS} }};",
            ),
            "with a param": (
                SESSION.replace('"09:30"', "ctx.params.open"),
                'params.declare({ id: "open", type: "string", default: "09:30", description: "Opens" });',
            ),
        },
    ),
    "ema-cross": (
        "{ ago: 1 }",
        {"options in a const": ("PREVIOUS", "const PREVIOUS = { ago: 1 };")},
    ),
    "gap-zones": (
        COMPARISON,
        {
            "with braces": ("invalidateWhen: (ctx, gap) => { return ctx.close < gap.bottom; }", ""),
            "as a method": ("invalidateWhen(ctx, gap) { return gap.bottom > ctx.close; }", ""),
            "destructured": ("invalidateWhen: ({ close }, { bottom }) => close < bottom", ""),
            "as a named function": (
                "invalidateWhen: isFilled",
                "function isFilled(ctx, gap) { if (ctx.close < gap.bottom) return true; return false; }",
            ),
        },
    ),
}


def main() -> None:
    options = harness.size_options(__doc__, repeats=9).parse_args()
    bars, rows = harness.session_bars(options.bars), []
    with onbar.Runtime() as runtime:
        for name, (usual, spellings) in SPELLINGS.items():
            source = (harness.HERE / "workloads" / f"{name}.js").read_text(encoding="utf-8")
            if usual not in source:
                raise SystemExit(f"{name} does not contain {usual}")
            runners = {"as written": harness.onbar_runner(runtime, name, bars)}
            for label, (text, top) in spellings.items():
                main_file = f"{top}\n{source.replace(usual, text)}"
                files = onbar.load({"main.js": main_file, "day.js": f"export const DAY = {OPTIONS};"})
                runners[label] = partial(harness.time_run, runtime, files, bars, harness.WORKLOADS[name])
            rounds = harness.take_turns(options.repeats, runners)
            harness.require_same_events(name, {label: timings[0] for label, timings in rounds.items()})
            seconds = {label: [each.engine_cpu for each in timings] for label, timings in rounds.items()}
            for label in spellings:
                ratio = harness.median_ratio(seconds[label], seconds["as written"])
                rows.append([f"{name}, {label}", f"{ratio:.2f}", harness.verdict(ratio <= MOST_RATIO)])
    harness.print_table(["spelling", "over the workload as written", f"at most {MOST_RATIO}"], rows)


if __name__ == "__main__":
    main()
