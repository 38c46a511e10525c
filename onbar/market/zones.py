"""Time zones from the tzdata package, never the host's own files, so that every host agrees."""

from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from onbar.core.diagnostics import did_you_mean
from onbar.core.errors import UsageError


@cache
def zone_names() -> frozenset[str]:
    return frozenset(files("tzdata").joinpath("zones").read_text(encoding="utf-8").split())


def zone(name: str) -> ZoneInfo:
    if not isinstance(name, str) or name not in zone_names():
        shown = str(name)[:80]
        repair = _suggest(shown) or 'use an IANA name such as "America/New_York" or "UTC"'
        raise UsageError(f'unknown time zone "{shown}"; {repair}')
    return _load(name)


def _suggest(name: str) -> str | None:
    city = "/" + name.lower().replace(" ", "_")
    known = sorted(zone_names())
    with_city = [candidate for candidate in known if candidate.lower().endswith(city)]
    return did_you_mean(with_city[0] if with_city else name, known)


@cache
def _load(name: str) -> ZoneInfo:
    with files("tzdata.zoneinfo").joinpath(*name.split("/")).open("rb") as data:
        return ZoneInfo.from_file(data, key=name)
