"""Warnings for exports whose layout shows a platform with habits that the file does not state."""

import re
from collections.abc import Iterator

from onbar.core.diagnostics import Notice
from onbar.market.reading.options import Options
from onbar.market.reading.table import Table, sample

_NINJATRADER_TIME = re.compile(r"\d{8} \d{6}")


def platform_warnings(table: Table, options: Options) -> Iterator[Notice]:
    """For intraday bars. They change nothing, since other programs write these layouts too."""
    if options.stamp is None and {"Date", "Time", "Up", "Down"} <= set(table.names or ()):
        yield Notice(
            "stamp_doubtful",
            "this looks like an export of TradeStation, which stamps each bar with its close; "
            "if so pass --stamp close, and otherwise --stamp open",
        )
    is_ninjatrader = (
        table.names is None
        and table.separator == ";"
        and all(map(_NINJATRADER_TIME.fullmatch, sample(table.columns[0], 3) or [""]))
    )
    if is_ninjatrader and options.stamp != "open" and (options.tz != "UTC" or options.stamp is None):
        code = "stamp_doubtful" if options.stamp is None else "timezone_doubtful"
        yield Notice(
            "timezone_assumed" if options.tz is None else code,
            "this looks like an export of NinjaTrader, which is in UTC whatever zone its charts show, and "
            "stamps each bar with its close; if so pass --tz UTC --stamp close, and otherwise --stamp open",
        )
