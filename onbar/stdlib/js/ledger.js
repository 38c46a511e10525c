// One output's hlines or ranges, and how they stood on each bar still kept. Items are frozen, and shared.

import { checkFields, fieldSet, wrong } from "./arguments.js";
import { fault } from "./faults.js";
import { bars } from "./history.js";
import { firstPassing } from "./schedules.js";

/** @typedef {Readonly<Record<string, any>>} Item */
/**
 * @typedef {object} Entry
 * @property {number} serial
 * @property {Item} item As it is, or was just before it ended.
 * @property {Item | null} final
 * @property {number} since The time from which `item` holds.
 * @property {{ since: number, item: Item }[] | null} earlier
 * @property {any} own For whoever keeps the ledger.
 */

const ALL_LISTS = 15;
const LIFECYCLE_FIELDS = fieldSet("outputId", "at");

/** @param {Entry} a @param {Entry} b */
const bySerial = (a, b) => a.serial - b.serial;
/** @param {Entry} entry */
const finalOf = (entry) => entry.final;

/**
 * An hline has no bottom.
 * @param {string} key @param {number} top @param {number | null} bottom @param {string | null} label @param {unknown} data
 * @param {number} start @param {number} createdAt @param {number | null} endedAt @param {string | null} endReason
 * @returns {Item}
 */
export function makeItem(key, top, bottom, label, data, start, createdAt, endedAt, endReason) {
  return Object.freeze(
    bottom === null
      ? { key, price: top, label, data, start, createdAt, endedAt, endReason }
      : { key, top, bottom, label, data, start, createdAt, endedAt, endReason },
  );
}

export class Ledger {
  /** The active ones, oldest first. @type {Entry[]} */
  entries = [];
  /** Their items, ready to be copied. @type {Item[]} */
  items = [];
  /** In the order of their ending. @type {Entry[]} */
  ended = [];
  lastEnding = -Infinity;

  /** @param {number} serial @param {Item} item @param {unknown} own */
  create(serial, item, own) {
    /** @type {Entry} */
    const entry = { serial, item, final: null, since: item.createdAt, earlier: null, own };
    this.entries.push(entry);
    this.items.push(item);
    return entry;
  }

  /** @param {Entry} entry @param {Item} item @param {number} time */
  update(entry, item, time) {
    if (entry.since < time) {
      const earlier = (entry.earlier ??= []);
      earlier.push({ since: entry.since, item: entry.item });
      // One a bar at most, so the older half is out of reach.
      if (earlier.length > 2 * bars.lookback + 2) earlier.splice(0, bars.lookback + 1);
    }
    entry.item = this.items[this.entries.lastIndexOf(entry)] = item;
    entry.since = time;
  }

  /** @param {Entry} entry @param {number} time @param {string} reason */
  end(entry, time, reason) {
    const { entries, items } = this;
    const { key, price, top = price, bottom = null, label, data, start, createdAt } = entry.item;
    entry.final = makeItem(key, top, bottom, label, data, start, createdAt, time, reason);
    if (entries.at(-1) === entry) {
      entries.pop();
      items.pop();
    } else {
      const index = entries.indexOf(entry);
      entries.splice(index, 1);
      items.splice(index, 1);
    }
    this.ended.push(entry);
    this.lastEnding = time;
  }

  forgetOld() {
    const oldest = bars.time[bars.oldest()];
    const count = firstPassing(this.ended, (entry) => entry.final?.endedAt >= oldest);
    if (count * 2 > this.ended.length) this.ended = this.ended.slice(count);
  }

  /** @param {unknown} given @param {number} lists A bit for each list that the caller reads. */
  lifecycle(given, lists) {
    const now = bars.time[bars.at];
    if (given === now) {
      return {
        carried: lists & 1 ? this.withEnded(0, this.older(now), now, false) : null,
        created: lists & 2 ? this.withEnded(this.older(now), this.items.length, now, true) : null,
        ended: lists & 4 ? (this.lastEnding === now ? this.endedNow(now).map(finalOf) : []) : null,
        active: lists & 8 ? this.items.toSpliced(0, 0) : null,
      };
    }
    const at = checkEarlierTime(given, now);
    const ended = this.ended.slice(firstPassing(this.ended, (entry) => entry.final?.endedAt >= at));
    const alive = [...this.entries, ...ended].filter((entry) => entry.item.createdAt <= at).sort(bySerial);
    const items = alive.map((entry) => itemAsOf(entry, at));
    return {
      carried: items.filter((item) => item.createdAt < at),
      created: items.filter((item) => item.createdAt === at),
      ended: items.filter((item) => item.endedAt !== null),
      active: items.filter((item) => item.endedAt === null),
    };
  }

