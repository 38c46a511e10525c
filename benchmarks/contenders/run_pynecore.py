"""Runs the scripts of pyne/ in PyneCore."""

from datetime import time
from pathlib import Path

from pynecore.core.script_runner import ScriptRunner
from pynecore.core.syminfo import SymInfo, SymInfoInterval, SymInfoSession
from pynecore.types.ohlcv import OHLCV
from recording import events
from serving import read_columns, serve

SCRIPTS = Path(__file__).parent / "pyne"
OPEN, CLOSE, WEEKDAYS = time(9, 30), time(16), range(5)
SYMBOL = SymInfo(
    prefix="BENCH",
    description="Synthetic",
    ticker="SYNTH",
    currency="USD",
    period="1",
    type="stock",
    mintick=0.01,
    pricescale=100,
    pointvalue=1,
    mincontract=1,
    timezone="America/New_York",
    opening_hours=[SymInfoInterval(day, OPEN, CLOSE) for day in WEEKDAYS],
    session_starts=[SymInfoSession(day, OPEN) for day in WEEKDAYS],
    session_ends=[SymInfoSession(day, CLOSE) for day in WEEKDAYS],
)


def main():
    candles = [OHLCV(*row) for row in zip(*read_columns().values(), strict=True)]

    def run(name, bars):
        script = SCRIPTS / f"{name.replace('-', '_')}.py"
        events.clear()
        # The prices are exact doubles, so PyneCore may skip the rounding that it does for its own files.
        ScriptRunner(script, bars, SYMBOL, lossless_prices=True, lossless_volume=True).run()
        return events

    serve(run, candles)


if __name__ == "__main__":
    main()
