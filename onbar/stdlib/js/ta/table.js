// Every ta function. ctx.ta, a timeframe's ta and the streams global are all made from this table.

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
  rmaKernel,
  rsiKernel,
  smaKernel,
  stdevKernel,
  wmaKernel,
} from "./kernels.js";
import { DISTANCE, FACTOR, PERIOD, SESSION } from "./parameters.js";

/**
 * @typedef {object} TaFunction
 * @property {Record<string, import("./parameters.js").ParameterType>} parameters In the order of the call.
 * @property {string} [source] The default source. A function without one takes none.
 * @property {("high" | "low" | "close" | "volume")[]} [inputs] What it reads of a bar, besides its source.
 * @property {string[]} [outputs] The fields of its result, one column each. Without them it is one number.
 * @property {boolean} [isNullable] Whether the result is null where its first field is NaN.
 * @property {import("./indicators.js").Build} build Makes what fills its columns.
 * @property {(...values: any[]) => import("./kernels.js").Kernel} [kernel] With one, it is also a stream.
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

const PIVOT = {
  parameters: { left: DISTANCE, right: DISTANCE },
  outputs: ["price", "time"],
  isNullable: true,
};

/** @type {Record<string, TaFunction>} */
export const TA_FUNCTIONS = {
  sma: ofKernel(smaKernel),
  ema: ofKernel(emaKernel),
  rma: ofKernel(rmaKernel),
  wma: ofKernel(wmaKernel),
  stdev: ofKernel(stdevKernel),
  rsi: ofKernel(rsiKernel),
  highest: ofKernel((n) => extremeKernel(n, 1), { source: "high" }),
  lowest: ofKernel((n) => extremeKernel(n, -1), { source: "low" }),
  atr: { parameters: { n: PERIOD }, inputs: ["high", "low", "close"], build: buildAtr },
  adx: { parameters: { n: PERIOD }, inputs: ["high", "low"], build: buildAdx },
  macd: {
    parameters: { fast: PERIOD, slow: PERIOD, signal: PERIOD },
    source: "close",
    outputs: ["macd", "signal", "histogram"],
    build: buildMacd,
  },
  bollinger: {
    parameters: { n: PERIOD, k: FACTOR },
    source: "close",
    outputs: ["upper", "middle", "lower"],
    build: buildBollinger,
  },
  stochastic: {
    parameters: { n: PERIOD, smoothK: PERIOD, smoothD: PERIOD },
    source: "close",
    inputs: ["high", "low"],
    outputs: ["k", "d"],
    build: buildStochastic,
  },
  ichimoku: {
    parameters: { tenkan: PERIOD, kijun: PERIOD, senkouB: PERIOD, displacement: DISTANCE },
    inputs: ["high", "low"],
    outputs: ["tenkan", "kijun", "spanA", "spanB"],
    build: buildIchimoku,
  },
  vwap: { parameters: { session: SESSION }, source: "hlc3", inputs: ["volume"], build: buildVwap },
  pivotHigh: { ...PIVOT, source: "high", build: pivotBuilder(1) },
  pivotLow: { ...PIVOT, source: "low", build: pivotBuilder(-1) },
};

/** As in `ta.macd(fast, slow, signal)`, without the brackets. @param {string} name */
export const parameterList = (name) => Object.keys(TA_FUNCTIONS[name].parameters).join(", ");

/**
 * @param {"ta" | "streams"} owner @param {string} name @param {unknown[]} values
 * @returns {unknown[]} One checked value for each parameter.
 */
export function checkParameters(owner, name, values) {
  return Object.entries(TA_FUNCTIONS[name].parameters).map(([parameter, type], index) =>
    type.check(`${parameter} in ${owner}.${name}(${parameterList(name)})`, values[index]),
  );
}
