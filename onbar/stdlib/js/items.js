// Creating, updating and ending the hlines and ranges of one output.

import { checkColor, checkData, checkFields, checkFinite, checkText, checkTime, fieldSet, frozenData } from "./arguments.js";
import { ageWatch, comparisonWatch, functionWatch, touchWatch } from "./endings.js";
import { fault, here, requireStack, warn } from "./faults.js";
import { bars } from "./history.js";
import { record } from "./journal.js";
import { Ledger, makeItem } from "./ledger.js";
import { Remembered } from "./remembered.js";

/** @typedef {import("./ledger.js").Entry} Entry */

const MOST_ACTIVE = 1000;
/** Enough to create or end an item. One left half done would look to the host like a broken engine. */
const CHANGE_FRAMES = 8;
const MADE_UP = "auto:";
const ITEM_FIELDS = ["key", "label", "color", "start", "data"];
const HLINE_FIELDS = fieldSet("price", ...ITEM_FIELDS);
const RANGE_FIELDS = fieldSet("top", "bottom", ...ITEM_FIELDS);

const endedKeys = new Remembered("keys of ended items");

/** @param {unknown} label */
export const optionalLabel = (label) => (label === undefined || label === null ? null : checkText("label", label, "label_chars"));

/** @param {unknown} color */
export const optionalColor = (color) => (color === undefined || color === null ? null : checkColor("color", color));

export class Items {
  ledger = new Ledger();
  /** @type {Map<unknown, Entry>} */
  active = new Map();
  /** @type {Set<unknown>} */
  endedKeys = new Set();
  serial = 0;
  /** @type {import("./endings.js").Watch | null} */
  watch = null;
  hasEvicted = false;

  /** @param {import("./declarations.js").Output} output @param {number} number @param {object} ctx @param {(thrown: unknown) => void} onThrow */
  constructor(output, number, ctx, onThrow) {
    this.id = output.id;
    this.number = number;
    this.mode = /** @type {string} */ (output.mode);
    if (output.mode === "invalidateOnTouch") this.watch = touchWatch();
    if (output.bars) this.watch = ageWatch(this.ledger, output.bars);
    const test = output.invalidateWhen;
    if (test) this.watch = comparisonWatch(test, output.kind) ?? functionWatch(this.ledger, test, ctx, onThrow);
  }

  /** @param {unknown} options */
  hline(options) {
    const { price, key, label, color, start, data } = checkFields("an hline", options, HLINE_FIELDS);
    this.put(key, checkFinite("an hline's price", price), null, label, color, start, data);
  }

  /** @param {unknown} options */
  range(options) {
    const { top, bottom, key, label, color, start, data } = checkFields("a range", options, RANGE_FIELDS);
    if (checkFinite("a range's top", top) < checkFinite("a range's bottom", bottom)) {
      throw fault(`a range's top (${top}) is below its bottom (${bottom})`, "swap them, or use Math.max and Math.min");
    }
    this.put(key, top, bottom, label, color, start, data);
  }

  /** @param {any} key @param {number} top @param {number | null} bottom @param {any} label @param {any} color @param {any} start @param {any} data */
  put(key, top, bottom, label, color, start, data) {
    if (label !== undefined) label = optionalLabel(label);
    if (color !== undefined) color = optionalColor(color);
    if (start !== undefined) start = checkTime("start", start);
    if (data !== undefined && data !== null) data = checkData("an item's data", data, "payload_bytes", 1);
    if (key === undefined) return this.create(null, top, bottom, label ?? null, color ?? null, start, data ?? null);
    const entry = this.active.get(key);
    if (entry === undefined) {
      if (!this.hasEnded(key)) this.create(key, top, bottom, label ?? null, color ?? null, start, data ?? null);
      return;
    }
    const { item, own } = entry;
    if (label === undefined) label = item.label;
    if (color === undefined) color = own.color;
    if (start === undefined) start = item.start;
    if (data === undefined) data = own.data;
    const isInPlace = bottom === null ? top === item.price : top === item.top && bottom === item.bottom;
    if (isInPlace && label === item.label && color === own.color && start === item.start && data === own.data) return;
    const parsed = data === own.data ? item.data : data && frozenData(data);
    const changed = makeItem(key, top, bottom, label, parsed, start, item.createdAt, null, null);
    this.watch?.remove?.(entry);
    this.ledger.update(entry, changed, bars.time[bars.at]);
    this.watch?.add?.(entry);
    own.color = color;
    own.data = data;
    this.report(entry.serial, key, top, bottom, label, color, start, data);
  }

  /** @param {unknown} key Not an active one. */
  hasEnded(key) {
    if (this.endedKeys.has(key)) return true;
    const text = checkText("key", key, "key_chars");
    if (!/^auto:(0|[1-9]\d*)$/.test(text)) return false;
    if (Number(text.slice(MADE_UP.length)) < this.serial) return true;
    throw fault(`the key "${text}" has the form of those that are made up`, "choose another, or leave it out");
  }

  /** @param {string | null} key @param {number} top @param {number | null} bottom @param {string | null} label @param {string | null} color @param {number | undefined} start @param {string | null} data */
  create(key, top, bottom, label, color, start, data) {
    const { ledger } = this;
    const now = bars.time[bars.at];
    const parsed = data && frozenData(data);
    requireStack(CHANGE_FRAMES);
    if (this.mode === "replace" && ledger.entries.length) this.end(ledger.entries[0], "replace");
    if (ledger.entries.length >= MOST_ACTIVE) this.evict();
    const serial = this.serial++;
    const item = makeItem(key ?? MADE_UP + serial, top, bottom, label, parsed, start ?? now, now, null, null);
    const entry = ledger.create(serial, item, { index: bars.base + bars.at, isNamed: key !== null, color, data });
    this.active.set(item.key, entry);
    this.watch?.add?.(entry);
    this.report(serial, key, top, bottom, label, color, start ?? null, data);
  }

  evict() {
    if (!this.hasEvicted) {
      const message = `the output "${this.id}" passed ${MOST_ACTIVE} active items, so its oldest are ended as evicted`;
      warn("items_evicted", `${message}; give it a mode that ends them`, here());
    }
    this.hasEvicted = true;
    this.end(this.ledger.entries[0], "evicted");
  }

  /** @param {number} serial @param {string | null} key @param {number} top @param {number | null} bottom @param {string | null} label @param {string | null} color @param {number | null} start @param {string | null} data */
  report(serial, key, top, bottom, label, color, start, data) {
    const row = [bars.base + bars.at, this.number, serial, key, top, bottom, label, color, start, data];
    record("puts", row, (key?.length ?? 0) + (label?.length ?? 0) + (data?.length ?? 0));
  }

  /** @param {Entry} entry @param {string} reason */
  end(entry, reason) {
    requireStack(CHANGE_FRAMES);
    this.watch?.remove?.(entry);
    this.close(entry, reason);
  }

  /** For an entry that no watch holds. @param {Entry} entry @param {string} reason */
  close(entry, reason) {
    const { key } = entry.item;
    this.ledger.end(entry, bars.time[bars.at], reason);
    this.active.delete(key);
    if (entry.own.isNamed) endedKeys.add(this.endedKeys, key);
    record("ends", [bars.base + bars.at, this.number, entry.serial, reason], 0);
  }

  /** @param {unknown} key */
  endByKey(key) {
    const entry = this.active.get(checkText("key", key, "key_chars"));
    if (entry !== undefined) this.end(entry, "manual");
  }

  endAll() {
    for (const entry of this.ledger.entries.toReversed()) this.end(entry, this.mode);
  }
}
