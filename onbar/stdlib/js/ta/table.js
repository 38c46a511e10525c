// Every ta function. ctx.ta, a timeframe's ta and the streams global are all made from this table.

import {
  almaKernel,
  changeKernel,
  cumKernel,
  demaKernel,
  hmaKernel,
  linregKernel,
  rocKernel,
  swmaKernel,
  temaKernel,
} from "./averages.js";
import { buildBarsSince, buildValueWhen } from "./conditions.js";
import {
  buildAdx,
  buildAtr,
  buildBollinger,
  buildIchimoku,
  buildMacd,
  buildStochastic,
  buildVwap,
  pivotBuilder,
} from "./indicators.js";
import {
  emaKernel,
  extremeKernel,
  highestOf,
  lowestOf,
  rmaKernel,
  rsiKernel,
  smaKernel,
  stdevKernel,
  sumKernel,
  sumOf,
  wmaKernel,
} from "./kernels.js";
import { buildStochRsi, buildWpr, cmoKernel, tsiKernel } from "./oscillators.js";
import {
  ANCHOR,
  DISTANCE,
  FACTOR,
  FRACTION,
  OFFSET,
  PERCENT,
  PERIOD,
  POSITIVE,
  SESSION,
  SOURCE,
} from "./parameters.js";
import {
  buildCorrelation,
  cciKernel,
  devKernel,
  extremeBarsBuilder,
  percentileKernel,
  percentRankKernel,
  runKernel,
  varianceKernel,
} from "./statistics.js";
import {
  buildDmi,
  buildDonchian,
  buildHeikinAshi,
  buildKeltner,
  buildSar,
  buildSupertrend,
  buildTr,
} from "./trend.js";
import { buildAccdist, buildMfi, buildObv, buildVwapBands, buildVwma } from "./volume.js";

/**
 * @typedef {object} TaFunction
 * @property {Record<string, import("./parameters.js").ParameterType>} parameters In the order of the call.
 * @property {string} [source] The default source. A function without one takes none.
 * @property {("open" | "high" | "low" | "close" | "volume")[]} [inputs] What it reads of a bar, besides its source.
 * @property {string[]} [outputs] The fields of its result, one column each. Without them it is one number.
 * @property {boolean} [isNullable] Whether the result is null where its first field is NaN.
 * @property {boolean} [isBoolean] Whether its last column holds 1 for true.
 * @property {boolean} [hasTies] Whether it takes the option `ties`, which `build` gets after the parameters.
 * @property {boolean} [seesGaps] Whether it is given the bars on which a series is NaN.
 * @property {import("./indicators.js").Build} build Makes what fills its columns.
 * @property {(...values: any[]) => import("./kernels.js").Kernel} [kernel] With one, it is also a stream.
 * @property {(...values: any[]) => number} [span] For a function over a plain window, how many of the latest
 *   values decide its result. Its parameters may then change from bar to bar.
 * @property {(values: Float64Array, from: number, to: number) => number} [overWindow] A quicker way to one result.
 */

/**
 * The row of a function that turns one series into another.
 * @param {NonNullable<TaFunction["kernel"]>} kernel @param {Partial<TaFunction>} [row] @returns {TaFunction}
 */
function ofKernel(kernel, row) {
  /** @type {TaFunction["build"]} */
  const build = (_, [column], ...values) => {
    const fill = kernel(...values);
    return (source, from, to) => fill(source, column, from, to);
  };
  return { parameters: { n: PERIOD }, source: "close", kernel, build, ...row };
}

/** Of the last n values. */
const WINDOW = { parameters: { n: PERIOD }, span: (/** @type {number} */ n) => n };
/** Of the last n steps, and so of one value more. */
const STEPS = { parameters: { n: PERIOD }, span: (/** @type {number} */ n) => n + 1 };
const RUN = { ...STEPS, isBoolean: true, kernel: undefined };
const BANDS = ["upper", "middle", "lower"];
/** @type {TaFunction["inputs"]} */
const RANGE = ["high", "low", "close"];
const PIVOT = {
  parameters: { left: DISTANCE, right: DISTANCE },
  outputs: ["price", "time"],
  isNullable: true,
  hasTies: true,
  span: (/** @type {number} */ left, /** @type {number} */ right) => left + right + 1,
};

