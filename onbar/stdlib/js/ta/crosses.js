// crossover, crossunder and cross. They read two bars of their arguments, and so need no instance.

import { warnOfSurplus } from "../context/mistakes.js";
import { bars } from "../context/history.js";
import { fault, hereWithCallers } from "../engine/faults.js";
import { progress } from "../series/series.js";
import { callWith, constantTaOptions, readTaOptions } from "./options.js";

/** @typedef {import("../series/series.js").Series} Series */
/** @typedef {{ lastBar: number }} Level */

/** How many more numbers one call may take after its first bar, as a loop that ends early does. */
const MOST_LATE_LEVELS = 16;

/** The fixed numbers, each with the bar on which it was last passed. @type {Map<number, Level>} */
const levels = new Map();
/** By the place of a call and of its callers. @type {Map<string, { firstBar: number, levels: Level[], late: number }>} */
const sites = new Map();

/**
 * A number is fixed unless it takes the place of the numbers that the same call was given on earlier bars.
 * Finding the call is slow, so only a number that is new is judged.
 * @param {string} name @param {number} number
 */
function newLevel(name, number) {
  const bar = bars.base + bars.at;
  const place = hereWithCallers();
  const site = sites.get(place) ?? { firstBar: bar, levels: [], late: 0 };
  const joinsOthers = () =>
    site.levels.some((level) => level.lastBar === bar) && site.late++ < MOST_LATE_LEVELS;
  if (!Number.isFinite(number) || (site.firstBar !== bar && !joinsOthers())) {
    throw fault(
      `b in ta.${name}(a, b) is a number that changes from bar to bar, so its value on the bar before is unknown`,
      'declare it at the top level, as in const slow = series.declare({ id: "slow", compute: (ctx) => ' +
        `ctx.ta.ema(20) }), and write ta.${name}(a, slow)`,
    );
  }
  const level = { lastBar: bar };
  sites.set(place, site);
  site.levels.push(level);
  levels.set(number, level);
  return level;
}

/** @param {string} name @param {import("./sources.js").Sources} sources */
export function crossFunction(name, sources) {
  const { history, known } = sources;
  const [whatA, whatB] = ["a", "b"].map((parameter) => `${parameter} in ta.${name}(a, b)`);
  const [over, under] = [name !== "crossunder", name !== "crossover"];
  // The last call's arguments, as they are mostly the same.
  /** @type {unknown} */ let lastA = NaN;
  /** @type {unknown} */ let lastB = NaN;
  /** @type {Float64Array} */ let first;
  /** @type {Float64Array | null} */ let second;
  /** @type {Level} */ let level;
  /** @type {Series} */ let latest;

  /** @param {unknown} a @param {unknown} b */
  function select(a, b) {
    lastA = NaN;
    latest = known.get(a) ?? sources.find(whatA, a);
    first = latest.column;
    second = null;
    if (typeof b === "number") level = levels.get(b) ?? newLevel(name, b);
    else {
      const other = known.get(b) ?? sources.find(whatB, b);
      second = other.column;
      if (other.order > latest.order) latest = other;
    }
    lastA = a;
    lastB = b;
  }

  /** By the rule for NaN, the bar before is the last on which both had a value. @param {number} at @param {number} b */
  function gapBefore(at, b) {
    for (let i = at - 1, oldest = Math.max(history.oldest() - 1, 0); i >= oldest; i--) {
      const gap = first[i] - (second === null ? b : second[i]);
      if (gap === gap) return gap;
    }
    return NaN;
  }

  return (
    /** @type {unknown} */ a,
    /** @type {any} */ b,
    /** @type {unknown} */ options,
    /** @type {unknown} */ surplus,
  ) => {
    let at = history.at;
    let ago = 0;
    if (options !== undefined) {
      if (surplus !== undefined) warnOfSurplus(callWith(name, "options"));
      const read = constantTaOptions.get(options) ?? readTaOptions(name, history, options);
      if (read.source !== undefined)
        throw fault(`ta.${name} reads its arguments, so it takes no source`, "leave source out");
      ago = read.ago;
      at = ago < at ? at - ago : 0;
    }
    if (a !== lastA || b !== lastB) select(a, b);
    if (latest.order >= progress.computing) latest.requirePast(ago);
    const now = first[at] - (second ? second[at] : b);
    if (!second) level.lastBar = bars.base + bars.at;
    if (!(now > 0 ? over : now < 0 && under)) return false;
    let before = first[at - 1] - (second === null ? b : second[at - 1]);
    if (before !== before) before = gapBefore(at, b);
    return now > 0 ? before <= 0 : before >= 0;
  };
}
