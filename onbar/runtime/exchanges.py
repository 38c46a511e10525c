"""Exchange holidays and early closes, from exchange_calendars."""

import threading
from dataclasses import dataclass
from datetime import date
from functools import cache

from onbar.core.diagnostics import did_you_mean
from onbar.core.errors import UsageError

# The library applies no regular holiday before 1970. Its own default bounds move with today's date.
_FIRST, _LAST = date(1970, 1, 1), date(2099, 12, 31)
_BLOCK_YEARS = 20
_building = threading.Lock()


@dataclass(frozen=True)
class _Block:
    trading_days: frozenset[date]
    early_closes: dict[date, int]


@dataclass(frozen=True)
class Exchange:
    code: str
    first: date
    last: date

    def trades_on(self, day: date) -> bool:
        """True outside its years, where a run that gets there fails anyway."""
        return not self.first <= day <= self.last or day in self._block(day).trading_days

    def early_close(self, day: date) -> int | None:
        return self._block(day).early_closes.get(day) if self.first <= day <= self.last else None

    def _block(self, day: date) -> _Block:
        # One thread builds a block, and those that need it too find it ready.
        key = self, (day.year - _FIRST.year) // _BLOCK_YEARS
        if key not in _blocks:
            with _building:
                _blocks[key] = _blocks.get(key) or _build(*key)
        return _blocks[key]


_blocks: dict[tuple[Exchange, int], _Block] = {}


def _build(exchange: Exchange, number: int) -> _Block:
    import exchange_calendars

    year = _FIRST.year + number * _BLOCK_YEARS
    start = max(exchange.first, date(year, 1, 1))
    end = min(exchange.last, date(year + _BLOCK_YEARS - 1, 12, 31))
    calendar = exchange_calendars.get_calendar(exchange.code, start=str(start), end=str(end))
    closes = calendar.closes[calendar.early_closes]
    early = {day.date(): round(close.timestamp() * 1000) for day, close in closes.items()}
    return _Block(frozenset(calendar.sessions.date), early)


@cache
def exchange(name: str) -> Exchange:
    import exchange_calendars
    from exchange_calendars.calendar_utils import global_calendar_dispatcher

    names = exchange_calendars.get_calendar_names()
    if name not in names:
        repair = did_you_mean(name, names) or "name an exchange"
        raise UsageError(
            f'unknown calendar "{name}"; {repair} Codes are those of exchange_calendars, such as "XNYS"'
        )
    code = exchange_calendars.resolve_alias(name)
    kind = global_calendar_dispatcher._calendar_factories.get(code)
    earliest, latest = (kind.bound_min(), kind.bound_max()) if kind else (None, None)
    return Exchange(
        code,
        max(_FIRST, earliest.date()) if earliest else _FIRST,
        min(_LAST, latest.date()) if latest else _LAST,
    )
