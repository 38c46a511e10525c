// ctx.ta, and a timeframe's `ta`. Each distinct call gets columns, filled a slice at a time from then on.

import { checkChoice, checkFields, fieldSet, wrong } from "../context/arguments.js";
import { warnOfSurplus } from "../context/mistakes.js";
import { fault, here, overLimit, requireStack, warn } from "../engine/faults.js";
import { constants, limits, LOADING, run } from "../engine/state.js";
import { PERIOD } from "./parameters.js";
import { sourceColumn, SOURCES } from "./sources.js";
import { checkParameters, parameterList, TA_FUNCTIONS } from "./table.js";

/** @typedef {import("../context/history.js").History} History */
/** @typedef {{ source: string | undefined, ago: number }} TaOptions */
/** @typedef {{ values: unknown[], source: string | null, columns: Float64Array[] }} Instance */

const TA_OPTIONS = fieldSet("source", "ago");
const FILL_FRAMES = 200;
/** @type {TaOptions} */
const NO_TA_OPTIONS = { source: undefined, ago: 0 };

/** @type {Map<unknown, TaOptions>} */
const constantTaOptions = new Map();
let taInstances = 0;

/** @param {string} name @param {History} history @param {any} options @returns {TaOptions} */
function readTaOptions(name, history, options) {
  if (typeof options !== "object") {
    const call = `ta.${name}(${parameterList(name)}, { source: "high" })`;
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

/**
 * @param {string} name @param {History} history @param {unknown[]} values @param {string | null} source
 * @returns {Instance}
 */
function startInstance(name, history, values, source) {
  const row = TA_FUNCTIONS[name];
  if (run.phase === LOADING || history.capacity === 1)
    throw fault("ta has no bars here", "call it from onBar");
  const checked = checkParameters("ta", name, values);
  if (taInstances >= limits.ta_instances) {
    const help = "each distinct function, period and source is one, so do not compute periods from prices";
    throw overLimit("ta_instances", `ta.${name} would be ta instance ${taInstances + 1}`, help);
  }
  // The fill reads later bars. Were it to overflow the stack on some and not others, a script could tell.
  requireStack(FILL_FRAMES);
  taInstances++;
  const columns = Array.from({ length: row.outputs?.length ?? 1 }, () => history.column());
  const build = row.build(history, columns, ...checked);
  /** @param {number} from @param {number} to */
  const fill = (from, to) => build(sourceColumn(history, source ?? "close", from, to), from, to);
  fill(history.startFor(`ta.${name}`), history.end);
  history.fills.push(fill);
  return { values, source, columns };
}

/** Finds or starts the columns for a call. @param {string} name @param {History} history */
function instancesOf(name, history) {
  const usual = TA_FUNCTIONS[name].source ?? null;
  const count = Object.keys(TA_FUNCTIONS[name].parameters).length;
  /** @type {Map<unknown, Instance[]>} */
  const byFirst = new Map();
  return (/** @type {unknown[]} */ values, /** @type {string | undefined} */ given) => {
    if (usual === null && given !== undefined && given !== "close") {
      throw fault(`ta.${name} reads whole bars, so it takes no source "${given}"`, "leave source out");
    }
    const source = usual && (given ?? usual);
    const known = byFirst.get(values[0]) ?? [];
    for (let index = 0; index < known.length; index++) {
      const other = known[index];
      let same = 1;
      while (same < count && other.values[same] === values[same]) same++;
      if (same >= count && other.source === source) return other.columns;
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
  return (/** @type {unknown} */ n, /** @type {unknown} */ options, /** @type {unknown} */ surplus) => {
    let column = plain.get(n);
    if (options === undefined) {
      if (column === undefined) plain.set(n, (column = find([n], undefined)[0]));
      return column[history.at];
    }
    if (surplus !== undefined) warnOfSurplus(`ta.${name}(${parameterList(name)}, options)`);
    const { source, ago } = constantTaOptions.get(options) ?? readTaOptions(name, history, options);
    if (source !== undefined) column = (sourced[source] ??= new Map()).get(n);
    if (column === undefined) (source ? sourced[source] : plain).set(n, (column = find([n], source)[0]));
    const at = history.at - ago;
    return column[at > 0 ? at : 0];
  };
}

/**
 * Makes the function that reads one bar's result out of the columns.
 * @param {import("./table.js").TaFunction} row @returns {(columns: Float64Array[], at: number) => unknown}
 */
function resultReader({ outputs, isNullable }) {
  if (!outputs) return (columns, at) => columns[0][at];
  const count = outputs.length;
  return (columns, at) => {
    if (isNullable && columns[0][at] !== columns[0][at]) return null;
    /** @type {Record<string, number>} */
    const result = {};
    for (let index = 0; index < count; index++) result[outputs[index]] = columns[index][at];
    return result;
  };
}

/** @param {string} name @param {History} history */
function generalFunction(name, history) {
  const row = TA_FUNCTIONS[name];
  const [find, read] = [instancesOf(name, history), resultReader(row)];
  const types = Object.values(row.parameters);
  const count = types.length;
  const resolved = types.flatMap((type, index) => (type.resolve ? [{ ...type, index }] : []));
  const needsVolume = row.inputs?.includes("volume");
  return (/** @type {any[]} */ ...values) => {
    const options = values[count];
    const { source, ago } =
      options === undefined
        ? NO_TA_OPTIONS
        : (constantTaOptions.get(options) ?? readTaOptions(name, history, options));
    if (options !== undefined) {
      if (values[count + 1] !== undefined) warnOfSurplus(`ta.${name}(${parameterList(name)}, options)`);
      values.length = count;
    }
    const at = ago < history.at ? history.at - ago : 0;
    for (let each = 0; each < resolved.length; each++) {
      const { index, resolve } = resolved[each];
      values[index] = resolve?.(values[index]);
    }
    const columns = find(values, source);
    for (let each = 0; each < resolved.length; each++) {
      const { index, checkBar } = resolved[each];
      checkBar?.(values[index], history.time[at]);
    }
    if (needsVolume && history.volume[at] === 0 && Number.isNaN(columns[0][at])) noteNoVolume(name, history);
    return read(columns, at);
  };
}

let warnedOfVolume = false;

/** @param {string} name @param {History} history */
function noteNoVolume(name, history) {
  const kept = history.at - history.oldest();
  if (warnedOfVolume || kept !== Math.min(20, history.lookback)) return;
  warnedOfVolume = history.volume.subarray(history.oldest(), history.at).every((volume) => volume === 0);
  if (warnedOfVolume) warn("no_volume", `ta.${name} is NaN, because these bars have no volume`, here());
}

/** @param {import("./table.js").TaFunction} row */
function isOnePeriod({ parameters, inputs, outputs }) {
  const types = Object.values(parameters);
  return types.length === 1 && types[0] === PERIOD && !outputs && !inputs?.includes("volume");
}

/** @param {History} history */
export function taOf(history) {
  /** @type {Record<string, Function>} */
  const ta = {};
  for (const [name, row] of Object.entries(TA_FUNCTIONS)) {
    ta[name] = Object.freeze((isOnePeriod(row) ? onePeriodFunction : generalFunction)(name, history));
  }
  return Object.freeze(ta);
}
