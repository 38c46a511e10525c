"""Reading the zones of fair-value-gaps through a dependency, beside the same logic in one definition.

"fills" reads only the zones that end on a bar; "retests" walks every active zone on every bar. A dependency
has a process of its own, so the clock may show less than the CPU does: the target must hold for both.
"""

from functools import partial

import harness

import onbar

TARGET = 1.5
ZONES = harness.HERE / "probes" / "zones"


def main() -> None:
    options = harness.size_options(__doc__, repeats=3).parse_args()
    bars, rows = harness.session_bars(options.bars), []
    definitions = {name: onbar.load(ZONES / f"{name}.js") for name in ("single", "dependent")}
    with onbar.Runtime() as runtime:
        for reading in ("fills", "retests"):
            runners = {
                name: partial(harness.time_run, runtime, definition, bars, "created", {"reading": reading})
                for name, definition in definitions.items()
            }
            best = harness.best_of(options.repeats, runners)
            count = harness.require_same_events(reading, best)
            single, dependent = best.values()
            ratios = (dependent.seconds / single.seconds, dependent.cpu / single.cpu)
            cells = [f"{count:,}", *(f"{timing.seconds * 1000:,.0f}" for timing in (single, dependent))]
            cells += [f"{ratio:.2f}x" for ratio in ratios]
            rows.append([reading, *cells, harness.verdict(max(ratios) <= TARGET)])
    print(f"Milliseconds on the clock for {len(bars):,} bars, best of {options.repeats}\n")
    header = ["reading", "events", "one definition", "dependency", "ratio", "CPU ratio", f"<= {TARGET}x"]
    harness.print_table(header, rows)


if __name__ == "__main__":
    main()
