"""Writes a test's expectations from a run."""

import json
from typing import Any

from onbar.market.bars import EARLIEST, LATEST
from onbar.runtime import Result
from onbar.testing.case import Case
from onbar.testing.comparing import ITEM_TIMES, output_rows, written_time


def updated_text(text: str, case: Case, result: Result) -> str:
    """The file with what the run gave. All else in it keeps its value."""
    assert result.manifest is not None
    content = json.loads(text.removeprefix("\ufeff"))

    def dated(fields: dict[str, Any], times: frozenset[str]) -> dict[str, Any]:
        return {
            name: written_time(case, result.market, int(value))
            if name in times and value is not None and _is_writable(value)
            else value
            for name, value in fields.items()
        }

    content["expect"] = []
    for event in result.events:
        declared = result.manifest.events[event.event].payload
        times = frozenset(name for name, field in declared.items() if field.type == "time")
        entry = dated({"event": event.event, "time": event.bar_time}, frozenset({"time"}))
        content["expect"].append(entry | ({"payload": dated(event.payload, times)} if event.payload else {}))
    for id, rows in case.outputs.items():
        kept = {name for row in rows if isinstance(row, dict) for name in row}
        content["outputs"][id] = [
            dated({name: value for name, value in row.items() if name in kept or not kept}, ITEM_TIMES)
            if isinstance(row, dict)
            else row
            for row in output_rows(result, id, rows)
        ]
    return f"{_laid_out(content)}\n"


def _is_writable(time: float) -> bool:
    return EARLIEST <= time < LATEST and time == int(time)


def _laid_out(value: Any, indent: str = "") -> str:
    """A bar or an event to a line, so that a change reads well in a diff."""
    inner = f"{indent}  "
    if isinstance(value, list) and value and isinstance(value[0], list | dict):
        lines = [f"{inner}{_one_line(row)}" for row in value]
        return "[\n" + ",\n".join(lines) + f"\n{indent}]"
    if isinstance(value, dict) and (not indent or any(isinstance(each, list) for each in value.values())):
        lines = [f"{inner}{_one_line(name)}: {_laid_out(each, inner)}" for name, each in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    return _one_line(value)


def _one_line(value: Any) -> str:
    # A script's text may hold half of a surrogate pair, which only an escape can spell.
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
