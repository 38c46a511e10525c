"""Paints a layer for a view, in an engine apart from any run, and checks the display list."""

import json
import math
import sys
from dataclasses import asdict, dataclass, field, replace
from statistics import median
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from pydantic_core import to_json

from onbar.core.diagnostics import did_you_mean
from onbar.core.errors import UsageError
from onbar.core.memory import Charge, parsed_bytes
from onbar.market import Bars, Timeframe
from onbar.runtime.assembly import Node
from onbar.runtime.engine import Engine, FailedError, encode_columns
from onbar.runtime.replies import Color, Count, Message, Problem, parse, violation
from onbar.runtime.result import Failure, Result

_COORDINATES = {"line": "x1 y1 x2 y2", "rect": "x y w h", "circle": "x y r", "text": "x y"}
_BENCH_VIEWS = ((640, 360, 100), (1280, 720, 250), (1920, 1080, 500))
_BENCH_FRAMES = 3
_FAST_MS, _SLOW_MS = 4, 16
_MOST_PIXELS = 20_000
_COMMAND_BYTES = 400

_Pixels = Annotated[float, Field(ge=0, le=1000)]


class _Style(Message):
    stroke: Color | None = None
    fill: Color | None = None
    width: _Pixels | None = None
    dash: Annotated[list[_Pixels], Field(max_length=8)] | None = None
    size: _Pixels | None = None
    align: Literal["left", "center", "right"] | None = None


_Op = Literal["line", "rect", "circle", "path", "text"]
_Numbers = Annotated[list[float], Field(fail_fast=True)]


class _FrameReply(Message):
    commands: Annotated[list[tuple[_Op, _Numbers, str | None, _Style]], Field(fail_fast=True)]
    not_finite: Count
    layout_seconds: Annotated[float, Field(ge=0, le=1e9)]
    paint_seconds: Annotated[float, Field(ge=0, le=1e9)]
    problem: Problem | None


@dataclass(frozen=True)
class View:
    """Bar i of the n in view has its centre at x = (i + 0.5) * width / n."""

    width: float
    height: float
    start: int | None = None
    """With `end`, the opening times of the first and last bar in view. By default, all the bars."""
    end: int | None = None
    price_min: float | None = None
    """With `price_max`, the prices at the bottom and the top. By default, those of the bars in view."""
    price_max: float | None = None
    log_scale: bool = False


@dataclass
class Painting:
    view: View
    """With its defaults filled in."""
    commands: list[dict[str, Any]] = field(default_factory=list)
    not_finite: int = 0
    """Calls that were left out, because a coordinate was NaN or infinite."""
    failures: list[Failure] = field(default_factory=list)
    layout_ms: float = 0
    paint_ms: float = 0

    def to_dict(self) -> dict[str, Any]:
        return {
            **vars(self),
            "view": asdict(self.view),
            "failures": [each.to_dict() for each in self.failures],
        }


@dataclass
class LayerBench:
    verdict: Literal["fast", "slow", "too_slow"]
    """By the slowest view. A layer that fails is too slow."""
    frames: list[dict[str, float]]
    failures: list[Failure]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def layer_records(result: Result, output_id: str) -> list[dict[str, Any]]:
    layers = [id for id, output in result.outputs.items() if output["kind"] == "layer"]
    if output_id not in layers:
        known = f"its layers are {', '.join(layers)}" if layers else "it has none"
        raise UsageError(
            f'this result has no layer "{output_id}"; {did_you_mean(str(output_id), layers) or known}'
        )
    records: list[dict[str, Any]] = result.outputs[output_id]["items"]
    return records


def _settle(view: View, market: Bars) -> tuple[View, Bars]:
    if not (1 <= view.width <= _MOST_PIXELS and 1 <= view.height <= _MOST_PIXELS):
        raise UsageError(
            f"a view is 1 to {_MOST_PIXELS:,} pixels each way, not {view.width} by {view.height}"
        )
    first = 0 if view.start is None else int(np.searchsorted(market.time, view.start))
    stop = len(market) if view.end is None else int(np.searchsorted(market.time, view.end, side="right"))
    bars = market[first:stop]
    if not len(bars):
        return view, bars
    low, high = float(bars.low.min()), float(bars.high.max())
    margin = 0 if low < high else abs(low) * 0.01 or 1
    bottom = low - margin if view.price_min is None else view.price_min
    top = high + margin if view.price_max is None else view.price_max
    if not (0 if view.log_scale else -math.inf) < bottom < top < math.inf:
        raise UsageError(
            f"a view's prices must rise, and be above 0 on a log scale, unlike {bottom} to {top}"
        )
    return replace(
        view, start=int(bars.time[0]), end=int(bars.time[-1]), price_min=bottom, price_max=top
    ), bars


