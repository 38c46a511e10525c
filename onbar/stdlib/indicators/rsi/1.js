meta({
  kind: "indicator",
  name: "Relative strength index",
  shortName: "RSI",
  description:
    "Wilder's momentum oscillator (RSI), from 0 to 100. Above 70 is called overbought, and below 30 oversold.",
});
params.declare({ id: "period", type: "integer", default: 14, min: 1, max: 1000000, description: "Length in bars" });
outputs.declare({ id: "rsi", kind: "line", label: "RSI", color: "#7e57c2", pane: "rsi" });

export function onBar(ctx) {
  ctx.outputs.line("rsi", ctx.ta.rsi(ctx.params.period));
}
