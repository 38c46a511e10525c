// ctx.ta, and a timeframe's `ta`: the functions that read a call's value out of its instance.

import { warnOfSurplus } from "../context/mistakes.js";
import { here, warn } from "../engine/faults.js";
import { GIVEN, progress } from "../series/series.js";
import { crossFunction } from "./crosses.js";
import { Instances } from "./instances.js";
import { callWith, constantTaOptions, NO_TA_OPTIONS, readTaOptions } from "./options.js";
import { PERIOD } from "./parameters.js";
import { Sources } from "./sources.js";
import { CROSSES, describeParameter, TA_FUNCTIONS } from "./table.js";

/** @typedef {import("../context/history.js").History} History */
/** @typedef {import("./instances.js").Instance} Instance */

/** The usual call, `ta.ema(12)`, is one look-up. @param {string} name @param {Sources} sources */
function onePeriodFunction(name, sources) {
  const { history } = sources;
  const instances = new Instances(name, sources);
  /** @type {Map<unknown, Float64Array>} */
  const plain = new Map();
  /** @type {Map<unknown, Map<unknown, Instance>>} */
  const sourced = new Map();

  /** @param {unknown} n @param {unknown} source @param {number} ago */
  function findColumn(n, source, ago) {
    const instance = instances.find([n], source, ago);
    if (instance.isKept && source === undefined) plain.set(n, instance.columns[0]);
    else if (instance.isKept) sourced.set(source, (sourced.get(source) ?? new Map()).set(n, instance));
    return instance.columns[0];
  }

  return (/** @type {unknown} */ n, /** @type {unknown} */ options, /** @type {unknown} */ surplus) => {
    let column = plain.get(n);
    if (options === undefined) {
      if (column === undefined) column = findColumn(n, undefined, 0);
      return column[history.at];
    }
    if (surplus !== undefined) warnOfSurplus(callWith(name, "options"));
    const { source, ago } = constantTaOptions.get(options) ?? readTaOptions(name, history, options);
    if (source !== undefined) {
      const instance = sourced.get(source)?.get(n);
      column = instance && instance.latest.order < progress.computing ? instance.columns[0] : undefined;
    }
    if (column === undefined) column = findColumn(n, source, ago);
    const at = history.at - ago;
    return column[at > 0 ? at : 0];
  };
}

/**
 * Makes the function that reads one bar's result out of the columns.
 * @param {import("./table.js").TaFunction} row @returns {(columns: Float64Array[], at: number) => unknown}
 */
function resultReader({ outputs, isNullable, isBoolean }) {
  if (!outputs) return isBoolean ? (columns, at) => columns[0][at] === 1 : (columns, at) => columns[0][at];
  const count = outputs.length;
  return (columns, at) => {
    if (isNullable && columns[0][at] !== columns[0][at]) return null;
    /** @type {Record<string, number | boolean>} */
    const result = {};
    for (let index = 0; index < count; index++) result[outputs[index]] = columns[index][at];
    if (isBoolean) result[outputs[count - 1]] = columns[count - 1][at] === 1;
    return result;
  };
}

/** @param {string} name @param {Sources} sources */
function generalFunction(name, sources) {
  const { history } = sources;
  const row = TA_FUNCTIONS[name];
  const [instances, read] = [new Instances(name, sources), resultReader(row)];
  const types = Object.values(row.parameters);
  const count = types.length;
  const resolved = types.flatMap((type, index) =>
    type.resolve ? [{ ...type, index, what: describeParameter("ta", name, index) }] : [],
  );
  const needsVolume = row.inputs?.includes("volume");
  const mayRepeat = resolved.length === 0 && !needsVolume;
  /** The first call whose result has no other input than its arguments. Most functions get only that one. */
  let usual = /** @type {{ given: unknown[], columns: Float64Array[], ago: number } | null} */ (null);
  /** @type {(...given: unknown[]) => unknown} */
  return (a, b, c, d, e, f) => {
    if (usual !== null) {
      const { given, columns, ago } = usual;
      if (
        a === given[0] &&
        b === given[1] &&
        c === given[2] &&
        d === given[3] &&
        e === given[4] &&
        f === undefined
      )
        return read(columns, ago < history.at ? history.at - ago : 0);
    }
    /** @type {any[]} */
    const values = [a, b, c, d, e, f];
    const options = values[count];
    const { source, ago, ties } =
      options === undefined
        ? NO_TA_OPTIONS
        : (constantTaOptions.get(options) ?? readTaOptions(name, history, options));
    if (options !== undefined && values[count + 1] !== undefined) warnOfSurplus(callWith(name, "options"));
    values[count] = ties;
    const at = ago < history.at ? history.at - ago : 0;
    for (let each = 0; each < resolved.length; each++) {
      const { index, resolve, what } = resolved[each];
      values[index] = resolve?.(values[index], what, sources);
    }
    const { columns, isKept, latest } = instances.find(values, source, ago);
    if (usual === null && mayRepeat && isKept && latest.order === GIVEN) {
      if (options === undefined || constantTaOptions.has(options))
        usual = { given: [a, b, c, d, e], columns, ago };
    }
    for (let each = 0; each < resolved.length; each++) {
      const { index, checkBar } = resolved[each];
      checkBar?.(values[index], history.time[at]);
    }
    if (needsVolume && history.volume[at] === 0 && !columns[0][at])
      noteNoVolume(name, history, columns[0][at]);
    return read(columns, at);
  };
}

let warnedOfVolume = false;

/** @param {string} name @param {History} history @param {number} value */
function noteNoVolume(name, history, value) {
  const kept = history.at - history.oldest();
  if (warnedOfVolume || kept !== Math.min(20, history.lookback)) return;
  warnedOfVolume = history.volume.subarray(history.oldest(), history.at).every((volume) => volume === 0);
  if (warnedOfVolume) warn("no_volume", `ta.${name} is ${value}, because these bars have no volume`, here());
}

/** @param {import("./table.js").TaFunction} row */
function isOnePeriod({ parameters, inputs, outputs, isBoolean }) {
  const types = Object.values(parameters);
  return types.length === 1 && types[0] === PERIOD && !outputs && !isBoolean && !inputs?.includes("volume");
}

/** @param {History} history */
export function taOf(history) {
  const sources = new Sources(history);
  /** @type {Record<string, Function>} */
  const ta = {};
  for (const [name, row] of Object.entries(TA_FUNCTIONS)) {
    const make = CROSSES.includes(name)
      ? crossFunction
      : isOnePeriod(row)
        ? onePeriodFunction
        : generalFunction;
    ta[name] = Object.freeze(make(name, sources));
  }
  return Object.freeze(ta);
}
