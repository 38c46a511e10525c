"""The built-in indicators: ordinary definitions, in indicators/<id>/<version>.js. A version never changes."""

from functools import cached_property
from pathlib import Path

from onbar.core.definition import Definition

_FOLDER = Path(__file__).parent / "indicators"


class BuiltIns:
    reserved_ids = (
        *("atr", "bollinger-bands", "ema", "fair-value-gaps", "ichimoku", "macd", "rsi", "session-range"),
        *("sma", "swing-points", "vwap"),
    )
    """Nobody can publish these. The list never grows, as a tenant may already own any other id."""

    @cached_property
    def _versions(self) -> dict[str, dict[int, Definition]]:
        return {
            folder.name: {
                int(file.stem): Definition({"main.js": file.read_text(encoding="utf-8")}, folder.name)
                for file in folder.glob("*.js")
            }
            for folder in sorted(_FOLDER.iterdir())
            if folder.is_dir()
        }

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(self._versions)

    def resolve(self, id: str, version: int) -> Definition | None:
        return self._versions.get(id, {}).get(version)

    def latest_version(self, id: str) -> int | None:
        return max(self._versions.get(id, ()), default=None)


BUILT_INS = BuiltIns()
