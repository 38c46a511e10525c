"""One linked definition in one worker: the calls made to it, and where its failures are."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onbar.core.constants import MOST_QUESTIONS
from onbar.core.diagnostics import FailureKind, Position
from onbar.core.limits import Limits
from onbar.core.memory import (
    MOST_PARSED_PER_CHARACTER,
    Charge,
    MemoryBudget,
    OverBudgetError,
    parsed_bytes,
    text_bytes,
)
from onbar.core.pine_names import thrown_repair
from onbar.linker import Linked
from onbar.market import Bars
from onbar.market.bars import FIELDS
from onbar.runtime import calendars
from onbar.runtime.memory_estimate import OWN_VALUES
from onbar.runtime.replies import M, Page, Place, parse, violation
from onbar.runtime.result import Failure
from onbar.sandbox import Worker, WorkerError

SPARE_MB = 128
"""Beyond Limits.memory_mb, for copying `accum` out: what it holds never fails a run."""
# The engine stops an ordinary loop itself, with its line. The kill is for one that it cannot stop.
_GRACE_SECONDS = 0.5
_TRY_V8 = '. If it is only slow, try the engine "v8" (--engine v8)'
_FIELDS_OF = attrgetter(*FIELDS)
_REPLY = "an engine's reply"


class FailedError(Exception):
    """Ends a run. It never leaves the runtime: its failure goes into the result."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure


@dataclass
class Allowance:
    """What the engines of one run share."""

    limits: Limits
    deadline: float | None
    checks_readiness: bool = False
    """Whether the engines watch for values that are read before they are ready, which slows them."""
    workers: list[Worker] = field(default_factory=list)
    budget: MemoryBudget = field(init=False)

    def __post_init__(self) -> None:
        self.budget = MemoryBudget(self.limits)

    def memory_for(self, worker: Worker) -> int:
        return (self.limits.memory_mb << 20) - sum(
            each.memory_bytes for each in self.workers if each is not worker
        )

    def is_overdue(self) -> bool:
        return self.deadline is not None and time.monotonic() >= self.deadline


def bar_columns(bars: Bars, prefix: str = "") -> dict[str, NDArray[Any]]:
    """By their names on the wire."""
    columns: dict[str, NDArray[Any]] = {"time": bars.time, "closeTime": bars.close_time}
    columns.update(zip(FIELDS, _FIELDS_OF(bars), strict=True))
    if bars.trading_date is not None:
        columns["tradingDate"] = bars.trading_date
    return {prefix + name: values for name, values in columns.items()} if prefix else columns


def encode_columns(bars: Bars, more: Mapping[str, NDArray[Any]] | None = None) -> tuple[bytes, bytes]:
    """A request's last line, which gives each column's name and length, and its data: their doubles in turn.

    Times go as floats, the engine's only 64-bit number.
    """
    columns = {**bar_columns(bars), **(more or {})}
    data = np.concatenate([*columns.values()], dtype="<f8").tobytes()
    return _lengths_line(tuple(columns), tuple(map(len, columns.values()))), data


@lru_cache(maxsize=16)
def _lengths_line(names: tuple[str, ...], lengths: tuple[int, ...]) -> bytes:
    return json.dumps(dict(zip(names, lengths, strict=True))).encode()