class Painter:
    def __init__(self, node: Node, result: Result, output_id: str) -> None:
        self._node = node
        self._market = result.market
        self._records = layer_records(result, output_id)
        self._output_id = output_id

    def paint(self, wanted: View) -> Painting:
        view, bars = _settle(wanted, self._market)
        engine, loaded = self._node.engine, self._node.loaded
        if engine is None or loaded.manifest is None or not self._node.is_valid:
            issue = self._node.issues[-1]
            cause = Failure("script", issue.message, issue.path, issue.line, issue.column)
            return Painting(view, failures=self._node.failures or [cause])
        if not len(bars):
            return Painting(view)
        if declaration := loaded.manifest.outputs.get(self._output_id):
            engine.home = declaration.site
        try:
            with engine.doing(f'painting "{self._output_id}"'):
                self._send(engine, view, bars)
                most_bytes = engine.limits.paint_commands * _COMMAND_BYTES
                # What a layer logs is in no result.
                text = engine.receive(lambda page: None, most_bytes)
                # The parser's own tree goes uncharged: a painting leaves all of result_mb unused.
                engine.budget.require("the display list", parsed_bytes(text))
                return _painting(engine, view, parse(_FrameReply, text))
        except FailedError as error:
            return Painting(view, failures=[error.failure])

    def _send(self, engine: Engine, view: View, bars: Bars) -> None:
        charge = Charge(engine.budget, "the layer's records in view")
        rows: list[bytes] = []
        for record in self._records:
            times = record["start"], record["time"]
            if min(times) <= view.end and max(times) >= view.start:
                rows += (b",", to_json({name: record[name] for name in ("time", "start", "data")}))
                charge.add(sys.getsizeof(rows[-1]))
        frame = {
            "outputId": self._output_id,
            "width": float(view.width),
            "height": float(view.height),
            "priceMin": view.price_min,
            "priceMax": view.price_max,
            "logScale": view.log_scale,
            "barMs": Timeframe.parse(bars.timeframe).ms,
            "count": len(bars),
        }
        head, (names, data) = f'{json.dumps(frame)[:-1]},"data":[', encode_columns(bars)
        engine.send("paint", [head.encode(), *rows[1:], b"]}\n", names], data=data)
        charge.release()

    def bench(self) -> LayerBench:
        """On views that end at the latest record, so that there is something to draw."""
        times = self._market.time
        latest = max((record["time"] for record in self._records), default=None)
        stop = len(times) if latest is None else int(np.searchsorted(times, latest, side="right"))
        frames: list[dict[str, float]] = []
        for width, height, count in _BENCH_VIEWS:
            shown = times[max(stop - count, 0) : stop]
            view = View(width, height, int(shown[0]), int(shown[-1])) if len(shown) else View(width, height)
            paintings: list[Painting] = []
            # One very slow frame already decides the verdict.
            while len(paintings) < _BENCH_FRAMES and sum(p.layout_ms + p.paint_ms for p in paintings) < 200:
                paintings.append(self.paint(view))
                if paintings[-1].failures:
                    return LayerBench("too_slow", frames, paintings[-1].failures)
            frames.append(
                {
                    "width": width,
                    "height": height,
                    "bars": len(shown),
                    "layout_ms": median(each.layout_ms for each in paintings),
                    "paint_ms": median(each.paint_ms for each in paintings),
                    "commands": len(paintings[-1].commands),
                }
            )
        slowest = max(frame["layout_ms"] + frame["paint_ms"] for frame in frames)
        return LayerBench(
            "fast" if slowest <= _FAST_MS else "slow" if slowest <= _SLOW_MS else "too_slow", frames, []
        )


def _painting(engine: Engine, view: View, reply: _FrameReply) -> Painting:
    limits = engine.limits
    points = sum(len(numbers) // 2 for op, numbers, _, _ in reply.commands if op == "path")
    if len(reply.commands) + points > limits.paint_commands:
        raise violation("its display list is too long")
    commands = []
    for op, numbers, text, style in reply.commands:
        names = _COORDINATES.get(op, "").split()
        is_whole = len(numbers) == len(names) if names else len(numbers) % 2 == 0
        if not is_whole or (text is None) == (op == "text") or len(text or "") > limits.label_chars:
            raise violation(f"a {op} in its display list is malformed")
        shape: dict[str, Any] = dict(zip(names, numbers, strict=False))
        if op == "path":
            shape["points"] = [numbers[at : at + 2] for at in range(0, len(numbers), 2)]
        elif op == "text":
            shape["text"] = text
        elif op == "circle" and shape["r"] < 0:
            raise violation("a circle in its display list has a negative radius")
        commands.append({"op": op, **shape, "style": style.model_dump(exclude_none=True)})
    problem = reply.problem
    failures = [engine.failure(problem.kind, problem.text, problem.place)] if problem else []
    layout_ms, paint_ms = (
        round(seconds * 1000, 3) for seconds in (reply.layout_seconds, reply.paint_seconds)
    )
    return Painting(view, commands, reply.not_finite, failures, layout_ms, paint_ms)
