"""One market's closed bars."""

from typing import TYPE_CHECKING, Unpack

from onbar.market.columns import EARLIEST, FIELDS, LATEST, PRICES, BarColumns, Values
from onbar.market.reading.options import Keywords, Options
from onbar.market.timeframe import Timeframe
from onbar.market.trading_dates import date_of, dates_of_openings

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["EARLIEST", "FIELDS", "LATEST", "PRICES", "Bars", "Values"]


class Bars(BarColumns):
    """Bars in time order. `time` is each bar's opening and `close_time` its close, in epoch ms.

    For bars of a day or longer, `trading_date` is the midnight UTC of each bar's (first) date. Where it is
    not given, it is told from `time`. Shorter bars have None. `close_time` is one timeframe after `time`,
    unless it is given.

    `extra` holds further columns by name, such as open interest, with NaN for a gap. `tick_size` is the
    smallest step of the price, or None where it is not known.

    The columns are read-only, and copied from any array that could change. A slice shares them.
    """

    @classmethod
    def from_frame(cls, frame: "pd.DataFrame", **options: Unpack[Keywords]) -> "Bars":
        """Reads a DataFrame by the rules, and with the options, of `read_bars`."""
        from onbar.market.reading.assemble import assemble_frame

        return Bars._of(assemble_frame(frame, Options(**options)))

    @classmethod
    def _of(cls, columns: BarColumns) -> "Bars":
        """Takes over columns that are already checked."""
        bars = object.__new__(cls)
        bars.__setstate__(vars(columns))
        return bars

    def to_frame(self, *, extra: bool = False) -> "pd.DataFrame":
        """Indexed by opening time in UTC, with a `trading_date` column where that time does not show it.

        `extra` adds the extra columns.
        """
        import pandas as pd

        index = pd.DatetimeIndex(self.time.astype("datetime64[ms]"), tz="UTC", name="time")
        columns = {name: getattr(self, name) for name in FIELDS}
        if (dates := self.trading_date) is not None:
            shown = (date_of(self.time), dates_of_openings(self.time, Timeframe.parse(self.timeframe)))
            if (dates != shown).any():
                columns["trading_date"] = dates.astype("datetime64[ms]")
        if extra:
            columns |= {name: values for name, values in self.extra.items() if name not in columns}
        return pd.DataFrame(columns, index=index, copy=True)
