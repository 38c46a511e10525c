// ctx.ta, and a timeframe's `ta`. Each distinct call gets columns, filled a slice at a time from then on.

import { checkChoice, checkFields, checkFinite, checkWhole, fieldSet, wrong } from "../context/arguments.js";
import { fault, here, overLimit, requireStack, warn } from "../engine/faults.js";
import { constants, limits, LOADING, run } from "../engine/state.js";
import { requireCovered, sessionSchedule } from "../time/schedules.js";
import { INDICATORS, sourceColumn } from "./indicators.js";
import { LONGEST_PERIOD } from "./kernels.js";

/** @typedef {import("../context/history.js").History} History */
/** @typedef {{ source: string | undefined, ago: number }} TaOptions */
/** @typedef {{ values: unknown[], source: string | null, columns: Float64Array[] }} Instance */

const SOURCES = ["close", "open", "high", "low", "volume", "hl2", "hlc3", "ohlc4"];
const TA_OPTIONS = fieldSet("source", "ago");
const FILL_FRAMES = 200;
const MAY_BE_ZERO = ["left", "right", "displacement"];
/** @type {TaOptions} */
const NO_TA_OPTIONS = { source: undefined, ago: 0 };

/** @type {Map<unknown, TaOptions>} */
const constantTaOptions = new Map();
let taInstances = 0;

/** @param {string} name @param {History} history @param {any} options @returns {TaOptions} */
function readTaOptions(name, history, options) {
  if (typeof options !== "object") {
    const call = `ta.${name}(${INDICATORS[name].parameters.join(", ")}, { source: "high" })`;
    const help = `write ${call}; for a series of your own, use the streams global`;
    throw wrong(`the last argument of ta.${name}`, "an object { source, ago }", options, help);
  }
  const { source, ago = 0 } = checkFields("the options object of ta", options, TA_OPTIONS);
  if (source !== undefined) checkChoice("source", source, SOURCES);
  history.back("ago", ago);
  const read = { source, ago: ago | 0 };
  if (constants.has(options)) constantTaOptions.set(options, read);
  return read;
}

/** @param {string} name @param {string} parameter @param {unknown} value */
function checkParameter(name, parameter, value) {
  const what = `${parameter} in ta.${name}(${INDICATORS[name].parameters.join(", ")})`;
  if (parameter === "session") return value;
  if (parameter !== "k")
    return checkWhole(what, value, MAY_BE_ZERO.includes(parameter) ? 0 : 1, LONGEST_PERIOD);
  if (checkFinite(what, value) < 0) throw wrong(what, "0 or more", value);
  return value;
}

/**
 * @param {string} name @param {History} history @param {unknown[]} values @param {string | null} source
 * @returns {Instance}
 */
function startInstance(name, history, values, source) {
  const indicator = INDICATORS[name];
  if (run.phase === LOADING || history.capacity === 1)
    throw fault("ta has no bars here", "call it from onBar");
  const checked = indicator.parameters.map((parameter, index) =>
    checkParameter(name, parameter, values[index]),
  );
  if (taInstances >= limits.ta_instances) {
    const help = "each distinct function, period and source is one, so do not compute periods from prices";
    throw overLimit("ta_instances", `ta.${name} would be ta instance ${taInstances + 1}`, help);
  }
  // The fill reads later bars. Were it to overflow the stack on some and not others, a script could tell.
  requireStack(FILL_FRAMES);
  taInstances++;
  const columns = Array.from({ length: indicator.width }, () => history.column());
  const build = indicator.build(history, columns, ...checked);
  /** @param {number} from @param {number} to */
  const fill = (from, to) => build(sourceColumn(history, source ?? "close", from, to), from, to);
  fill(history.startFor(`ta.${name}`), history.end);
  history.fills.push(fill);
  return { values, source, columns };
}

/** Finds or starts the columns for a call. @param {string} name @param {History} history */
function instancesOf(name, history) {
  const usual = INDICATORS[name].source;
  /** @type {Map<unknown, Instance[]>} */
  const byFirst = new Map();
  return (/** @type {unknown[]} */ values, /** @type {string | undefined} */ given) => {
    if (usual === null && given !== undefined && given !== "close") {
      throw fault(`ta.${name} reads whole bars, so it takes no source "${given}"`, "leave source out");
    }
    const source = usual && (given ?? usual);
    const known = byFirst.get(values[0]) ?? [];
    for (let index = 0; index < known.length; index++) {
      const other = known[index].values;
      const isSame = other[1] === values[1] && other[2] === values[2] && other[3] === values[3];
      if (isSame && known[index].source === source) return known[index].columns;
    }
    const instance = startInstance(name, history, values, source);
    byFirst.set(values[0], [...known, instance]);
    return instance.columns;
  };
}

/** The usual call, `ta.ema(12)`, is one look-up. @param {string} name @param {History} history */
function onePeriodFunction(name, history) {
  const find = instancesOf(name, history);
  /** @type {Map<unknown, Float64Array>} */
  const plain = new Map();
  /** @type {Record<string, typeof plain>} */
  const sourced = {};
  return (/** @type {unknown} */ n, /** @type {unknown} */ options) => {
    let column = plain.get(n);
    if (options === undefined) {
      if (column === undefined) plain.set(n, (column = find([n], undefined)[0]));
      return column[history.at];
    }
    const { source, ago } = constantTaOptions.get(options) ?? readTaOptions(name, history, options);
    if (source !== undefined) column = (sourced[source] ??= new Map()).get(n);
    if (column === undefined) (source ? sourced[source] : plain).set(n, (column = find([n], source)[0]));
    const at = history.at - ago;
    return column[at > 0 ? at : 0];
  };
}

/** @param {string} name @param {History} history */
function generalFunction(name, history) {
  const find = instancesOf(name, history);
  const { parameters, read } = INDICATORS[name];
  return (/** @type {any[]} */ ...values) => {
    const options = values[parameters.length];
    const { source, ago } =
      options === undefined
        ? NO_TA_OPTIONS
        : (constantTaOptions.get(options) ?? readTaOptions(name, history, options));
    if (options !== undefined) values.length = parameters.length;
    const at = ago < history.at ? history.at - ago : 0;
    if (read) return read(find(values, source), at);
    const schedule = sessionSchedule(values[0]);
    const value = find([schedule], source)[0][at];
    requireCovered(schedule, history.time[at]);
    if (value !== value && history.volume[at] === 0) noteNoVolume(history);
    return value;
  };
}

let warnedOfVolume = false;

/** @param {History} history */
function noteNoVolume(history) {
  const kept = history.at - history.oldest();
  if (warnedOfVolume || kept !== Math.min(20, history.lookback)) return;
  warnedOfVolume = history.volume.subarray(history.oldest(), history.at).every((volume) => volume === 0);
  if (warnedOfVolume) warn("no_volume", "ta.vwap is NaN, because these bars have no volume", here());
}

/** @param {History} history */
export function taOf(history) {
  /** @type {Record<string, Function>} */
  const ta = {};
  for (const [name, { parameters }] of Object.entries(INDICATORS)) {
    const make = parameters.length === 1 && name !== "vwap" ? onePeriodFunction : generalFunction;
    ta[name] = Object.freeze(make(name, history));
  }
  return Object.freeze(ta);
}