  /** @param {number} now */
  endedNow(now) {
    const { ended } = this;
    let from = ended.length;
    while (from > 0 && ended[from - 1].final?.endedAt === now) from--;
    return ended.length - from > 1 ? ended.slice(from).sort(bySerial) : ended.slice(from);
  }

  /** How many of the active items are from earlier bars. @param {number} now */
  older(now) {
    const { items } = this;
    let count = items.length;
    while (count > 0 && items[count - 1].createdAt === now) count--;
    return count;
  }

  /** Some active items, and in their places those that ended now. @param {number} from @param {number} to @param {number} now @param {boolean} areNew */
  withEnded(from, to, now, areNew) {
    // In this engine toSpliced copies ten times as fast as slice.
    const items = from ? this.items.toSpliced(0, from) : this.items.toSpliced(to);
    if (this.lastEnding !== now) return items;
    const ended = this.endedNow(now);
    for (let index = ended.length - 1; index >= 0; index--) {
      const entry = ended[index];
      if ((entry.item.createdAt === now) !== areNew) continue;
      const place = firstPassing(this.entries, (other) => other.serial > entry.serial);
      items.splice(place - from, 0, /** @type {Item} */ (entry.final));
    }
    return items;
  }
}

/** @param {Entry} entry @param {number} at @returns {Item} */
function itemAsOf({ item, final, since, earlier }, at) {
  if (final !== null && final.endedAt <= at) return final;
  if (since <= at || earlier === null) return item;
  return earlier[firstPassing(earlier, (version) => version.since > at) - 1].item;
}

/** @param {unknown} at @param {number} now @returns {number} */
function checkEarlierTime(at, now) {
  const isEarly = bars.base + bars.at < bars.lookback;
  // ctx.bar(n).time is NaN before the first bar, where there are no items.
  if (at !== at && isEarly) return -Infinity;
  if (typeof at !== "number" || at - at !== 0) throw wrong("at in lifecycle", "a bar's time, such as ctx.time", at);
  if (at > now) throw fault(`at in lifecycle is ${at}, later than ctx.time (${now})`, "pass ctx.time, or an earlier bar's");
  if (!isEarly && at < bars.time[bars.oldest()]) {
    const message = `at in lifecycle is ${at}, more than lookbackBars (${bars.lookback}) bars back`;
    throw fault(message, "pass a later bar's time, or raise lookbackBars in meta");
  }
  return at;
}

/** The ledger behind each `lifecycle` function, by output id. @type {Map<unknown, (outputId: unknown) => Ledger>} */
const ledgerFinders = new Map();

/** @param {(outputId: unknown) => Ledger} findLedger */
export function lifecycleFunction(findLedger) {
  /** @param {unknown} options */
  const lifecycle = (options) => {
    const { outputId, at } = checkFields("the argument of lifecycle", options, LIFECYCLE_FIELDS);
    return findLedger(outputId).lifecycle(at, ALL_LISTS);
  };
  ledgerFinders.set(lifecycle, findLedger);
  return Object.freeze(lifecycle);
}

/**
 * The linker calls this in place of `owner.lifecycle({ outputId, at })`, where it can tell which lists are read.
 * @param {any} owner @param {unknown} outputId @param {unknown} at @param {number} lists
 */
export function lifecycleOf(owner, outputId, at, lists) {
  const { lifecycle } = owner;
  const findLedger = ledgerFinders.get(lifecycle);
  if (findLedger !== undefined) return findLedger(outputId).lifecycle(at, lists);
  return Reflect.apply(lifecycle, owner, [{ outputId, at }]);
}
