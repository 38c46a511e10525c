meta({
  kind: "indicator",
  name: "Average true range",
  shortName: "ATR",
  description:
    "Wilder's measure of volatility (ATR), in price. For stops, position size, and telling large bars from small.",
});
params.declare({ id: "period", type: "integer", default: 14, min: 1, max: 1000000, description: "Length in bars" });
outputs.declare({ id: "atr", kind: "line", label: "ATR", color: "#ef5350", pane: "atr" });

export function onBar(ctx) {
  ctx.outputs.line("atr", ctx.ta.atr(ctx.params.period));
}
