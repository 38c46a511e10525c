"""Definitions and patches that the tool and agent tests share."""

import numpy as np

from onbar.market import Bars

START = 1_710_115_200_000
STEP = 300_000


def ramp(count=120):
    """Bar i closes at 100 + i, so a test can say by hand which bars emit."""
    close = 100.0 + np.arange(count)
    time = START + STEP * np.arange(count)
    return Bars(
        time, close - 0.5, close + 1, close - 1, close, np.full(count, 10.0), timeframe="5m", symbol="RAMP"
    )


def flow(body, top=""):
    """The body is on line 4."""
    return (
        'meta({ kind: "flow", name: "Test" });\n'
        f'events.declare({{ id: "hit" }});{top}\n'
        f"export function onBar(ctx) {{\n  {body}\n}}\n"
    )


def above(price):
    return flow(f'if (ctx.close > {price}) ctx.emit("hit", {{ label: "Hit" }});')


def create(content, path="main.js"):
    return {"patches": [{"op": "create", "path": path, "content": content}]}


def replace(content, path="main.js"):
    return {"patches": [{"op": "replace", "path": path, "content": content}]}


def edit(old, new, path="main.js"):
    return {"patches": [{"op": "edit", "path": path, "old": old, "new": new}]}


def layer(paint):
    declaration = (
        'outputs.declare({ id: "profile", kind: "layer", layout: (view) => view.bars.length, '
        f"paint(g, frame, view) {{ {paint} }} }});"
    )
    return flow('ctx.outputs.layer("profile", { price: ctx.close }, { key: "last" });', declaration)


THROWS = flow('if (ctx.barIndex === 7) throw new Error("boom");')
USES_SMA = flow(
    'if (average.value("sma") > 215) ctx.emit("hit", { label: "Hit" });',
    'const average = indicators.use({ indicatorId: "sma", version: 1,'
    ' alias: "average", params: { period: 3 } });',
)
ASK_FOR_SMA = {"id": "sma", "version": 1, "reason": "For the trend."}
