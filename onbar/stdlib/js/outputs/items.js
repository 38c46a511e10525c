// Creating, updating and ending the hlines and ranges of one output.

import { MOST_ACTIVE_ITEMS } from "../../../core/constants.json";
import { checkColor, checkData, checkText, checkTime, frozenData } from "../context/arguments.js";
import { bars } from "../context/history.js";
import { warnOnce } from "../context/mistakes.js";
import { fault, halt, here, resultIsFull, warn } from "../engine/faults.js";
import { record, recordText, tables } from "../engine/journal.js";
import { noteEffect, run } from "../engine/state.js";
import { RecentKeys } from "../events/recent_keys.js";
import { firstPassing } from "../time/schedules.js";
import { ageWatch, comparisonWatch, functionWatch, touchWatch } from "./endings.js";
import { Ledger, makeItem } from "./ledger.js";

/** @typedef {import("./ledger.js").Entry} Entry */
/** @typedef {{ isNamed: boolean, color: string | null, data: string | null }} Own */

const MADE_UP = "auto:";
/** What an entry keeps besides its item, where nothing was given. @type {Own} */
const NOTHING_GIVEN = { isNamed: false, color: null, data: null };

/**
 * Still set if a change overflowed the stack midway. Going on would look to the host like a broken engine.
 */
let isChanging = false;

function beginChange() {
  if (isChanging) {
    throw halt(
      "script",
      "RangeError: Maximum call stack size exceeded, while drawing",
      "end the recursion, or use a loop",
    );
  }
  isChanging = true;
  noteEffect();
}

const endedKeys = new RecentKeys("keys of ended items");

/** @param {unknown} label */
const optionalLabel = (label) =>
  label === undefined || label === null ? null : checkText("label", label, "label_chars");

/** @param {unknown} color */
const optionalColor = (color) => (color === undefined || color === null ? null : checkColor("color", color));

export class Items {
  ledger = new Ledger();
  /** The active ones whose keys were given. @type {Map<unknown, Entry>} */
  named = new Map();
  /** @type {Set<unknown>} */
  endedKeys = new Set();
  serial = 0;
  /** @type {import("./endings.js").Watch | null} */
  watch = null;
  hasEvicted = false;

  /**
   * @param {import("../declarations/outputs.js").Output} output @param {number} number @param {object} ctx
   * @param {(thrown: unknown) => void} onThrow
   */
  constructor(output, number, ctx, onThrow) {
    this.id = output.id;
    this.number = number;
    this.mode = /** @type {string} */ (output.mode);
    const close = (/** @type {Entry} */ entry) => this.close(entry, this.mode);
    if (output.mode === "invalidateOnTouch") this.watch = touchWatch(close);
    if (output.bars) this.watch = ageWatch(this.ledger, output.bars, close);
    const test = output.invalidateWhen;
    if (test)
      this.watch =
        comparisonWatch(test, output.kind, close) ?? functionWatch(this.ledger, test, ctx, onThrow, close);
  }

  /**
   * @param {any} key @param {number} top @param {number | null} bottom @param {any} label @param {any} color
   * @param {any} start @param {any} data
   */
  put(key, top, bottom, label, color, start, data) {
    if (label !== undefined) label = optionalLabel(label);
    if (color !== undefined) color = optionalColor(color);
    if (start !== undefined) start = checkTime("start", start);
    if (data !== undefined && data !== null) data = checkData("an item's data", data, "payload_bytes", 1);
    const entry = key === undefined ? undefined : (this.named.get(key) ?? this.find(key));
    if (entry === undefined)
      return this.create(key ?? null, top, bottom, label ?? null, color ?? null, start ?? null, data ?? null);
    if (entry === null) return;
    const { item, own } = entry;
    const isInPlace = bottom === null ? top === item.price : top === item.top && bottom === item.bottom;
    if (isInPlace && label === undefined && color === undefined && start === undefined && data === undefined)
      return;
    if (label === undefined) label = item.label;
    if (color === undefined) color = own.color;
    if (start === undefined) start = item.start;
    if (data === undefined) data = own.data;
    if (isInPlace && label === item.label && color === own.color && start === item.start && data === own.data)
      return;
    const parsed = data === own.data ? item.data : data && frozenData(data);
    beginChange();
    this.watch?.remove?.(entry);
    this.ledger.update(
      entry,
      makeItem(key, top, bottom, label, parsed, start, item.createdAt),
      bars.time[bars.at],
    );
    this.watch?.add?.(entry);
    entry.own = { isNamed: own.isNamed, color, data };
    this.report(entry.serial, key, top, bottom, label, color, start, data);
    isChanging = false;
  }

