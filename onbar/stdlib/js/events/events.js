// ctx.emit.

import {
  checkFields,
  checkFinite,
  checkText,
  checkTime,
  fieldSet,
  fitsBytes,
  unknownField,
  unknownName,
  wrong,
} from "../context/arguments.js";
import { bars } from "../context/history.js";
import { warnOfInfinity, warnOfSurplus } from "../context/mistakes.js";
import { fault, here, overLimit, resultIsFull, warn } from "../engine/faults.js";
import { recordText, tables } from "../engine/journal.js";
import { show } from "../engine/snapshot.js";
import { EARLIEST_TIME, effects, IN_ON_BAR, LATEST_TIME, limits, noteEffect, run } from "../engine/state.js";
import { itemOutputs, misplaced } from "../outputs/outputs.js";
import { RecentKeys } from "./recent_keys.js";

/** @typedef {ReturnType<typeof openEvent>} OpenEvent */
/** @typedef {import("../declarations/declarations.js").Field} Field */

const EMIT_FIELDS = fieldSet("label", "subtitle", "payload", "price", "start");
const NO_PAYLOAD = Object.freeze(Object.create(null));
const LONGEST_NUMBER = 25;
// Small integers compare faster than strings.
const COMMON_TYPES = ["number", "string", "time"];
const NUMBER_FIELD = 0;
const STRING_FIELD = 1;
const TIME_FIELD = 2;
/** @type {Record<string, string>} */
const FIELD_FORMS = {
  number: "a finite number",
  integer: "a whole number",
  string: "a string",
  boolean: "true or false",
  time: "a time in whole epoch milliseconds",
};

/** @type {Map<unknown, OpenEvent>} */
export const openEvents = new Map();
const oncePerTuples = new RecentKeys("oncePer tuples");
let isIndicator = false;
/** @type {unknown} */
let lastEventId = NaN;
/** @type {OpenEvent} */
let lastEvent;

/**
 * @param {import("../declarations/declarations.js").DeclaredEvent} event @param {number} number
 * @param {import("../declarations/outputs.js").Output[]} outputs
 */
function openEvent(event, number, outputs) {
  const declaredNames = Object.keys(event.payload);
  const names = declaredNames.toSorted();
  const ends = outputs.filter((output) => output.event_ids?.includes(event.id)).map((output) => output.id);
  return {
    id: event.id,
    number,
    /**
     * Values are handled in the order of the sorted names, which the linker can tell without the manifest.
     */
    names,
    signature: names.join(),
    declaredOrder:
      declaredNames.join() === names.join() ? null : declaredNames.map((name) => names.indexOf(name)),
    fields: names.map((name) => event.payload[name]),
    types: names.map((name) => COMMON_TYPES.indexOf(event.payload[name].type)),
    known: fieldSet(...names),
    /** The room that its payload's JSON is sure to have for strings. */
    spareBytes: names.reduce(
      (room, name) => room - name.length - 4 - LONGEST_NUMBER,
      limits.payload_bytes - 2,
    ),
    keyIndexes: event.once_per?.map((name) => names.indexOf(name)) ?? [],
    /** The index of the only oncePer key; -1 for several keys, and null without oncePer. */
    keyIndex: event.once_per && (event.once_per.length === 1 ? names.indexOf(event.once_per[0]) : -1),
    seen: new Set(),
    emitted: 0,
    suppressed: 0,
    goodLabel: /** @type {unknown} */ (NaN),
    quotedLabel: /** @type {string | null} */ (null),
    ends: itemOutputs.filter((items) => ends.includes(items.id)),
  };
}

/**
 * @param {import("../declarations/declarations.js").DeclaredEvent[]} declared
 * @param {import("../declarations/outputs.js").Output[]} outputs @param {string} kind
 */
export function openAllEvents(declared, outputs, kind) {
  declared.forEach((event, number) => openEvents.set(event.id, openEvent(event, number, outputs)));
  isIndicator = kind === "indicator";
}

