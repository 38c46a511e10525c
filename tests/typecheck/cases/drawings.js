meta({ kind: "indicator" });
outputs.declare({ id: "upper", kind: "line", width: 1, style: "dashed" });
outputs.declare({ id: "lower", kind: "line" });
outputs.declare({ id: "band", kind: "fill", between: ["upper", "lower"] });
for (const kind of ["background", "barColor", "candle", "table", "marker"]) outputs.declare({ id: kind, kind });

export function onBar(ctx) {
  const { open, high, low, close, outputs: draw } = ctx;
  const color = close > open ? "#089981" : null;
  const rows = [["Close", close], [true, { text: "up", background: color }]];
  rows.push(["Low", low]);
  draw.line("upper", high, { color });
  draw.fill("band", color);
  draw.background("background");
  draw.candle("candle", { open, high, low, close, color });
  draw.candle("candle", null);
  draw.table("table", rows);
  draw.table("table", [high, low].map((price) => [price]));
  draw.marker("marker", { key: "k", price: low });
  draw.remove("marker", "k");

  draw.line("upper", high, { colour: "#089981" }); // expect: did you mean "color"?
  draw.line("upper", high, { color: "green" }); // expect: "green" is not a color
  draw.barColor("barColor", close > open ? "lime" : null); // expect: "lime" is not a color
  draw.fill("upper", null); // expect: is a line, but fill(…) takes a fill
  draw.candle("candle", { open, high, low }); // expect: lacks "close"
  draw.table("table", [close]); // expect: each element of
  draw.table("table", [[{ txt: "a" }]]); // expect: did you mean "text"?
  draw.remove("upper", "k"); // expect: takes a marker or segment or hline or range
}
