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

export const LISTS = /** @type {const} */ (["carried", "created", "ended", "active"]);
const LIFECYCLE_FIELDS = fieldSet("outputId", "at");

/** @param {Entry} a @param {Entry} b */
const bySerial = (a, b) => a.serial - b.serial;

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
    if (entries[entries.length - 1] === entry) {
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

  /** @param {number} at */
  lifecycle(at) {
    if (at === bars.time[bars.at]) {
      return { carried: this.carried(at), created: this.created(at), ended: this.endedOn(at), active: this.items.slice() };
    }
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

  /** One list alone, where the caller reads no other. @param {typeof LISTS[number]} name @param {number} at */
  list(name, at) {
    if (at !== bars.time[bars.at]) return this.lifecycle(at)[name];
    if (name === "ended") return this.lastEnding === at ? this.endedOn(at) : [];
    return name === "carried" ? this.carried(at) : name === "created" ? this.created(at) : this.items.slice();
  }

  /** @param {number} now */
  endedNow(now) {
    const { ended } = this;
    let from = ended.length;
    while (from > 0 && ended[from - 1].final?.endedAt === now) from--;
    return ended.length - from > 1 ? ended.slice(from).sort(bySerial) : ended.slice(from);
  }

  /** @param {number} now */
  endedOn(now) {
    return this.lastEnding === now ? this.endedNow(now).map((entry) => entry.final) : [];
  }

  /** How many of the active items are from earlier bars. @param {number} now */
  older(now) {
    const { items } = this;
    let count = items.length;
    while (count > 0 && items[count - 1].createdAt === now) count--;
    return count;
  }

  /** @param {number} now */
  carried(now) {
    return this.withEnded(0, this.older(now), now, false);
  }

  /** @param {number} now */
  created(now) {
    return this.withEnded(this.older(now), this.items.length, now, true);
  }

  /** Some active items, and in their places those that ended now. @param {number} from @param {number} to @param {number} now @param {boolean} areNew */
  withEnded(from, to, now, areNew) {
    const items = this.items.slice(from, to);
    if (this.lastEnding !== now) return items;
    for (const entry of this.endedNow(now).reverse()) {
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

/** @param {unknown} at @returns {number} */
export function checkLifecycleTime(at) {
  const now = bars.time[bars.at];
  if (at === now) return now;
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
    return findLedger(outputId).lifecycle(checkLifecycleTime(at));
  };
  ledgerFinders.set(lifecycle, findLedger);
  return Object.freeze(lifecycle);
}
