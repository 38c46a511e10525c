meta({
  kind: "indicator",
  name: "Exponential moving average",
  shortName: "EMA",
  description:
    "A moving average that weights recent closes more (EMA). A trend line, for crossovers and pullbacks.",
});
params.declare({ id: "period", type: "integer", default: 20, min: 1, max: 1000000, description: "Length in bars" });
outputs.declare({ id: "ema", kind: "line", label: "EMA", color: "#ff9800" });

export function onBar(ctx) {
  ctx.outputs.line("ema", ctx.ta.ema(ctx.params.period));
}
