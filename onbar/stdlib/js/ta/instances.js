// Each distinct call of a ta function is an instance: columns that are filled from then on.
//
// An instance on prices is filled a slice ahead, and one on a series as soon as the series has its value. A
// function over a plain window needs no instance, so a length that comes and goes is worked out on the spot.

import { requireStack } from "../engine/engines.js";
import { bars } from "../context/history.js";
import { fault, here, overLimit, warn } from "../engine/faults.js";
import { limits } from "../engine/state.js";
import { GIVEN, progress, Series } from "../series/series.js";
import { checkParameters, TA_FUNCTIONS } from "./table.js";

/**
 * @typedef {object} Instance
 * @property {unknown[]} values
 * @property {unknown} source A name, or a series' handle.
 * @property {Series} latest Of the series that it reads, the last to be computed.
 * @property {Float64Array[]} columns
 * @property {boolean} isKept Otherwise the columns hold only the value that was asked for.
 */

/** @type {Instance[]} */
const NO_INSTANCES = [];
const FILL_FRAMES = 200;
/** So many lengths of one function are taken to be fixed, and get an instance when they are first seen. */
const FIXED_LENGTHS = 8;
const MOST_TALLIES = 1000;
/** The builders' own scratch columns come before this one. */
const FIRST_RESULT_SCRATCH = 4;

/** Instances of functions over a window only save time, so they are counted apart. */
const counts = { needed: 0, optional: 0 };

/** @param {string} name */
function tooMany(name) {
  const help =
    "each distinct function, period and source is one; only a function over a plain window, such as sma or " +
    "highest, takes a length that changes from bar to bar";
  return overLimit("ta_instances", `ta.${name} would be ta instance ${limits.ta_instances + 1}`, help);
}

/** @param {unknown} value @returns {value is Series} */
const isSeries = (value) => value instanceof Series;

/** @param {Float64Array[]} columns @param {number} i */
function hasGapAt(columns, i) {
  for (let index = 0; index < columns.length; index++)
    if (columns[index][i] !== columns[index][i]) return true;
  return false;
}

/**
 * The one rule for NaN: a bar on which an input is NaN gives NaN, and is hidden from the function.
 * @param {import("./indicators.js").Fill} fill @param {Float64Array} source @param {Float64Array[]} gappy
 * @param {Float64Array[]} columns @returns {(from: number, to: number) => void}
 */
function leavingOutGaps(fill, source, gappy, columns) {
  if (gappy.length === 0) return (from, to) => fill(source, from, to);
  const [first, second = first] = gappy;
  return (from, to) => {
    for (let i = from; i < to; i++) {
      if (first[i] === first[i] && second[i] === second[i]) continue;
      fill(source, from, i);
      for (let index = 0; index < columns.length; index++) columns[index][i] = NaN;
      from = i + 1;
    }
    fill(source, from, to);
  };
}

/** The instances of one function on one history. */
export class Instances {
  /** @type {Map<unknown, Instance[]>} */
  byFirst = new Map();
  count = 0;
  /** The index of the bar on which the function was first called. */
  firstBar = -1;
  /** For calls that have no instance: when each was first seen, and how many values it has read since. */
  tallies = /** @type {Map<string, { since: number, work: number }>} */ (new Map());

  /** @param {string} name @param {import("./sources.js").Sources} sources */
  constructor(name, sources) {
    this.name = name;
    this.row = TA_FUNCTIONS[name];
    this.usualSource = this.row.source ?? "close";
    this.sources = sources;
    this.history = sources.history;
    this.arity = Object.keys(this.row.parameters).length + (this.row.hasTies ? 1 : 0);
  }

  /**
   * @param {unknown[]} values @param {unknown} given The option `source`. @param {number} ago
   * @returns {Instance}
   */
  find(values, given, ago) {
    const named = given === undefined ? this.usualSource : given;
    const arity = this.arity;
    const known = this.byFirst.get(arity && values[0]) ?? NO_INSTANCES;
    for (let index = 0; index < known.length; index++) {
      const other = known[index];
      let same = 1;
      while (same < arity && other.values[same] === values[same]) same++;
      if (same < arity || other.source !== named) continue;
      if (other.latest.order >= progress.computing) other.latest.requirePast(ago);
      return other;
    }
    return this.#make(values, named, ago);
  }

