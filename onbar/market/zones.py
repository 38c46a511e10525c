"""Time zones from the tzdata package, never the host's own files, so that every host agrees."""

import re
from datetime import datetime, timedelta
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from zoneinfo import ZoneInfo

from onbar.core.diagnostics import did_you_mean
from onbar.core.errors import UsageError

_SHIFT = re.compile(
    r"(?!Etc/)(?P<name>.+?) ?(?P<sign>[-+])(?P<hours>1?\d|0\d|2[0-3])(?::(?P<minutes>[0-5]\d))?"
)


class _ShiftedZone(ZoneInfo):
    """A clock that is a fixed time ahead of a zone's, and changes when that one does.

    `key` stays the zone's IANA name, which is all that a browser can show.
    """

    shift: timedelta
    label: str

    def utcoffset(self, moment: datetime | None, /) -> timedelta | None:
        offset = super().utcoffset(self._unshifted(moment))
        return None if offset is None else offset + self.shift

    def dst(self, moment: datetime | None, /) -> timedelta | None:
        return super().dst(self._unshifted(moment))

    def tzname(self, moment: datetime | None, /) -> str:
        return f"{super().tzname(self._unshifted(moment))}{self.label.removeprefix(self.key)}"

    def fromutc(self, moment: datetime, /) -> datetime:
        local = super().fromutc(moment)
        return (local + self.shift).replace(fold=local.fold)

    def __str__(self) -> str:
        return self.label

    def _unshifted(self, moment: datetime | None) -> datetime | None:
        return moment and (moment - self.shift).replace(fold=moment.fold)


@cache
def zone_names() -> frozenset[str]:
    return frozenset(files("tzdata").joinpath("zones").read_text(encoding="utf-8").split())


def zone(name: str) -> ZoneInfo:
    if not isinstance(name, str) or name not in zone_names():
        shown = str(name)[:80]
        repair = _suggest(shown) or 'use an IANA name such as "America/New_York" or "UTC"'
        raise UsageError(f'unknown time zone "{shown}"; {repair}')
    return _load(name)


def shifted_zone(name: str) -> ZoneInfo:
    """An IANA zone, or one with a shift. "America/New_York+7" is the clock of many MetaTrader servers."""
    found = _SHIFT.fullmatch(name) if isinstance(name, str) and name not in zone_names() else None
    if found is None:
        return zone(name)
    base = zone(found["name"])
    shift = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
    shift *= -1 if found["sign"] == "-" else 1
    # Python allows offsets of under a day, and the margin covers the zone's past.
    if abs(shift + (base.utcoffset(datetime(2024, 1, 1)) or timedelta())) > timedelta(hours=18):
        raise UsageError(f'"{name}" is more than 18 hours from UTC; is the sign of its shift right?')
    with _file(base.key).open("rb") as data:
        shifted = _ShiftedZone.from_file(data, key=base.key)
    shifted.shift, shifted.label = shift, name
    return shifted


def _suggest(name: str) -> str | None:
    city = "/" + name.lower().replace(" ", "_")
    known = sorted(zone_names())
    with_city = [candidate for candidate in known if candidate.lower().endswith(city)]
    return did_you_mean(with_city[0] if with_city else name, known)


@cache
def _load(name: str) -> ZoneInfo:
    with _file(name).open("rb") as data:
        return ZoneInfo.from_file(data, key=name)


def _file(name: str) -> Traversable:
    return files("tzdata.zoneinfo").joinpath(*name.split("/"))
