// One output's hlines or ranges, and how they stood on each bar still kept. Items are frozen, and shared.

import { checkFields, fieldSet, wrong } from "../context/arguments.js";
import { bars } from "../context/history.js";
import { fault } from "../engine/faults.js";
import { firstPassing } from "../time/schedules.js";

/** @typedef {Record<string, any>} Item */
/** @typedef {"carried" | "created" | "ended" | "active"} ListName */
/**
 * @typedef {object} Entry
 * @property {number} serial
 * @property {Item} item As it is, or was just before it ended; or `final` itself, if nothing saw it active.
 * @property {Item | null} final
 * @property {{ since: number, item: Item }[] | null} versions Once it has been updated; the last is `item`.
 * @property {any} own Private state of the ledger's owner.
 */

const LIFECYCLE_FIELDS = fieldSet("outputId", "at");

/** Earlier states and ended items are kept unless the source proves that it never asks for them. */
export const pastItems = { areKept: true };

/** @param {Entry} a @param {Entry} b */
const bySerial = (a, b) => a.serial - b.serial;
/** @param {Entry} entry */
const finalOf = (entry) => entry.final;

/**
 * An hline has no bottom. The ledger freezes an item before anything else sees it.
 * @param {string} key @param {number} top @param {number | null} bottom @param {string | null} label
 * @param {unknown} data @param {number} start @param {number} createdAt @returns {Item}
 */
export function makeItem(key, top, bottom, label, data, start, createdAt) {
  return bottom === null
    ? { key, price: top, label, data, start, createdAt, endedAt: null, endReason: null }
    : { key, top, bottom, label, data, start, createdAt, endedAt: null, endReason: null };
}

/** @param {Item} item */
const activeCopy = (item) =>
  makeItem(
    item.key,
    item.top ?? item.price,
    item.bottom ?? null,
    item.label,
    item.data,
    item.start,
    item.createdAt,
  );

export class Ledger {
  /** The active ones, oldest first. @type {Entry[]} */
  entries = [];
  /** Their items, ready to be copied. @type {Item[]} */
  items = [];
  /** The ended entries, in the order of their ending. @type {Entry[]} */
  ended = [];
  lastEnding = -Infinity;
  /** The entries that ended at a given time. @type {Entry[]} */
  lastEnded = [];
  /** Active items with a lower serial are frozen. Freezing is slow, and many are never read while active. */
  firstUnseen = 0;

  /** The active items, fit to be seen by a definition. */
  shared() {
    const { entries, items, firstUnseen } = this;
    const last = entries.length - 1;
    if (last < 0 || entries[last].serial < firstUnseen) return items;
    for (let index = last; index >= 0 && entries[index].serial >= firstUnseen; index--)
      Object.freeze(items[index]);
    this.firstUnseen = entries[last].serial + 1;
    return items;
  }

  /** @param {number} serial @param {Item} item @param {unknown} own */
  create(serial, item, own) {
    /** @type {Entry} */
    const entry = { serial, item, final: null, versions: null, own };
    this.entries.push(entry);
    this.items.push(item);
    return entry;
  }

  /** @param {Entry} entry @param {Item} item @param {number} time */
  update(entry, item, time) {
    Object.freeze(item);
    if (pastItems.areKept) this.keepVersion(entry, item, time);
    entry.item = this.items[this.entries.lastIndexOf(entry)] = item;
  }

  /** @param {Entry} entry @param {Item} item @param {number} time */
  keepVersion(entry, item, time) {
    Object.freeze(entry.item);
    const versions = (entry.versions ??= [{ since: entry.item.createdAt, item: entry.item }]);
    if (versions[versions.length - 1].since === time) versions.pop();
    versions.push({ since: time, item });
    // An item gains one version a bar at most, so the older half lies beyond the lookback.
    if (versions.length > 2 * bars.lookback + 2) versions.splice(0, bars.lookback + 1);
  }

  /** @param {Entry} entry @param {number} time @param {string} reason */
  end(entry, time, reason) {
    const { entries, items } = this;
    const isUnseen = entry.serial >= this.firstUnseen && Object.isExtensible(entry.item);
    const final = isUnseen ? entry.item : activeCopy(entry.item);
    final.endedAt = time;
    final.endReason = reason;
    entry.final = Object.freeze(final);
    if (entries[entries.length - 1] === entry) {
      entries.pop();
      items.pop();
    } else {
      const index = entries.indexOf(entry);
      entries.splice(index, 1);
      items.splice(index, 1);
    }
    if (pastItems.areKept) this.ended.push(entry);
    if (this.lastEnding === time) this.lastEnded.push(entry);
    else this.lastEnded = [entry];
    this.lastEnding = time;
  }

  forgetOld() {
    const oldest = bars.time[bars.oldest()];
    const count = firstPassing(this.ended, (entry) => entry.final?.endedAt >= oldest);
    if (count * 2 > this.ended.length) this.ended = this.ended.slice(count);
  }