  /** @param {unknown[]} values @param {unknown} named The source. @param {number} ago @returns {Instance} */
  #make(values, named, ago) {
    const { name, row, history } = this;
    if (row.source === undefined && named !== "close") {
      const reads = row.inputs ? "reads whole bars" : "reads its arguments";
      throw fault(`ta.${name} ${reads}, so it takes no source`, "leave source out");
    }
    const source = this.sources.find("source", named);
    const checked = [
      ...checkParameters("ta", name, values),
      ...(row.hasTies ? [values[this.arity - 1]] : []),
    ];
    const read = [source, ...checked.filter(isSeries)];
    const latest = read.reduce((a, b) => (b.order > a.order ? b : a));
    if (latest.order >= progress.computing) latest.requirePast(ago);
    const gappy = row.seesGaps ? [] : read.filter((each) => each.hasGaps).map((each) => each.column);
    /** @param {Float64Array[]} columns */
    const filler = (columns) =>
      leavingOutGaps(row.build(history, columns, ...checked), source.column, gappy, columns);
    const width = { length: row.outputs?.length ?? 1 };
    const span = row.span?.(...checked);
    const isFirst = this.firstBar < 0 || this.firstBar === bars.base + bars.at;
    if (this.firstBar < 0) this.firstBar = bars.base + bars.at;

    // So many lengths on one bar come from a loop, and working each out on every bar would not end in time.
    if (isFirst && this.count >= limits.ta_instances) throw tooMany(name);
    if (span !== undefined && !this.#isWorthKeeping(checked, source, span, isFirst)) {
      const columns = Array.from(width, (_, index) => history.scratch(FIRST_RESULT_SCRATCH + index));
      const at = Math.max(history.at - ago, 0);
      const from = this.#windowStart(at, span, gappy);
      if (from > at) for (const column of columns) column[at] = NaN;
      else if (row.overWindow && !gappy.length && at - from + 1 === span)
        columns[0][at] = row.overWindow(source.column, from, at + 1);
      else filler(columns)(from, at + 1);
      return { values, source: named, latest, columns, isKept: false };
    }

    if (span === undefined && counts.needed >= limits.ta_instances) throw tooMany(name);
    // The fill reads later bars. Were it to overflow the stack on some and not others, a script could tell.
    requireStack(FILL_FRAMES);
    counts[span === undefined ? "needed" : "optional"]++;
    const columns = Array.from(width, () => history.column());
    const fill = filler(columns);
    const loses = isFirst || span === undefined || span + ago > history.lookback;
    const from = loses ? history.startFor(`ta.${name}`) : history.oldest();
    fill(from, Math.max(from, latest.end()));
    (latest.order === GIVEN ? history : latest).fills.push(fill);
    const instance = { values, source: named, latest, columns, isKept: true };
    const key = this.arity && values[0];
    this.byFirst.set(key, [...(this.byFirst.get(key) ?? []), instance]);
    this.count++;
    return instance;
  }

  /**
   * An instance costs a step on every bar, so a call gets one once it has cost more than that without.
   * @param {unknown[]} checked @param {Series} source @param {number} span @param {boolean} isFirst
   */
  #isWorthKeeping(checked, source, span, isFirst) {
    const { history, tallies } = this;
    const index = history.base + history.at;
    if (counts.optional >= limits.ta_instances) return false;
    if (isFirst || (index <= history.lookback && (this.count < FIXED_LENGTHS || span > history.lookback)))
      return true;
    const key = [source, ...checked].map((each) => (isSeries(each) ? each.name : each)).join();
    if (tallies.size >= MOST_TALLIES) tallies.clear();
    const tally = tallies.get(key) ?? { since: index, work: 0 };
    tallies.set(key, tally);
    // Setting up a call costs about as much as reading 50 values.
    tally.work += Math.min(span, index) + 50;
    return tally.work > 2 * (history.at - history.oldest() + index - tally.since + 50);
  }

  /**
   * Where the last `span` values up to `at` begin, or the bars do. It is past `at` if they are not all kept.
   * @param {number} at @param {number} span @param {Float64Array[]} gappy
   */
  #windowStart(at, span, gappy) {
    const { history } = this;
    const oldest = history.oldest();
    let from = at - span + 1;
    if (gappy.length) {
      let missing = span;
      for (from = at; from >= oldest; from--) if (!hasGapAt(gappy, from) && --missing === 0) break;
    }
    if (from >= oldest) return from;
    if (history.base + oldest === 0) return span > history.lookback + 1 ? at + 1 : oldest;
    const message = `ta.${this.name} is NaN where its length reaches beyond the ${history.lookback} bars still kept; raise lookbackBars`;
    warn("late_start", message, here());
    return at + 1;
  }
}
