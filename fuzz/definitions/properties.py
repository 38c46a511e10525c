"""What must hold for every definition. Any exception is a finding, since the host never raises."""

from collections import Counter
from contextlib import suppress
from itertools import pairwise
from random import Random
from typing import Any, Self

import onbar
from fuzz.definitions.engines import without_wording
from fuzz.definitions.explanations import check_explanations
from fuzz.definitions.generator import Case
from fuzz.definitions.running import run_once
from fuzz.definitions.windows import check_windows

_LIMITS = onbar.Limits(execution_seconds=1, memory_mb=64)

Plain = dict[str, Any]


class ExhaustedError(Exception):
    """A run reached a limit of time or memory, where no two runs need agree."""


class Checker:
    def __init__(self) -> None:
        self._optimized = onbar.Runtime(_LIMITS, workers=1)
        self._plain = onbar.Runtime(_LIMITS, workers=1, optimize=False)
        self._v8 = onbar.Runtime(_LIMITS, workers=1, engine="v8")
        # Parsing does not depend on the passes, and would be a tenth of the work.
        self._plain._linker._parsed = self._v8._linker._parsed = self._optimized._linker._parsed

    def check(self, case: Case) -> str:
        """The status of the case's run, or "exhausted". Raises AssertionError where a property fails."""
        try:
            full = _run(self._optimized, case, case.bars)
            assert full["status"] != "invalid", f"the definition is invalid: {full['issues']}"
            _same("with optimisations off", full, _run(self._plain, case, case.bars))
            pushes = self._pushes(case)
            _same("as a stream", _joined([full]), _joined(pushes))
            # The first push is a run that was given only those bars.
            count = _prefix_length(case)
            _same(f"on the first {count} bars", _before(full, count), _before(pushes[0], count))
        except ExhaustedError:
            return "exhausted"
        return str(full["status"])

    def check_parts(self, case: Case) -> None:
        """Batches on a prefix, and in a window."""
        count = _prefix_length(case)
        with suppress(ExhaustedError):
            # A whole run shows only the last state of an item. The stream's first push has the earlier one.
            expected, prefix = self._pushes(case)[0], _run(self._optimized, case, case.bars[:count])
            _same(f"as a batch of {count} bars", _before(expected, count), _before(prefix, count))
            _same(f"as a batch of {count} bars", _joined([expected]), _joined([prefix]))
        if not case.is_hostile:
            check_windows(self._optimized, case, count=1)

    def check_on_v8(self, case: Case) -> None:
        with suppress(ExhaustedError):
            expected, found = (_run(runtime, case, case.bars) for runtime in (self._optimized, self._v8))
            _same("on V8", without_wording(expected), without_wording(found))

    def check_explaining(self, case: Case) -> Counter[str]:
        """Counts the outcomes that were checked. Raises AssertionError where a property fails."""
        full = self._optimized.run(case.files, case.bars, resolver=case.resolver, others=case.others)
        try:
            plain = _unexplained(_content(full))
            for mode in ("bar", "funnel"):
                traced = _content(run_once(self._optimized, case, case.bars, traced=mode))
                _same(f"when traced for the {mode}", plain, _unexplained(traced))
        except ExhaustedError:
            return Counter()
        return check_explanations(self._optimized, case, full)

    def _pushes(self, case: Case) -> list[Plain]:
        bars, count = case.bars, _prefix_length(case)
        with self._optimized.stream(
            case.files, bars.timeframe, resolver=case.resolver, others=case.others
        ) as stream:
            edges = 0, count, count + 1, len(bars)
            return [_content(stream.push(bars[start:stop])) for start, stop in pairwise(edges)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._optimized.close()
        self._plain.close()
        self._v8.close()


def _prefix_length(case: Case) -> int:
    return Random(case.seed).randrange(1, len(case.bars) - 1)


def _run(runtime: onbar.Runtime, case: Case, bars: onbar.Bars) -> Plain:
    return _content(run_once(runtime, case, bars))


def _content(result: onbar.Result) -> Plain:
    kinds = {failure.kind for failure in result.failures}
    assert "crash" not in kinds, f"the engine crashed: {result.failures}"
    if kinds & {"timeout", "memory"}:
        raise ExhaustedError
    return {name: value for name, value in result.to_dict().items() if name != "usage"}


def _by_bar(output: Plain) -> list[Plain]:
    """What an output has on each bar. A color of None is left out, as a result with no color has no list."""
    parts = {name: part for name, part in output.items() if name != "kind"}
    return [
        {name: value for name, value in zip(parts, bar, strict=True) if value is not None}
        for bar in zip(*parts.values(), strict=True)
    ]


def _replayed(outputs: list[Plain]) -> Plain:
    """The items that a reader of consecutive results is left with."""
    keyed: Plain = {}
    unkeyed: list[Plain] = []
    for output in outputs:
        for key in output.get("removed", ()):
            keyed.pop(key, None)
        keyed |= {item["key"]: item for item in output["items"] if item.get("key")}
        unkeyed += [item for item in output["items"] if not item.get("key")]
    return {"keyed": keyed, "unkeyed": unkeyed[-1:] if outputs[0]["kind"] == "table" else unkeyed}


def _unexplained(result: Plain) -> Plain:
    """Without the warning that `Runtime.run` completes by a replay."""
    return result | {
        "warnings": [each for each in result["warnings"] if each["code"] != "emit_never_reached"]
    }


def _before(result: Plain, count: int) -> Plain:
    """What a result says of its first bars, and that no later bar may change."""
    series = {
        id: _by_bar(output)[:count] for id, output in result["outputs"].items() if "items" not in output
    }
    rows = {name: [row for row in result[name] if row["bar_index"] < count] for name in ("events", "logs")}
    return {**series, **rows}


def _joined(parts: list[Plain]) -> Plain:
    """Consecutive results as one, in a form that does not show where they were cut."""
    ran = [part for part in parts if part["bars"]] or parts
    joined: Plain = {
        "bars": sum(part["bars"] for part in parts),
        "events": [event for part in parts for event in part["events"]],
        "accum": ran[-1]["accum"],
        "failed at": {(each["path"], each["line"]) for part in parts for each in part["failures"]},
    }
    for id in parts[0]["suppressed_by_event"]:
        joined[f"suppressed {id}"] = sum(part["suppressed_by_event"][id] for part in parts)
    for id, output in parts[0]["outputs"].items():
        outputs = [part["outputs"][id] for part in parts]
        joined[id] = (
            _replayed(outputs) if "items" in output else [bar for each in outputs for bar in _by_bar(each)]
        )
    return joined


def _same(how: str, expected: Plain, found: Plain) -> None:
    for name, value in expected.items():
        assert found[name] == value, f"{how}, {name} differs:\n{str(value)[:600]}\n{str(found[name])[:600]}"