  /**
   * Looks up a key that is not among the active ones in `named`.
   * @param {unknown} key
   * @returns {Entry | null | undefined} Null if it has ended, and undefined if it is new.
   */
  find(key) {
    if (this.endedKeys.has(key)) return null;
    const text = checkText("key", key, "key_chars");
    if (!/^auto:(0|[1-9]\d*)$/.test(text)) return undefined;
    const serial = Number(text.slice(MADE_UP.length));
    const { entries } = this.ledger;
    const entry = entries[firstPassing(entries, (each) => each.serial >= serial)];
    if (serial < this.serial) return entry?.item.key === text ? entry : null;
    throw fault(
      `the key "${text}" has the form of those that are made up`,
      "choose another, or leave it out",
    );
  }

  /**
   * @param {string | null} key @param {number} top @param {number | null} bottom @param {string | null} label
   * @param {string | null} color @param {number | null} start @param {string | null} data
   */
  create(key, top, bottom, label, color, start, data) {
    const { ledger } = this;
    const now = bars.time[bars.at];
    const parsed = data && frozenData(data);
    if (--run.itemRoom < 0) throw resultIsFull("items", this.id);
    if (this.mode === "replace" && ledger.entries.length) this.replace(ledger.entries[0], now);
    if (ledger.entries.length >= MOST_ACTIVE_ITEMS) this.evict();
    beginChange();
    const serial = this.serial++;
    const item = makeItem(key ?? MADE_UP + serial, top, bottom, label, parsed, start ?? now, now);
    const own =
      key === null && color === null && data === null
        ? NOTHING_GIVEN
        : { isNamed: key !== null, color, data };
    const entry = ledger.create(serial, item, own);
    if (key !== null) this.named.set(key, entry);
    this.watch?.add?.(entry);
    this.report(serial, key, top, bottom, label, color, start, data);
    isChanging = false;
  }

  /** @param {Entry} entry @param {number} now */
  replace(entry, now) {
    if (entry.item.createdAt === now) {
      const message = `items of "${this.id}" end on the bar that made them, as mode "replace" keeps only one`;
      const repair = 'declare one output for each, or use mode "extend" and end them with ctx.outputs.end';
      warnOnce("replaced_at_once", `${message}; ${repair}`);
    }
    this.end(entry, "replace");
  }

  evict() {
    if (!this.hasEvicted) {
      const message = `the output "${this.id}" passed ${MOST_ACTIVE_ITEMS} active items, so its oldest are ended as evicted`;
      warn("items_evicted", `${message}; give it a mode that ends them`, here());
    }
    this.hasEvicted = true;
    this.end(this.ledger.entries[0], "evicted");
  }

  /**
   * @param {number} serial @param {string | null} key @param {number} top @param {number | null} bottom
   * @param {string | null} label @param {string | null} color @param {number | null} start
   * @param {string | null} data
   */
  report(serial, key, top, bottom, label, color, start, data) {
    const index = bars.base + bars.at;
    if (key === null && label === null && color === null && data === null) {
      recordText(
        tables.puts,
        `[${index},${this.number},${serial},null,${top},${bottom},null,null,${start},null]`,
      );
    } else {
      record(tables.puts, [index, this.number, serial, key, top, bottom, label, color, start, data]);
    }
  }

  /** @param {Entry} entry @param {string} reason */
  end(entry, reason) {
    this.watch?.remove?.(entry);
    this.close(entry, reason);
  }

  /** Ends an entry that no watch is tracking. @param {Entry} entry @param {string} reason */
  close(entry, reason) {
    beginChange();
    this.ledger.end(entry, bars.time[bars.at], reason);
    if (entry.own.isNamed) {
      this.named.delete(entry.item.key);
      endedKeys.add(this.endedKeys, entry.item.key);
    }
    recordText(tables.ends, `[${bars.base + bars.at},${this.number},${entry.serial},"${reason}"]`);
    isChanging = false;
  }

  /** @param {unknown} key */
  endByKey(key) {
    const entry = this.named.get(key) ?? this.find(key);
    if (entry) this.end(entry, "manual");
  }

  /** Ends the item if it is active. @param {unknown} key @returns {boolean} Whether there has been one. */
  remove(key) {
    if (this.named.get(key) ?? this.find(key)) run.itemRoom++;
    this.endByKey(key);
    return this.find(key) === null;
  }

  endAll() {
    for (const entry of this.ledger.entries.toReversed()) this.end(entry, this.mode);
  }
}
