"""One date, clock time or zone, as text. A column has few different ones, so each is read just once."""

import re
from datetime import date
from zoneinfo import ZoneInfo

from onbar.market.reading.names import words_of
from onbar.market.timeframe import DAY, HOUR, MINUTE, SECOND
from onbar.market.zones import zone, zone_names

ORDERS = ("dmy", "mdy", "ymd")

_MONTH_NAMES = (
    "january februari march april may june july august september october november december",
    "januar february marz april mai juni juli augustus september oktober november dezember",
    "janvier fevrier mars avril mei juin juillet aout septembre octobre novembre decembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "gennaio febbraio mrz aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
)
_MONTHS = {name: month for names in _MONTH_NAMES for month, name in enumerate(names.split(), 1)}
_FILLER = re.compile(
    r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*|mo|di|mi|do|fr|sa|so|st|nd|rd|th|of|de|at|[年月日]"
)
_CLOCK = re.compile(r"(\d\d?)(?:[:.h](\d\d)(?:[:.](\d\d)(?:[.,:](\d+))?)?)?[-\s]*(?:([ap])\.? ?m\.?)?")
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([-+])(\d\d?)(?::?([0-5]\d))?(?::00)?(?: ?[(\[].*| [A-Z]{3,5})?")
# CST, IST and BST each stand for several zones, so those need --tz.
_HOURS_AHEAD = {"Z": 0, "UTC": 0, "GMT": 0, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8}
_HOURS_AHEAD |= {"PDT": -7, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9}
# Some vendors write the winter's abbreviation all year.
WINTER_NAMES = {"EST": "America/New_York", "MST": "America/Denver", "PST": "America/Los_Angeles"}
WINTER_NAMES |= {"CET": "Europe/Berlin", "EET": "Europe/Athens"}
_REGIONS = {"ET": "America/New_York", "CT": "America/Chicago", "PT": "America/Los_Angeles"}


def read_date(text: str) -> tuple[int | None, ...]:
    """Its midnight in ms under each of ORDERS, or None where that gives no date."""
    words = [part for word in words_of(text) for part in re.findall(r"[0-9]+|[^0-9]+", word)]
    numbers = [word for word in words if word.isascii() and word.isdigit()]
    names = [word for word in words if word not in numbers and not _FILLER.fullmatch(word)]
    if len(numbers) == 1 and len(numbers[0]) == 8:
        numbers = [numbers[0][:4], numbers[0][4:6], numbers[0][6:]]
    if names:
        months = {
            month for name, month in _MONTHS.items() if len(names[0]) >= 3 and name.startswith(names[0])
        }
        if len(names) > 1 or len(months) != 1 or not numbers:
            return (None,) * 3
        year, *day = numbers if len(numbers[0]) == 4 else numbers[::-1]
        # "Mar 24" could be a day or a year.
        known = len(day) == 1 or (not day and len(year) == 4)
        return (_midnight(year, str(months.pop()), day[0] if day else "1") if known else None,) * 3
    if len(numbers) == 2 and max(map(len, numbers)) == 4:
        month_number, year = sorted(numbers, key=len)
        return (_midnight(year, month_number, "1"),) * 3
    if len(numbers) != 3:
        return (None,) * 3
    first, second, third = numbers
    if len(first) == 4:
        return (_midnight(first, second, third),) * 3
    return _midnight(third, second, first), _midnight(third, first, second), _midnight(first, second, third)


def read_clock(text: str) -> int | None:
    """Milliseconds since midnight."""
    if not text:
        return 0
    found = _CLOCK.fullmatch(text.lower())
    if not found:
        return None
    hour, minute, second = (int(part or 0) for part in found.group(1, 2, 3))
    if found[5] and hour <= 12:
        hour = hour % 12 + (12 if found[5] == "p" else 0)
    elif found[5] == "a":
        return None
    since = hour * HOUR + minute * MINUTE + second * SECOND + round(float(f"0.{found[4] or 0}") * SECOND)
    return since if minute < 60 and second < 60 and since <= DAY else None


def read_zone(text: str) -> int | ZoneInfo | None:
    """A fixed offset in ms, or a zone whose clocks change."""
    if text.upper() in _HOURS_AHEAD:
        return _HOURS_AHEAD[text.upper()] * HOUR
    if found := _OFFSET.fullmatch(text.removeprefix("Z")):
        offset = int(found[2]) * HOUR + int(found[3] or 0) * MINUTE
        return None if offset > 14 * HOUR else -offset if found[1] == "-" else offset
    name = _REGIONS.get(text, text)
    return zone(name) if name in zone_names() else None


def zone_in_name(name: str) -> int | ZoneInfo | None:
    """As in "Gmt time", "Time (UTC+2)" and "Date (America/New_York)"."""
    if found := re.search(r"(?:UTC|GMT) ?[-+][\d:]+", name.upper()):
        return read_zone(found[0])
    for word in re.findall(r"[A-Za-z]+/[\w/]+|\b[ECP]T\b", name):
        if (named := read_zone(word)) is not None:
            return named
    return 0 if {"utc", "gmt"}.intersection(words_of(name)) else None


def _midnight(year: str, month: str, day: str) -> int | None:
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return None
    century = 0 if len(year) == 4 else 1900 if int(year) >= 50 else 2000
    try:
        return (date(century + int(year), int(month), int(day)) - date(1970, 1, 1)).days * DAY
    except ValueError:
        return None
