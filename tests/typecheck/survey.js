// A definition that reports what the running language has, under the names of onbar.d.ts.
const found = {};
const accepted = {};

function survey(name, object) {
  if (!object) return;
  const members = (found[name] ??= {});
  for (
    let each = object;
    each && each !== Object.prototype && !("toJSON" in each && each !== object);
    each = Object.getPrototypeOf(each)
  ) {
    for (const key of Object.getOwnPropertyNames(each)) {
      if (key !== "constructor") members[key] = object[key] === null ? (members[key] ?? null) : typeof object[key];
    }
  }
}

/** The error for an unknown option lists the known ones. */
function probe(name, call) {
  try {
    call({ zzzzzzzz: 1 });
  } catch (error) {
    accepted[name] = `${error.message} ${error.help}`;
  }
}

const HOURS = { period: "day", open: "00:00", close: "24:00", tz: "UTC" };
meta({ kind: "flow" });
events.declare({ id: "event" });
for (const kind of ["candle", "table", "marker", "segment"]) outputs.declare({ id: kind, kind });
for (const kind of ["hline", "range"]) outputs.declare({ id: kind, kind, mode: "fixed", bars: 1 });
outputs.declare({
  id: "layer",
  kind: "layer",
  layout: () => null,
  paint(g, _frame, view) {
    survey("Graphics", g);
    survey("View", view);
    survey("LayerRecord", view.data[0]);
    probe("Style", (style) => g.line(0, 0, 1, 1, style));
    for (const piece of JSON.stringify({ found, accepted }).match(/.{1,100}/g)) g.text(0, 0, piece);
  },
});
const hourly = timeframes.use({ tf: "1h", onBar: (htf) => survey("TimeframeCtx", htf) });
const price = series.declare({ id: "price", compute: (ctx) => ctx.close });
const indicator = indicators.use({ indicatorId: "sma", version: 1, alias: "sma" });
const flow = imports.use({ flowId: "always", version: 1, alias: "always" });

export function onBar(ctx) {
  const { ta, outputs: draw } = ctx;
  const point = { time: ctx.time, price: 1 };
  draw.hline("hline", { price: 1, label: "x" });
  draw.range("range", { top: 2, bottom: 1, label: "x" });
  draw.layer("layer", 1, { key: "only" });
  const life = (outputId) => draw.lifecycle({ outputId, at: ctx.time });
  const objects = {
    Ctx: ctx,
    Bar: ctx.bar(0),
    LocalTime: ctx.localTime("UTC"),
    Session: ctx.session(HOURS),
    ClosedSession: ctx.session(HOURS).previous,
    Ta: ta,
    Macd: ta.macd(2, 3, 2),
    Bollinger: ta.bollinger(2, 2),
    Stochastic: ta.stochastic(2, 2, 2),
    Ichimoku: ta.ichimoku(2, 3, 4, 2),
    Pivot: ta.pivotHigh(1, 1),
    Dmi: ta.dmi(2, 2),
    Supertrend: ta.supertrend(2, 2),
    HeikinAshi: ta.heikinAshi(),
    Series: price,
    SeriesDeclarer: series,
    Streams: streams,
    Stream: streams.sma(2),
    TimeframeHandle: hourly,
    Outputs: draw,
    Lifecycle: life("hline"),
    HlineItem: life("hline").ended[0],
    RangeItem: life("range").ended[0],
    IndicatorHandle: indicator,
    FlowHandle: flow,
    ImportedEvent: flow.last("tick"),
    Logger: console,
    ParamsDeclarer: params,
    EventsDeclarer: events,
    OutputsDeclarer: outputs,
    TimeframesDeclarer: timeframes,
    SymbolsDeclarer: symbols,
    ColumnsDeclarer: columns,
    IndicatorsDeclarer: indicators,
    ImportsDeclarer: imports,
  };
  for (const [name, object] of Object.entries(objects)) survey(name, object);
  survey("Ta", hourly.ta);
  survey("Period", hourly.prior);
  survey("Period", hourly.bar(0));
  if (ctx.barIndex > 0) return;
  probe("Emit", (options) => ctx.emit("event", options));
  probe("SessionOptions", (options) => ctx.session(options));
  probe("TaOptions", (options) => ta.sma(2, options));
  probe("CandleOptions", (options) => draw.candle("candle", options));
  probe("Cell", (cell) => draw.table("table", [[cell]]));
  probe("PivotOptions", (options) => ta.pivotLow(2, 2, options));
  probe("MarkerOptions", (options) => draw.marker("marker", options));
  probe("SegmentOptions", (options) => draw.segment("segment", options));
  probe("Point", (from) => draw.segment("segment", { from, to: point }));
  probe("HlineOptions", (options) => draw.hline("hline", options));
  probe("RangeOptions", (options) => draw.range("range", options));
  probe("LayerRecordOptions", (options) => draw.layer("layer", 1, options));
  probe("LifecycleQuery", (query) => draw.lifecycle(query));
  Object.assign(ctx.accum, { found, accepted, globals: Object.getOwnPropertyNames(globalThis) });
}
