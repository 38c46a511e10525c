meta({ kind: "flow" });
const gaps = indicators.use({ indicatorId: "fair-value-gaps", version: 1, alias: "gaps" });
const swings = indicators.use({ indicatorId: "swing-points", version: 1, alias: "swings" });
const signals = imports.use({ flowId: "signals", version: 1, alias: "signals" });
for (const period of [9, 21]) indicators.use({ indicatorId: "ema", version: 1, alias: `ema${period}`, params: { period } });

const latest = (handle, time) => handle.lifecycle({ outputId: "hihgs", at: time }).active.at(-1); // expect: did you mean "highs"?

export function onBar(ctx) {
  for (const side of ["bullish", "bearish"]) {
    for (const gap of ctx.deps.gaps.lifecycle({ outputId: side, at: ctx.time }).carried) ctx.log(gap.top, gap.createdAt);
  }
  gaps.lifecycle({ outputId: "bulish", at: ctx.time }); // expect: gaps has no output "bulish" | did you mean "bullish"?
  gaps.lifecycle({ outputId: "zones", at: ctx.time }); // expect: bullish (range), bearish (range)
  gaps.value("bullish"); // expect: is a range | read it with lifecycle
  gaps.events(); // expect: value, lifecycle
  ctx.log(swings.lifecycle({ outputId: "lows", at: ctx.time }).active[0].top); // expect: has no member "top"
  latest(swings, ctx.time);

  ctx.log(ctx.deps.ema9.value("ema", 1), ctx.deps[`ema${21}`].value("ema"));
  ctx.deps.ema21.value("value"); // expect: its outputs are ema (line)
  ctx.deps.ema9.lifecycle({ outputId: "ema", at: ctx.time }); // expect: read it with value
  ctx.deps.gap.value("x"); // expect: did you mean "gaps"?

  for (const event of signals.events()) ctx.log(event.payload.level, event.payload.side, event.knownAt);
  for (const event of signals.events("cross")) ctx.log(event.payload.side); // expect: has no member "side"
  if (signals.events().some((event) => event.event === "crsos")) return; // expect: did you mean "cross"?
  ctx.log(signals.last("cross")?.payload.levle); // expect: did you mean "level"?
  ctx.log(signals.last("cross")?.level); // expect: .payload.level
  signals.last("tuoch"); // expect: signals has no event "tuoch" | did you mean "touch"?
  signals.value("cross"); // expect: events, last
}
