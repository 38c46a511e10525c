// Finds the items that a new bar ends, for the modes that go by the bars.

import { textOf } from "../engine/function_text.js";
import { wrong } from "../context/arguments.js";
import { bars } from "../context/history.js";
import { firstPassing } from "../time/schedules.js";

/** @typedef {import("./ledger.js").Entry} Entry */
/**
 * @typedef {object} Watch
 * @property {(at: number) => void} step Ends the items that the bar at this position ends.
 * @property {boolean} [runsScript]
 * @property {(entry: Entry) => void} [add]
 * @property {(entry: Entry) => void} [remove]
 */

/** @typedef {(entry: Entry) => void} Close */

/** Entries in the order of a level, so that a bar that reaches none of them costs one comparison. */
class LevelQueue {
  /** @type {number[]} */
  levels = [];
  /** @type {Entry[]} */
  entries = [];
  highest = -Infinity;

  /** @param {Entry} entry @param {number} level */
  add(entry, level) {
    if (level >= this.highest) {
      this.levels.push((this.highest = level));
      this.entries.push(entry);
      return;
    }
    const place = firstPassing(this.levels, (other) => other > level);
    this.levels.splice(place, 0, level);
    this.entries.splice(place, 0, entry);
  }

  /** @param {Entry} entry */
  remove(entry) {
    const place = this.entries.indexOf(entry);
    if (place < 0) return;
    this.levels.splice(place, 1);
    this.entries.splice(place, 1);
    this.highest = this.levels.at(-1) ?? -Infinity;
  }

  pop() {
    const { levels } = this;
    levels.pop();
    this.highest = levels.length ? levels[levels.length - 1] : -Infinity;
    return /** @type {Entry} */ (this.entries.pop());
  }
}

/** @param {Close} close @returns {Watch} */
export function touchWatch(close) {
  // Items under the price, by their tops; and items over it, by their bottoms, negated.
  const [under, over] = [new LevelQueue(), new LevelQueue()];
  /** @param {Entry} entry */
  const topOf = ({ item }) => item.top ?? item.price;
  /** @param {Entry} entry */
  const bottomOf = ({ item }) => item.bottom ?? item.price;
  return {
    add: (entry) => under.add(entry, topOf(entry)),
    remove(entry) {
      under.remove(entry);
      over.remove(entry);
    },
    step(at) {
      const high = bars.high[at];
      const low = bars.low[at];
      if (under.highest < low && over.highest < -high) return;
      const reached = [];
      while (under.highest >= low) reached.push(under.pop());
      while (over.highest >= -high) reached.push(over.pop());
      for (const entry of reached) {
        if (bottomOf(entry) > high) over.add(entry, -bottomOf(entry));
        else if (topOf(entry) < low) under.add(entry, topOf(entry));
        else close(entry);
      }
    },
  };
}

/**
 * @param {import("./ledger.js").Ledger} ledger @param {number} count @param {Close} close @returns {Watch}
 */
export function ageWatch(ledger, count, close) {
  /** @type {WeakMap<Entry, number>} */
  const lastBars = new WeakMap();
  return {
    add: (entry) => void (lastBars.has(entry) || lastBars.set(entry, bars.base + bars.at + count)),
    step(at) {
      const { entries } = ledger;
      while (entries.length && /** @type {number} */ (lastBars.get(entries[0])) <= bars.base + at)
        close(entries[0]);
    },
  };
}

/**
 * @param {import("./ledger.js").Ledger} ledger @param {Function} test @param {object} ctx
 * @param {(thrown: unknown) => void} onThrow @param {Close} close @returns {Watch}
 */
export function functionWatch(ledger, test, ctx, onThrow, close) {
  const { entries } = ledger;
  return {
    runsScript: true,
    step() {
      const items = ledger.shared();
      /** @type {Entry[] | null} */
      let found = null;
      for (let index = 0, count = items.length; index < count; index++) {
        try {
          const verdict = test(ctx, items[index]);
          if (!verdict) continue;
          if (verdict !== true) throw wrong("what invalidateWhen returns", "true or false", verdict);
          (found ??= []).push(entries[index]);
        } catch (thrown) {
          onThrow(thrown);
          break;
        }
      }
      found?.forEach(close);
    },
  };
}


/**
 * The functions that the linker found to be one comparison, `ctx[price] operator item[edge]`, by source.
 * @type {Map<string, { price: "open" | "high" | "low" | "close", operator: string, edge: string }>}
 */
export const comparisons = new Map();

/**
 * The usual `invalidateWhen` compares a price of the bar with an edge of the item, and does nothing else.
 * It then need not be called for each item on each bar.
 * @param {Function} test @param {string} kind @param {Close} close @returns {Watch | null}
 */
export function comparisonWatch(test, kind, close) {
  const found = comparisons.get(textOf(test));
  if (!found || (found.edge === "price") !== (kind === "hline")) return null;
  const { price, operator, edge } = found;
  const column = bars[price];
  const sign = operator.startsWith("<") ? 1 : -1;
  const orEqual = operator.endsWith("=");
  const queue = new LevelQueue();
  return {
    add: (entry) => queue.add(entry, sign * entry.item[edge]),
    remove: (entry) => queue.remove(entry),
    step(at) {
      const level = sign * column[at];
      if (level > queue.highest) return;
      while (level < queue.highest || (orEqual && level === queue.highest)) close(queue.pop());
    },
  };
}
