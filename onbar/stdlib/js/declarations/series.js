// series.declare.

import { checkFunction, fieldSet, wrong } from "../context/arguments.js";
import { bars } from "../context/history.js";
import { ComputedSeries } from "../series/computing.js";
import { seriesHandle } from "../series/series.js";
import { attempt, checkNewId, declaration, knownFields, optional } from "./declaring.js";
import { addOutput, LINE_OPTIONS } from "./outputs.js";

/** @typedef {import("../time/timeframes.js").Timeframe} Timeframe */

/** In the order of their declarations. @type {Map<string, ComputedSeries>} */
export const declaredSeries = new Map();

/** The handles that `timeframe` accepts. @type {Map<unknown, Timeframe>} */
export const timeframesByHandle = new Map();

/** @param {unknown} handle */
export function checkTimeframe(handle) {
  const timeframe = timeframesByHandle.get(handle);
  if (timeframe) return timeframe;
  const help = 'write const daily = timeframes.use({ tf: "1d" }), then timeframe: daily';
  throw wrong("timeframe", "a handle from timeframes.use or symbols.use", handle, help);
}

const SERIES_FIELDS = fieldSet("id", "compute", "timeframe", "plot");
export const declareSeries = declaration("series.declare", SERIES_FIELDS, (given, site) => {
  // The plot's getters could declare a series, so they run before this one takes its id and its place.
  const plot = optional(given.plot, (options) => knownFields("plot", options, LINE_OPTIONS), null);
  const id = checkNewId("series id", given.id, declaredSeries);
  /** @type {any} */
  const compute = attempt(
    () => checkFunction(`the compute of "${id}"`, given.compute, "(ctx) => number"),
    null,
  );
  const timeframe = optional(given.timeframe, checkTimeframe, null);
  if (plot) attempt(() => addOutput({ ...plot, id, kind: "line" }, site), null);
  const history = timeframe?.history ?? bars;
  const series = new ComputedSeries(id, history, declaredSeries.size, compute, timeframe, site);
  series.isPlotted = plot !== null;
  declaredSeries.set(id, series);
  return seriesHandle(series);
});

export function seriesManifest() {
  const entries = [...declaredSeries].map(([id, { timeframe, site }]) => [
    id,
    { id, timeframe: timeframe?.length.text ?? null, site },
  ]);
  return Object.fromEntries(entries);
}
