"""Reads a session as `--session` and `session=` give it."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from onbar.core.errors import UsageError
from onbar.market.exchanges import exchange
from onbar.market.sessions import EVERY_DAY, Hours
from onbar.market.zones import zone, zone_names

_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_CLOCK = r"(?:[01]?[0-9]|2[0-3]):[0-5][0-9]"
_SPAN = rf"{_CLOCK}-(?:{_CLOCK}|24:00)"
_DAYS = "(?:{0})(?:-(?:{0}))?".format("|".join(_WEEKDAYS))
_FIELDS = ("open", "close", "tz", "days", "calendar", "breaks", "opensOn")
_OPENS_ON = "previousTradingDay"
_FORMS = (
    'give an exchange code such as "XNYS", or hours with a zone and days, '
    'such as "17:00-17:00 America/New_York Mon-Fri" or "09:30-11:30,13:00-15:00 XSHG"'
)


@lru_cache(maxsize=64)
def parse_session(text: str, default_tz: str | None = None) -> Hours:
    """The words may come in any order. A calendar supplies the hours and the zone where they are left out."""
    words: dict[str, str] = {}
    for word in re.sub(r"\s*,\s*", ",", text).split():
        if words.setdefault(kind := _kind_of(word), word) != word:
            raise UsageError(f'--session names its {kind} twice, "{words[kind]}" and "{word[:80]}"; {_FORMS}')
    edges = [_minutes(clock) for clock in re.findall("[0-9:]+", words.get("hours", ""))]
    tz = words.get("zone")
    if "calendar" in words:
        regular, own_tz = exchange(words["calendar"]).regular_hours()
        if not edges and tz not in (None, own_tz):
            raise UsageError(
                f"the hours of {words['calendar']} are in {own_tz}; leave out {tz}, or give hours"
            )
        edges = edges or [clock.hour * 60 + clock.minute for clock in regular]
        tz = tz or own_tz
    # A broker's shifted clock is no zone for a session.
    tz = tz or (default_tz if default_tz in zone_names() else None)
    if not edges or tz is None:
        raise UsageError(f"--session names no {'zone' if edges else 'hours'}; {_FORMS}")
    zone(tz)
    return Hours(
        open=edges[0],
        close=edges[-1] or 1440,
        tz=tz,
        days=_weekdays(words["days"]) if "days" in words else EVERY_DAY,
        calendar=words.get("calendar"),
        breaks=tuple(zip(edges[1:-1:2], edges[2:-1:2], strict=True)),
        opens_on_trading_day="opensOn" in words,
    )


def session_text(session: object) -> str:
    """The text of a session that may be given as a definition writes it, with `open`, `close` and so on."""
    if isinstance(session, str):
        return session
    if isinstance(session, Mapping) and set(session) <= set(_FIELDS):
        try:
            return _text_of_fields(session)
        except (KeyError, TypeError, ValueError):
            pass
    raise UsageError(
        f"session is text, or a dict as a definition writes it ({', '.join(_FIELDS)}), not {session!r:.200}"
    )


def _text_of_fields(fields: Mapping[str, Any]) -> str:
    def since_open(pause: Mapping[str, str]) -> int:
        return (_minutes(str(pause["from"])) - _minutes(str(fields["open"]))) % 1440

    breaks = "".join(
        f"{each['from']},{each['to']}-" for each in sorted(fields.get("breaks", ()), key=since_open)
    )
    days = ",".join(_WEEKDAYS[EVERY_DAY.index(day)] for day in fields.get("days", ()))
    others = (fields[name] for name in ("tz", "calendar", "opensOn") if name in fields)
    return " ".join(filter(None, [f"{fields['open']}-{breaks}{fields['close']}", days, *others]))


def _kind_of(word: str) -> str:
    if word == _OPENS_ON:
        return "opensOn"
    if re.fullmatch(f"{_SPAN}(,{_SPAN})*", word):
        return "hours"
    if re.fullmatch(f"{_DAYS}(,{_DAYS})*", word.lower()):
        return "days"
    if word in zone_names() or re.match("[A-Za-z]+/", word):
        return "zone"
    if re.search("[-:,]", word):
        raise UsageError(f'"{word[:80]}" in --session is neither hours nor weekdays; {_FORMS}')
    return "calendar"


def _minutes(clock: str) -> int:
    hour, minute = clock.split(":")
    return int(hour) * 60 + int(minute)


def _weekdays(text: str) -> tuple[int, ...]:
    """A range may pass the end of the week, as Sun-Thu does."""
    days: set[int] = set()
    for part in text.lower().split(","):
        first, last = _WEEKDAYS.index(part[:3]), _WEEKDAYS.index(part[-3:])
        days.update((first + step) % 7 + 1 for step in range((last - first) % 7 + 1))
    return tuple(sorted(days))
