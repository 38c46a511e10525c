"""Steps for a scripted model."""

import asyncio

USES_SMA = """\
meta({ kind: "flow" });
const average = indicators.use({ indicatorId: "sma", version: 1, alias: "average" });
events.declare({ id: "mark" });

export function onBar(ctx) {
  if (ctx.barIndex === 250 && average.value("sma") > 0) ctx.emit("mark", { label: "Here" });
}
"""


def create(source):
    return "apply_flow_edits", {"patches": [{"op": "create", "path": "main.js", "content": source}]}


def held(until, step):
    """The model takes that step only once the threading.Event `until` is set."""

    async def wait():
        while not until.is_set():
            await asyncio.sleep(0.02)
        return step

    return wait
