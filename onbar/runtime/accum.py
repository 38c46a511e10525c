"""Brings `ctx.accum` out of an engine. A push copies only a small one; a large one waits until it is read."""

import json
import threading
import weakref
from functools import partial
from typing import Any

from onbar.core.diagnostics import Notice
from onbar.core.errors import OnbarError
from onbar.core.memory import parsed_bytes, text_bytes
from onbar.runtime.audit import read_data
from onbar.runtime.engine import Engine, FailedError
from onbar.runtime.replies import violation
from onbar.runtime.result import Result

_MOST_VALUES = 1_000_000
_REPLY_BYTES = 32 << 20
_REPAIR = "keep large state in module variables"
_WHY_CUT = {
    "size": "ctx.accum is too large or too deep to show whole in the result",
    "time": f"ctx.accum is not shown whole, as Limits.execution_seconds had no time left for it; {_REPAIR}",
    "late": (
        "ctx.accum is not shown whole: a large one is copied only when it is read, and the stream had moved "
        f"on; read it before the next push, or {_REPAIR}"
    ),
}


class AccumReader:
    """Reads one engine's accum. Results may be read on any thread, so the engine is used under `lock`."""

    def __init__(self, engine: Engine) -> None:
        self.lock = threading.RLock()
        self.failure: FailedError | None = None
        """What ended the engine while a result was being read."""
        self._engine = engine
        self._unread: weakref.WeakSet[Result] = weakref.WeakSet()
        """Results whose large accum the engine still has."""
        self._is_read_late = False
        """Whether the host has shown that it reads results after the next push."""

    def add_to(self, result: Result, *, is_last: bool) -> None:
        result.accum, cut = self._copy(is_brief=not is_last)
        if cut and is_last:
            self._warn(result, cut)
        elif cut:
            self._unread.add(result)
            # A result must not keep its stream's engine alive.
            result._defer("accum", partial(_read, weakref.ref(self), self._notice("late"), result.accum))

    def move_on(self) -> None:
        """Call this before the engine is sent more bars, which change its accum."""
        with self.lock:
            if self._is_read_late:
                self.copy_unread()
            self._unread.clear()

    def copy_unread(self) -> None:
        """For results that may be read when the engine has moved on, or ended."""
        with self.lock:
            for result in list(self._unread):
                _ = result.accum

    def read(self, result: Result) -> dict[str, Any] | None:
        """The accum of `result`, or None if the engine has moved past it."""
        with self.lock:
            if result not in self._unread:
                self._is_read_late |= "accum" not in vars(result)
                return vars(result).get("accum")
            self._unread.remove(result)
            try:
                result.accum, cut = self._copy(is_brief=False)
            except FailedError as error:
                self.failure = error
                return None
            except OnbarError:
                # The runtime was closed, or the stream cancelled.
                return None
            if cut:
                self._warn(result, cut)
            return result.accum

    def _copy(self, *, is_brief: bool) -> tuple[dict[str, Any], str]:
        """A copy of the accum, and the reason why it was cut, if it was."""
        engine, values = self._engine, _MOST_VALUES
        with engine.doing("showing ctx.accum"):
            for _attempt in range(2):
                engine.send("accum", json.dumps(None if is_brief else values), spare=True)
                cut, _, text = engine.receive(extra_bytes=_REPLY_BYTES).partition("\n")
                if cut not in ("", "size", "time"):
                    raise violation("its accum is malformed")
                # The text stays while it is parsed, and checking the numbers writes it out twice more.
                needed, room = parsed_bytes(text) + text_bytes(text) + 3 * len(text), engine.budget.room()
                if needed <= room:
                    if not isinstance(accum := read_data(text), dict):
                        raise violation("its accum is not an object")
                    return accum, cut
                values = int(0.8 * min(values, sum(map(text.count, ",[{"))) * room / needed)
                del text
        return {}, "size"

    def _notice(self, why: str) -> Notice:
        home = self._engine.home
        return Notice("accum_cut", f"{home.path}:{home.line}: {_WHY_CUT[why]}")

    def _warn(self, result: Result, why: str) -> None:
        result.warnings.append(self._notice(why))


def _read(
    reader: "weakref.ref[AccumReader]", late: Notice, brief: dict[str, Any], result: Result
) -> dict[str, Any]:
    alive = reader()
    whole = alive.read(result) if alive else None
    if whole is None:
        result.warnings.append(late)
    return brief if whole is None else whole
