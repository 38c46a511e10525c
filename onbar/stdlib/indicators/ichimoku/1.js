meta({
  kind: "indicator",
  name: "Ichimoku cloud",
  shortName: "Ichimoku",
  description:
    "Trend lines from range midpoints: conversion (tenkan), base (kijun), and the cloud (kumo) between the two leading spans, as drawn at each bar.",
});
params.declare({ id: "tenkan", type: "integer", default: 9, min: 1, max: 1000000, description: "Conversion length" });
params.declare({ id: "kijun", type: "integer", default: 26, min: 1, max: 1000000, description: "Base length" });
params.declare({ id: "senkouB", type: "integer", default: 52, min: 1, max: 1000000, description: "Span B's length" });
params.declare({ id: "displacement", type: "integer", default: 26, min: 0, max: 1000000, description: "Cloud shift" });
outputs.declare({ id: "tenkan", kind: "line", label: "Tenkan", color: "#2962ff" });
outputs.declare({ id: "kijun", kind: "line", label: "Kijun", color: "#b71c1c" });
outputs.declare({ id: "spanA", kind: "line", label: "Span A", color: "#43a047" });
outputs.declare({ id: "spanB", kind: "line", label: "Span B", color: "#ef5350" });

export function onBar(ctx) {
  return ctx.ta.ichimoku(ctx.params.tenkan, ctx.params.kijun, ctx.params.senkouB, ctx.params.displacement);
}