/** These keep no columns: crosses.js makes them. */
export const CROSSES = ["crossover", "crossunder", "cross"];
/** @type {TaFunction} */
const CROSS = { parameters: { a: SOURCE, b: SOURCE }, isBoolean: true, build: () => () => {} };

/** @type {Record<string, TaFunction>} */
export const TA_FUNCTIONS = {
  sma: ofKernel(smaKernel, { ...WINDOW, overWindow: (x, from, to) => sumOf(x, from, to) / (to - from) }),
  ema: ofKernel(emaKernel),
  rma: ofKernel(rmaKernel),
  wma: ofKernel(wmaKernel, WINDOW),
  vwma: { ...WINDOW, source: "close", inputs: ["volume"], build: buildVwma },
  hma: ofKernel(hmaKernel, { span: (n) => n + (Math.sqrt(n) | 0) - 1 }),
  alma: ofKernel(almaKernel, { ...WINDOW, parameters: { n: PERIOD, offset: FRACTION, sigma: POSITIVE } }),
  swma: ofKernel(swmaKernel, { parameters: {} }),
  dema: ofKernel(demaKernel),
  tema: ofKernel(temaKernel),
  linreg: ofKernel(linregKernel, { ...WINDOW, parameters: { n: PERIOD, offset: OFFSET } }),

  ...Object.fromEntries(CROSSES.map((name) => [name, CROSS])),
  rising: ofKernel((n) => runKernel(n, 1), RUN),
  falling: ofKernel((n) => runKernel(n, -1), RUN),
  barsSince: { parameters: { condition: SOURCE }, seesGaps: true, build: buildBarsSince },
  valueWhen: {
    parameters: { condition: SOURCE, source: SOURCE, occurrence: DISTANCE },
    seesGaps: true,
    build: buildValueWhen,
  },

  change: ofKernel(changeKernel, STEPS),
  roc: ofKernel(rocKernel, STEPS),
  sum: ofKernel(sumKernel, { ...WINDOW, overWindow: sumOf }),
  cum: ofKernel(cumKernel, { parameters: {} }),
  tr: { parameters: {}, inputs: RANGE, build: buildTr },
  highest: ofKernel((n) => extremeKernel(n, 1), { ...WINDOW, source: "high", overWindow: highestOf }),
  lowest: ofKernel((n) => extremeKernel(n, -1), { ...WINDOW, source: "low", overWindow: lowestOf }),
  highestBars: { ...WINDOW, source: "high", build: extremeBarsBuilder(1) },
  lowestBars: { ...WINDOW, source: "low", build: extremeBarsBuilder(-1) },
  pivotHigh: { ...PIVOT, source: "high", build: pivotBuilder(1) },
  pivotLow: { ...PIVOT, source: "low", build: pivotBuilder(-1) },

  stdev: ofKernel(stdevKernel, WINDOW),
  variance: ofKernel(varianceKernel, WINDOW),
  dev: ofKernel(devKernel, WINDOW),
  median: ofKernel((n) => percentileKernel(n, 50), WINDOW),
  percentile: ofKernel(percentileKernel, { ...WINDOW, parameters: { n: PERIOD, percent: PERCENT } }),
  percentRank: ofKernel(percentRankKernel, STEPS),
  correlation: {
    parameters: { other: SOURCE, n: PERIOD },
    source: "close",
    span: (_, n) => n,
    build: buildCorrelation,
  },

  rsi: ofKernel(rsiKernel),
  cci: ofKernel(cciKernel, { ...WINDOW, source: "hlc3" }),
  cmo: ofKernel(cmoKernel, STEPS),
  mfi: { ...STEPS, source: "hlc3", inputs: ["volume"], build: buildMfi },
  wpr: { ...WINDOW, source: "close", inputs: ["high", "low"], build: buildWpr },
  tsi: ofKernel(tsiKernel, { parameters: { short: PERIOD, long: PERIOD } }),
  macd: {
    parameters: { fast: PERIOD, slow: PERIOD, signal: PERIOD },
    source: "close",
    outputs: ["macd", "signal", "histogram"],
    build: buildMacd,
  },
  stochastic: {
    parameters: { n: PERIOD, smoothK: PERIOD, smoothD: PERIOD },
    source: "close",
    inputs: ["high", "low"],
    outputs: ["k", "d"],
    span: (n, smoothK, smoothD) => n + smoothK + smoothD - 2,
    build: buildStochastic,
  },
  stochRsi: {
    parameters: { rsiLength: PERIOD, n: PERIOD, smoothK: PERIOD, smoothD: PERIOD },
    source: "close",
    outputs: ["k", "d"],
    build: buildStochRsi,
  },

  atr: { parameters: { n: PERIOD }, inputs: RANGE, build: buildAtr },
  adx: { parameters: { n: PERIOD }, inputs: ["high", "low"], build: buildAdx },
  dmi: {
    parameters: { n: PERIOD, smoothing: PERIOD },
    inputs: RANGE,
    outputs: ["plus", "minus", "adx"],
    build: buildDmi,
  },
  sar: { parameters: { start: FRACTION, step: FRACTION, most: FRACTION }, inputs: RANGE, build: buildSar },
  supertrend: {
    parameters: { factor: FACTOR, n: PERIOD },
    inputs: RANGE,
    outputs: ["value", "isUp"],
    isBoolean: true,
    build: buildSupertrend,
  },
  bollinger: {
    ...WINDOW,
    parameters: { n: PERIOD, k: FACTOR },
    source: "close",
    outputs: BANDS,
    build: buildBollinger,
  },
  keltner: {
    parameters: { n: PERIOD, k: FACTOR },
    source: "close",
    inputs: RANGE,
    outputs: BANDS,
    build: buildKeltner,
  },
  donchian: { ...WINDOW, inputs: ["high", "low"], outputs: BANDS, build: buildDonchian },
  ichimoku: {
    parameters: { tenkan: PERIOD, kijun: PERIOD, senkouB: PERIOD, displacement: DISTANCE },
    inputs: ["high", "low"],
    outputs: ["tenkan", "kijun", "spanA", "spanB"],
    build: buildIchimoku,
  },
  heikinAshi: {
    parameters: {},
    inputs: ["open", "high", "low", "close"],
    outputs: ["open", "high", "low", "close"],
    build: buildHeikinAshi,
  },

  obv: { parameters: {}, source: "close", inputs: ["volume"], build: buildObv },
  accdist: { parameters: {}, inputs: ["high", "low", "close", "volume"], build: buildAccdist },
  vwap: { parameters: { session: SESSION }, source: "hlc3", inputs: ["volume"], build: buildVwap },
  vwapBands: {
    parameters: { anchor: ANCHOR, k: FACTOR },
    source: "close",
    inputs: ["volume"],
    outputs: BANDS,
    seesGaps: true,
    build: buildVwapBands,
  },
};

/** As in `ta.macd(fast, slow, signal)`, without the brackets. @param {string} name */
export const parameterList = (name) => Object.keys(TA_FUNCTIONS[name].parameters).join(", ");

/** As in `slow in ta.macd(fast, slow, signal)`. @param {"ta" | "streams"} owner @param {string} name @param {number} index */
export const describeParameter = (owner, name, index) =>
  `${Object.keys(TA_FUNCTIONS[name].parameters)[index]} in ${owner}.${name}(${parameterList(name)})`;

/**
 * @param {"ta" | "streams"} owner @param {string} name @param {unknown[]} values
 * @returns {unknown[]} One checked value for each parameter.
 */
export function checkParameters(owner, name, values) {
  return Object.values(TA_FUNCTIONS[name].parameters).map((type, index) =>
    type.check(describeParameter(owner, name, index), values[index]),
  );
}
