// onbar.d.ts, beside this file, is the language's manual and gives your editor completion.
meta({ kind: "flow", name: "NAME", description: "The close crosses its moving average" });

const period = params.declare({ id: "period", type: "integer", default: 50, min: 2, description: "EMA length" });

events.declare({
  id: "cross_up",
  intent: "long",
  description: "A close above the average, after one at or below it",
  payload: { average: { type: "number", description: "The EMA on that bar" } },
});

outputs.declare({ id: "average", kind: "line", label: `EMA ${period}` });

/**
 * Runs once for each closed bar. The annotation is only for your editor.
 * @param {Ctx} ctx
 */
export function onBar(ctx) {
  const average = ctx.ta.ema(ctx.params.period);
  ctx.outputs.line("average", average);

  // The average is NaN until there are enough bars, and a comparison with NaN is false.
  const wasBelow = ctx.bar(1).close <= ctx.ta.ema(ctx.params.period, { ago: 1 });
  if (wasBelow && ctx.close > average) {
    ctx.emit("cross_up", { label: "Cross ↑", payload: { average } });
  }
}