/** How many emits of each event were suppressed since the last call. */
export function takeSuppressed() {
  return Array.from(openEvents.values(), (event) => {
    const { suppressed } = event;
    event.suppressed = 0;
    return suppressed;
  });
}

/** @param {unknown} id */
function undeclaredEvent(id) {
  if (isIndicator) return fault("an indicator may not emit events", 'set kind: "flow" in meta');
  const ifNone = `declare it at the top level: events.declare({ id: ${show(id)} })`;
  return unknownName(`the event ${show(id)} is not declared`, id, openEvents.keys(), ifNone);
}

/** @param {OpenEvent} event @param {unknown} label */
function checkLabel(event, label) {
  if (typeof label !== "string" || checkText("label", label, "label_chars").trim() === "") {
    throw wrong(
      `the label of "${event.id}"`,
      "a string that is not blank",
      label,
      "say what happened, in a few words",
    );
  }
  event.goodLabel = label;
  event.quotedLabel = null;
}

/** @param {unknown} subtitle */
function subtitleText(subtitle) {
  if (subtitle === null) return null;
  const isPair = Array.isArray(subtitle) && subtitle.length <= 2;
  const parts = isPair
    ? [subtitle[0], subtitle[1]].filter((part) => part !== undefined && part !== null)
    : null;
  const isPlain = parts?.every(
    (part) => typeof part === "string" || typeof part === "number" || typeof part === "boolean",
  );
  if (typeof subtitle !== "string" && !isPlain) {
    throw wrong("subtitle", "a string, or an array of at most two strings, numbers or booleans", subtitle);
  }
  return checkText("subtitle", parts ? parts.join(" · ") : subtitle, "subtitle_chars");
}

/**
 * The full check of a value that failed the quick one in `emitValues`.
 * @param {OpenEvent} event @param {number} index @param {any} value
 */
function otherValue(event, index, value) {
  const { type, nullable } = event.fields[index];
  if (type === "boolean" && typeof value === "boolean") return value;
  if (type === "integer" && Number.isSafeInteger(value)) return value;
  const isEmpty = value === null || value !== value;
  if (isEmpty && nullable) return null;
  if (nullable && (value === Infinity || value === -Infinity)) {
    warnOfInfinity(`the payload field "${event.names[index]}" of "${event.id}"`);
    return null;
  }
  const help = isEmpty ? "emit only once it has a value, or declare the field with nullable: true" : null;
  throw wrong(`the payload field "${event.names[index]}" of "${event.id}"`, FIELD_FORMS[type], value, help);
}

/** @param {OpenEvent} event @param {any} payload */
function payloadValues({ id, names, known }, payload) {
  if (typeof payload !== "object" || payload === null) checkFields(`the payload of "${id}"`, payload, known);
  for (const name in payload)
    if (known[name] !== true) throw unknownField(`the payload of "${id}"`, name, known);
  const values = [];
  for (let index = 0; index < names.length; index++) values[index] = payload[names[index]];
  return values;
}

/** @param {OpenEvent} event @param {any[]} values */
function checkPayloadSize(event, values) {
  const most = limits.payload_bytes;
  const payload = Object.fromEntries(event.names.map((name, index) => [name, values[index]]));
  if (values.some((value) => value?.length > most) || !fitsBytes(JSON.stringify(payload), most)) {
    throw overLimit("payload_bytes", `the payload of "${event.id}" is too large`, "shorten its strings");
  }
}

/** @param {unknown} start */
function checkStart(start) {
  const time = checkTime("start", start);
  const now = bars.time[bars.at];
  if (time < now / 500 && time > 0) {
    warn(
      "start_in_1970",
      `start is ${time}, in 1970; it takes epoch milliseconds, not seconds or a bar's index`,
      here(),
    );
  }
  if (time <= now) return time;
  throw fault(
    `start is ${time}, later than ctx.time (${now})`,
    "anchor an event to this bar or an earlier one",
  );
}

