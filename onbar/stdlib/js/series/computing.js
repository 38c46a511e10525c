// Computes the declared series on each bar, in their order, and plots them.

import { wrong } from "../context/arguments.js";
import { warnOfInfinity } from "../context/mistakes.js";
import { COMPUTING, effects, IN_ON_BAR, run } from "../engine/state.js";
import { plotter } from "../outputs/outputs.js";
import { progress, Series, seriesByHandle } from "./series.js";

/** @typedef {import("../engine/state.js").Place} Place */
/** @typedef {import("../time/timeframes.js").Timeframe} Timeframe */

export class ComputedSeries extends Series {
  /** Whether a line with its id shows it. */
  isPlotted = false;

  /**
   * @param {string} name @param {import("../context/history.js").History} history @param {number} order
   * @param {(view: object) => unknown} compute @param {Timeframe | null} timeframe @param {Place} site
   */
  constructor(name, history, order, compute, timeframe, site) {
    super(name, history, order);
    this.compute = compute;
    this.timeframe = timeframe;
    this.site = site;
  }
}

/** The number that stands for a result other than a finite one. @param {ComputedSeries} series @param {unknown} result */
function numberFor({ name, site }, result) {
  if (result === true || result === false) return +result;
  if (result === null || result !== result) return NaN;
  if (typeof result === "number") {
    warnOfInfinity(`a value of the series "${name}"`, site);
    return NaN;
  }
  let help = "return null for a bar that has no value";
  if (typeof result === "object") help = seriesByHandle.has(result) ? "read its .value" : "pick one field";
  throw wrong(`the result of the series "${name}"`, "a number, a boolean or null", result, help);
}

/**
 * Gives the series their columns, and makes the step that computes them. It returns whether one threw.
 * @param {ComputedSeries[]} all @param {object} ctx @param {(thrown: unknown, place: Place) => void} onThrow
 * @returns {(at: number) => boolean}
 */
export function openSeries(all, ctx, onThrow) {
  for (const series of all) series.column = series.history.column();
  const count = all.length;
  const plotted = all.filter((series) => series.isPlotted);
  const plots = plotted.map((series) => plotter(series.name));
  const { isFinite } = Number;
  let hasFailed = false;

  /** @param {ComputedSeries} series @param {unknown} thrown */
  function fail(series, thrown) {
    hasFailed = true;
    onThrow(thrown, series.site);
    return NaN;
  }

  /** @param {ComputedSeries} series @param {Timeframe} timeframe */
  function computePeriods(series, timeframe) {
    for (; series.pending > 0; series.pending--) {
      const at = series.end();
      try {
        const result = timeframe.handle(series.pending - 1, series.compute);
        series.column[at] = isFinite(result) ? Number(result) : numberFor(series, result);
      } catch (thrown) {
        series.column[at] = fail(series, thrown);
      }
      for (const fill of series.fills) fill(at, at + 1);
    }
  }

  function plotAll() {
    for (let index = 0; index < plots.length; index++) {
      const { column, history } = plotted[index];
      plots[index](column[history.at]);
    }
  }

  // This runs on every bar, where a call would cost as much as all its other steps, so it is written out.
  return (at) => {
    run.phase = COMPUTING;
    effects.stamp = -effects.stamp;
    hasFailed = false;
    for (let order = 0; order < count; order++) {
      const series = all[order];
      progress.computing = order;
      if (series.timeframe) {
        if (series.pending) computePeriods(series, series.timeframe);
        continue;
      }
      // As a method, it would get the series as `this`.
      const compute = series.compute;
      try {
        const result = compute(ctx);
        series.column[at] = isFinite(result) ? /** @type {number} */ (result) : numberFor(series, result);
      } catch (thrown) {
        series.column[at] = fail(series, thrown);
      }
      for (let index = series.fills.length; index;) series.fills[--index](at, at + 1);
    }
    progress.computing = count;
    effects.stamp = -effects.stamp;
    run.phase = IN_ON_BAR;
    if (plots.length) plotAll();
    return hasFailed;
  };
}
