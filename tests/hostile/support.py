from onbar import Bars

START = 1_704_067_200_000
MINUTE = 60_000

NORMAL = {
    "main.js": """
meta({ kind: "flow" });
events.declare({ id: "even" });
export function onBar(ctx) {
  if (ctx.barIndex % 2 === 0) ctx.emit("even", { label: JSON.stringify([ctx.close]) });
}"""
}


def bars_closing_at(closes, last_time=None):
    times = [START + MINUTE * index for index in range(len(closes))]
    times[-1] = last_time or times[-1]
    highs, lows = [close + 1 for close in closes], [close - 1 for close in closes]
    return Bars(times, closes, highs, lows, closes, closes, timeframe="1m")


def rising(count):
    return bars_closing_at([100.0 + index for index in range(count)])


def flow(body, top=""):
    return {"main.js": f'meta({{ kind: "flow" }});\n{top}\nexport function onBar(ctx) {{\n{body}\n}}'}


def assert_healthy(runtime):
    result = runtime.run(NORMAL, rising(3))
    assert (result.status, [event.label for event in result.events]) == ("ok", ["[100]", "[102]"])
