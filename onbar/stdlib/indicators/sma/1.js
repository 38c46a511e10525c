meta({
  kind: "indicator",
  name: "Simple moving average",
  shortName: "SMA",
  description:
    "The plain mean of the last closes (SMA, MA). A trend line, for crossovers and dynamic support or resistance.",
});
params.declare({ id: "period", type: "integer", default: 20, min: 1, max: 1000000, description: "Length in bars" });
outputs.declare({ id: "sma", kind: "line", label: "SMA", color: "#2962ff" });

export function onBar(ctx) {
  ctx.outputs.line("sma", ctx.ta.sma(ctx.params.period));
}