/** @param {string} signature @param {unknown[]} values */
function payloadOf(signature, values) {
  return Object.fromEntries(
    signature ? signature.split(",").map((name, index) => [name, values[index]]) : [],
  );
}

/** @param {unknown} id */
function toEmit(id) {
  if (run.phase !== IN_ON_BAR) throw misplaced("ctx.emit");
  const event = openEvents.get(id);
  if (event === undefined) throw undeclaredEvent(id);
  lastEventId = id;
  return (lastEvent = event);
}

/** @param {unknown} id @param {any} options @returns {boolean} */
export function emitEvent(id, options, /** @type {unknown} */ surplus) {
  if (surplus !== undefined) warnOfSurplus("ctx.emit(id, event)", "write ctx.emit(id, { label, payload })");
  const event = toEmit(id);
  const {
    label,
    subtitle,
    payload = NO_PAYLOAD,
    price,
    start,
  } = checkFields("the second argument of ctx.emit", options, EMIT_FIELDS);
  return emitValues(id, label, subtitle, price, start, event.signature, payloadValues(event, payload));
}

/**
 * The linker calls this where the options are a literal.
 * @param {unknown} id @param {any} label @param {any} subtitle @param {any} price @param {any} start
 * @param {string} signature The payload's names, sorted and joined. @param {any[]} values @returns {boolean}
 */
export function emitValues(id, label, subtitle, price, start, signature, values) {
  const event = id === lastEventId && run.phase === IN_ON_BAR ? lastEvent : toEmit(id);
  if (subtitle !== undefined) subtitle = subtitleText(subtitle);
  if (price !== undefined) checkFinite("an event's price", price);
  if (start !== undefined) start = checkStart(start);
  if (signature !== event.signature) values = payloadValues(event, payloadOf(signature, values));
  // Last, since the checks above can run script code that emits under another label.
  if (label !== event.goodLabel) checkLabel(event, label);
  const { types, keyIndex } = event;
  let chars = 0;
  let isAllNumbers = true;
  for (let index = types.length; index--;) {
    const value = values[index];
    const type = types[index];
    if (type === NUMBER_FIELD) {
      if (Number.isFinite(value)) continue;
    } else if (type === STRING_FIELD) {
      if (typeof value === "string") {
        chars += value.length;
        isAllNumbers = false;
        continue;
      }
    } else if (
      type === TIME_FIELD &&
      Number.isInteger(value) &&
      value >= EARLIEST_TIME &&
      value < LATEST_TIME
    ) {
      continue;
    }
    values[index] = otherValue(event, index, value);
    isAllNumbers = false;
  }
  if (6 * chars > event.spareBytes) checkPayloadSize(event, values);
  if (keyIndex !== null) {
    const key = keyIndex >= 0 ? values[keyIndex] : tupleOf(values, event.keyIndexes);
    if (event.seen.has(key)) {
      effects.lastSuppressed = event;
      event.suppressed++;
      return false;
    }
    noteEffect();
    oncePerTuples.add(event.seen, key);
  }
  if (!run.isWarmup && --run.eventRoom < 0) throw resultIsFull("events", event.id);
  event.emitted++;
  if (event.declaredOrder !== null) values = pick(values, event.declaredOrder);
  const index = bars.base + bars.at;
  const details = subtitle ? JSON.stringify(subtitle) : "null";
  const payload = isAllNumbers ? `[${values.join()}]` : JSON.stringify(values);
  recordText(
    tables.events,
    `[${index},${event.number},${(event.quotedLabel ??= JSON.stringify(label))},${details},${price ?? null},${start ?? null},${payload}]`,
  );
  if (event.ends.length) for (const items of event.ends) items.endAll();
  return true;
}

/** @param {unknown[]} values @param {number[]} indexes */
function pick(values, indexes) {
  const picked = [];
  for (let at = 0; at < indexes.length; at++) picked[at] = values[indexes[at]];
  return picked;
}

/** @param {unknown[]} values @param {number[]} indexes */
const tupleOf = (values, indexes) => JSON.stringify(pick(values, indexes));