class Engine:
    def __init__(self, worker: Worker, linked: Linked, allowance: Allowance) -> None:
        assert linked.program is not None
        assert linked.entry is not None
        self.linked = linked
        self.program = linked.program
        self.limits = limits = allowance.limits
        self.home = Position(linked.entry, 1, 1)
        """Stands in where the engine cannot tell a place."""
        self.checks_readiness = allowance.checks_readiness
        self.span_sent: tuple[int, int] | None = None
        self.explain_memory: Callable[[int, int], str] = lambda limit, others: (
            f"the run's other engines hold {others >> 20} MB of it" if others > limit // 3 else OWN_VALUES
        )
        """Names what grew, given the limit and what the run's other engines hold, in bytes."""
        self.on_trace: Callable[[str], None] | None = None
        """Takes the messages of a replay that is watched."""
        self._worker = worker
        self._allowance = allowance
        self.budget = allowance.budget
        # The process keeps a request until it is given the next.
        self._request = Charge(self.budget, "requests to engines")
        longest_row = max(
            limits.record_kb << 10, limits.payload_bytes, limits.log_chars, limits.subtitle_chars
        )
        self._page_chars = (4 << 20) + 6 * (longest_row + limits.label_chars + limits.key_chars)
        allowance.workers.append(worker)

    def send(
        self,
        operation: str,
        argument: str | list[bytes],
        *,
        evaluate: bool = False,
        spare: bool = False,
        data: bytes = b"",
    ) -> None:
        """`spare` is for work of the runtime's own, which should not fail by the definition's memory."""
        seconds = self.limits.execution_seconds + _GRACE_SECONDS
        memory = self._allowance.memory_for(self._worker) + spare * (SPARE_MB << 20)
        size = sum(map(len, argument)) if isinstance(argument, list) else 2 * text_bytes(argument)
        size += len(data)
        self._request.add(size)
        self._worker.send(
            operation, argument, seconds=seconds, evaluate=evaluate, memory_bytes=memory, data=data
        )
        self._request.set(size)

    def receive(
        self, on_page: Callable[[Page], None] | None = None, extra_bytes: int = 0, data_bytes: int = 0
    ) -> str:
        """A reply may hold one page, `extra_bytes` and raw `data_bytes`. Earlier pages go to `on_page`."""
        return self._worker.receive(
            max_bytes=self._page_chars + extra_bytes,
            answer=_Conversation(self, on_page, self._page_chars).answer,
            deadline=self._allowance.deadline,
            admit=partial(self.budget.require, _REPLY),
            max_data_bytes=data_bytes,
        )

    def take_data(self) -> bytes:
        return self._worker.take_data()

    def parse(self, shape: type[M], text: str) -> M:
        # The parser builds a tree of its own first. Most replies fit whatever they hold, and are not counted.
        if 3 * MOST_PARSED_PER_CHARACTER * len(text) > self.budget.room():
            self.budget.require(_REPLY, text_bytes(text) + 2 * parsed_bytes(text))
        return parse(shape, text)

    def close(self) -> None:
        self._allowance.workers.remove(self._worker)
        self._request.release()

    def tell(self, operation: str, settings: dict[str, Any]) -> None:
        self.send(operation, json.dumps(settings))
        if self.receive() != "null":
            raise violation(f"it had something to say to {operation}")

    def position(self, place: Place, message: str = "") -> Position:
        if place is None:
            return self.home
        at = self.program.locate(*place)
        # Line 0 stands for one of the linker's own sites, which no engine moves.
        if at and place[0] and (module := self.linked.modules.get(at.path)):
            return self.linked.target.align(message, module, at)
        return at or self.home

    def pine_repair(self, message: str, at: Position) -> str | None:
        """What to write, where an error came of using one of Pine Script's names."""
        module = self.linked.modules.get(at.path)
        if module is None:
            return None
        return thrown_repair(message, module.text, module.source.line_starts[at.line - 1] + at.column - 1)

    def failure(self, kind: FailureKind, message: str, place: Place | Position = None) -> Failure:
        at = place if isinstance(place, Position) else self.position(place, message)
        if module := self.linked.modules.get(at.path):
            message = self.linked.target.reword(message, module, at)
        if repair := self.pine_repair(message, at):
            message = f"{message.partition(';')[0]}; {repair}"
        if kind == "timeout" and self.linked.target.engine == "quickjs":
            message += _TRY_V8
        return Failure(kind, message, at.path, at.line, at.column)

    @contextmanager
    def doing(self, what: object) -> Iterator[None]:
        """Turns the worker's death, or a breach of the protocol, into a failure that names the limit."""
        try:
            yield
        except WorkerError as error:
            self._worker.close()
            raise FailedError(self.failure(*self._explain(error, what))) from None
        except OverBudgetError as error:
            self._worker.close()
            message = f"in {what}, {error}; declare, emit and draw less, or use fewer dependencies"
            raise FailedError(self.failure("memory", message)) from None

    def _explain(self, error: WorkerError, what: object) -> tuple[FailureKind, str]:
        limits = self.limits
        if error.kind == "memory":
            limit = limits.memory_mb << 20
            cause = self.explain_memory(limit, limit - self._allowance.memory_for(self._worker))
            return "memory", (
                f"{what} needed more than {limits.memory_mb} MB (Limits.memory_mb), dependencies included; "
                + cause
            )
        if error.kind == "timeout" and self._allowance.is_overdue():
            return (
                "timeout",
                f"the run took more than {limits.run_seconds:g} s (Limits.run_seconds); run on fewer bars",
            )
        if error.kind == "timeout":
            return "timeout", (
                f"{what} took more than {limits.execution_seconds:g} s (Limits.execution_seconds), and the "
                "engine was killed; look for deep recursion, a regular expression that backtracks, "
                "or a huge array or string"
            )
        return error.kind, f"{error.message[:1000]}, in {what}"


class _Conversation:
    """Serves one call's messages: pages, which come in chunks, and questions about calendars."""

    def __init__(self, engine: Engine, on_page: Callable[[Page], None] | None, page_chars: int) -> None:
        self._engine = engine
        self._on_page = on_page
        self._page_chars = page_chars
        self._chunks = ""
        self._questions = 0
        self._seconds = 0.0

    def answer(self, text: str) -> str:
        if text.startswith("!") and self._engine.on_trace:
            self._engine.on_trace(text[1:])
            return ""
        if not text.startswith(("+", "=")):
            return self._answer_question(text)
        self._chunks += text[1:]
        if self._on_page is None or len(self._chunks) > self._page_chars:
            raise violation("it sent a page that is too long, or was not asked for")
        if text[0] == "=":
            page, self._chunks = self._engine.parse(Page, self._chunks), ""
            self._on_page(page)
        return ""

    def _answer_question(self, text: str) -> str:
        self._questions += 1
        if self._questions > MOST_QUESTIONS + 1:
            raise violation("it asks about calendars without end")
        started = time.thread_time()
        reply = calendars.answer(text, self._engine.span_sent)
        # A refusal costs the host a search for a near name, and a definition can catch it and ask again.
        if reply.startswith('{"refusal"'):
            self._seconds += time.thread_time() - started
        if self._seconds > self._engine.limits.execution_seconds + 2:
            raise WorkerError("timeout", "too many unknown names")
        return reply
