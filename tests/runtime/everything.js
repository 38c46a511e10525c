// Uses every part of ctx that could leak a later bar, and folds all that it sees into one series.
meta({ kind: "flow", lookbackBars: 40, warmupBars: 30, warmupDays: 1 });
const hours = { open: "09:30", close: "16:00", tz: "America/New_York" };
const gaps = indicators.use({ indicatorId: "fair-value-gaps", version: 1, alias: "gaps" });
const boxes = indicators.use({ indicatorId: "session-range", version: 1, alias: "boxes" });
const macd = indicators.use({ indicatorId: "macd", version: 1, alias: "macd" });
const daily = timeframes.use({ tf: "1d", session: hours, onBar: (day) => (day.accum.days = (day.accum.days ?? 0) + 1) });
const fourHours = timeframes.use({ tf: "4h" });
const day = { type: "string", description: "Trading date" };
events.declare({ id: "above", payload: { day }, oncePer: { keys: ["day"] } });
events.declare({ id: "swing" });
outputs.declare({ id: "seen", kind: "line" });
outputs.declare({ id: "touch", kind: "hline", mode: "invalidateOnTouch" });
outputs.declare({ id: "until", kind: "range", mode: "invalidateOnEvent", eventIds: ["above"] });
outputs.declare({ id: "mark", kind: "marker" });

const mean = streams.wma(9);

function digest(text) {
  let hash = 0;
  for (let at = 0; at < text.length; at += 3) hash = (hash * 31 + text.charCodeAt(at)) | 0;
  return hash;
}

export function onBar(ctx) {
  const session = ctx.session({ period: "day", ...hours });
  if (session.isOpen && ctx.close > daily.prior.close) ctx.emit("above", { label: "A", payload: { day: session.key } });
  const pivot = ctx.ta.pivotHigh(2, 2);
  if (pivot) {
    ctx.emit("swing", { label: "S", start: pivot.time });
    ctx.outputs.hline("touch", { price: pivot.price, data: { at: ctx.barIndex } });
    ctx.outputs.range("until", { top: ctx.high, bottom: ctx.low });
    ctx.outputs.marker("mark", { price: ctx.high });
  }
  const smoothed = mean.update(ctx.close);
  if (ctx.barIndex % 23) return { seen: smoothed + macd.value("signal") + fourHours.close };
  const at = ctx.bar(ctx.barIndex % 41).time;
  const late = ctx.barIndex > 1100 ? [ctx.ta.adx(5), ctx.session({ period: "week", ...hours })] : null;
  const seen = [
    [session, daily, fourHours, late, ctx.random(), new Date(ctx.time).getHours(), ctx.localTime("Asia/Tokyo")],
    [ctx.ta.vwap({ period: "day", ...hours }), ctx.ta.ichimoku(3, 5, 8, 4), fourHours.ta.rsi(3), daily.bar(1)],
    [gaps.lifecycle({ outputId: "bullish", at }), boxes.lifecycle({ outputId: "range", at })],
    ctx.outputs.lifecycle({ outputId: "touch", at }),
  ];
  return { seen: digest(JSON.stringify(seen)) };
}
