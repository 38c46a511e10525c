"""@pyne"""

from pynecore.lib import close, script, ta, time
from recording import record


@script.indicator("EMA cross")
def main():
    rsi = ta.rsi(close, 14)
    if ta.crossover(ta.ema(close, 12), ta.ema(close, 26)) and rsi > 50:
        record(time, rsi)
