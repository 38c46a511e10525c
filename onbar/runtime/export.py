"""Events as a DataFrame, and as a file."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from onbar.core.errors import UsageError
from onbar.core.manifest import Manifest
from onbar.core.text import printable, spreadsheet_safe
from onbar.runtime.event import Event

if TYPE_CHECKING:
    import pandas as pd

FORMATS = (".csv", ".json", ".parquet")
# Every declared field is a column in every row, so a small result could make a table of any size.
_ORDINARY_COLUMNS, _MOST_CELLS = 100, 25_000_000
_TIMES = ("bar_time", "start", "known_at")


def events_frame(events: Sequence[Event], manifest: Manifest | None = None) -> "pd.DataFrame":
    """A payload field whose name an event already uses, such as `price`, becomes `payload.price`."""
    import pandas as pd

    own = [field.name for field in fields(events[0] if events else Event) if field.name != "payload"]
    if not any(event.trading_date for event in events):
        own.remove("trading_date")
    declared = [name for event in manifest.events.values() for name in event.payload] if manifest else []
    payload = dict.fromkeys([*declared, *(name for event in events for name in event.payload)])
    if len(payload) > _ORDINARY_COLUMNS and len(payload) * len(events) > _MOST_CELLS:
        raise UsageError(
            f"{len(events):,} events with {len(payload):,} payload fields are too many for a table; "
            "take them as JSON, or from result.events"
        )
    columns = {name: [getattr(event, name) for event in events] for name in own}
    for name in payload:
        columns[f"payload.{name}" if name in own else name] = [event.payload.get(name) for event in events]
    frame = pd.DataFrame(columns)
    for name in _TIMES:
        frame[name] = pd.to_datetime(frame[name].astype("int64"), unit="ms", utc=True)
    return frame.set_index("known_at")


def check_destination(path: str | os.PathLike[str], formats: Sequence[str] = FORMATS) -> Path:
    """So that a long run is not lost to a mistyped name."""
    file = Path(path)
    if file.suffix.lower() not in formats:
        raise UsageError(f"cannot write {file}: its name must end in {' or '.join(formats)}")
    if file.is_dir():
        raise UsageError(f"cannot write {file}: it is a folder")
    if not file.parent.is_dir():
        raise UsageError(f"cannot write {file}: there is no folder {file.parent}")
    return file


def write_whole(file: Path, write: Callable[[Path], object]) -> None:
    """An earlier file of that name stays as it is unless the new one is complete."""
    partial = file.with_name(f".{file.name}.{os.getpid()}.partial")
    try:
        write(partial)
        partial.replace(file.resolve())
    except OSError as error:
        raise UsageError(f"cannot write {file}: {error.strerror or error}") from None
    finally:
        partial.unlink(missing_ok=True)


def write_events(
    events: Sequence[Event], path: str | os.PathLike[str], manifest: Manifest | None = None
) -> None:
    file = check_destination(path)
    if file.suffix.lower() == ".json":
        text = json.dumps({"events": [event.to_dict() for event in events]})
        write_whole(file, lambda partial: partial.write_text(text, encoding="utf-8"))
        return
    frame = events_frame(events, manifest).reset_index()
    if file.suffix.lower() == ".csv":
        for name in frame.select_dtypes(include=["object", "string"]):
            frame[name] = frame[name].map(_harmless)
        write_whole(file, lambda partial: frame.to_csv(partial, index=False))
        return
    for name in frame.select_dtypes(include="object", exclude="string"):
        # Two events may give one field name two types, and a Parquet column has one.
        if len({type(value) for value in frame[name].dropna()}) > 1:
            frame[name] = frame[name].map(str, na_action="ignore")
    write_whole(file, lambda partial: frame.to_parquet(partial, index=False))


def _harmless(value: object) -> object:
    return printable(spreadsheet_safe(value)) if isinstance(value, str) else value