  /** @param {ListName} name @param {unknown} given */
  list(name, given) {
    const now = bars.time[bars.at];
    if (given !== now) return this.earlier(checkEarlierTime(given, now))[name];
    if (name === "carried") return this.withEnded(0, this.older(now), now, false);
    if (name === "created") return this.withEnded(this.older(now), this.items.length, now, true);
    if (name === "active") return this.shared().toSpliced(0, 0);
    if (this.lastEnding !== now) return [];
    return this.lastEnded.length === 1
      ? [this.lastEnded[0].final]
      : this.lastEnded.sort(bySerial).map(finalOf);
  }

  /** @param {unknown} given */
  lifecycle(given) {
    const now = bars.time[bars.at];
    if (given !== now) return this.earlier(checkEarlierTime(given, now));
    return {
      carried: this.list("carried", now),
      created: this.list("created", now),
      ended: this.list("ended", now),
      active: this.list("active", now),
    };
  }

  /** @param {number} at */
  earlier(at) {
    // The linker proved that nothing asks. Should it be wrong, an error is better than a wrong answer.
    if (!pastItems.areKept) throw fault("earlier states of items were not kept", "pass at: ctx.time");
    this.shared();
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

  /** How many of the active items are from earlier bars. @param {number} now */
  older(now) {
    const { items } = this;
    let count = items.length;
    while (count > 0 && items[count - 1].createdAt === now) count--;
    return count;
  }

  /**
   * Some active items, and in their places those that ended now.
   * @param {number} from @param {number} to @param {number} now @param {boolean} areNew
   */
  withEnded(from, to, now, areNew) {
    // In this engine toSpliced copies ten times as fast as slice.
    const items = from ? this.shared().toSpliced(0, from) : this.shared().toSpliced(to);
    if (this.lastEnding !== now) return items;
    const ended = this.lastEnded.sort(bySerial);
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
function itemAsOf(entry, at) {
  const { final, versions } = entry;
  if (final !== null && final.endedAt <= at) return final;
  if (entry.item === final) entry.item = Object.freeze(activeCopy(final));
  const { item } = entry;
  return versions === null
    ? item
    : versions[firstPassing(versions, (version) => version.since > at) - 1].item;
}

/** @param {unknown} at @param {number} now @returns {number} */
function checkEarlierTime(at, now) {
  const isEarly = bars.base + bars.at < bars.lookback;
  // ctx.bar(n).time is NaN before the first bar, where there are no items.
  if (at !== at && isEarly) return -Infinity;
  if (typeof at !== "number" || at - at !== 0)
    throw wrong("at in lifecycle", "a bar's time, such as ctx.time", at);
  if (at > now)
    throw fault(
      `at in lifecycle is ${at}, later than ctx.time (${now})`,
      "pass ctx.time, or an earlier bar's",
    );
  if (!isEarly && at < bars.time[bars.oldest()]) {
    const message = `at in lifecycle is ${at}, more than lookbackBars (${bars.lookback}) bars back`;
    throw fault(message, "pass a later bar's time, or raise lookbackBars in meta");
  }
  return at;
}

/**
 * For each object that has a `lifecycle`, a function that gives one of its lists. The linker calls these
 * where it can
 * tell which lists are read.
 * @type {Map<unknown, (outputId: unknown, at: unknown, name: ListName, isLooped: boolean) => readonly unknown[]>}
 */
export const listers = new Map();

/** The linker skips a loop over this. @type {readonly Item[]} */
export const noItems = Object.freeze([]);

/**
 * @template {object} T @param {T} owner @param {Map<unknown, Ledger>} ledgers
 * @param {(outputId: unknown) => Error} unknownOutput
 * @param {(() => void) | null} catchUp
 */
export function withLifecycle(owner, ledgers, unknownOutput, catchUp) {
  /** @type {unknown} */
  let lastId = NaN;
  let lastLedger = new Ledger();
  /** @param {unknown} outputId */
  function find(outputId) {
    const ledger = ledgers.get(outputId);
    if (ledger === undefined) throw unknownOutput(outputId);
    lastId = outputId;
    return (lastLedger = ledger);
  }
  listers.set(owner, (outputId, at, name, isLooped) => {
    const ledger = outputId === lastId ? lastLedger : find(outputId);
    if (catchUp !== null) catchUp();
    if (name !== "ended" || at === ledger.lastEnding || at !== bars.time[bars.at])
      return ledger.list(name, at);
    return isLooped ? noItems : [];
  });
  /** @param {unknown} options */
  const lifecycle = (options) => {
    const { outputId, at } = checkFields("the argument of lifecycle", options, LIFECYCLE_FIELDS);
    const ledger = find(outputId);
    catchUp?.();
    return ledger.lifecycle(at);
  };
  return Object.freeze(Object.assign(owner, { lifecycle }));
}
