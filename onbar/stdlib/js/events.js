// ctx.emit.

import { checkFields, checkFinite, checkText, checkTime, fieldSet, fitsBytes, unknownField, unknownName, wrong } from "./arguments.js";
import { fault, overLimit } from "./faults.js";
import { bars } from "./history.js";
import { record } from "./journal.js";
import { itemOutputs, misplaced } from "./outputs.js";
import { Remembered } from "./remembered.js";
import { show } from "./snapshot.js";
import { EARLIEST_TIME, IN_ON_BAR, LATEST_TIME, limits, run } from "./state.js";

/** @typedef {ReturnType<typeof openEvent>} OpenEvent */
/** @typedef {import("./declarations.js").Field} Field */

const EMIT_FIELDS = fieldSet("label", "subtitle", "payload", "price", "start");
const NO_PAYLOAD = Object.freeze(Object.create(null));
const LONGEST_NUMBER = 25;
/** @type {Record<string, string>} */
const FIELD_FORMS = {
  number: "a finite number",
  integer: "a whole number",
  string: "a string",
  boolean: "true or false",
  time: "a time in whole epoch milliseconds",
};

/** @type {Map<unknown, OpenEvent>} */
const openEvents = new Map();
const oncePerTuples = new Remembered("oncePer tuples");
let isIndicator = false;

/** @param {import("./declarations.js").DeclaredEvent} event @param {number} number @param {import("./declarations.js").Output[]} outputs */
function openEvent(event, number, outputs) {
  const names = Object.keys(event.payload);
  const ends = outputs.filter((output) => output.event_ids?.includes(event.id)).map((output) => output.id);
  return {
    id: event.id,
    number,
    names,
    fields: Object.values(event.payload),
    known: fieldSet(...names),
    /** The most that its payload's JSON takes, strings aside. */
    fixedBytes: names.reduce((sum, name) => sum + name.length + 4 + LONGEST_NUMBER, 2),
    keyIndexes: event.once_per?.map((name) => names.indexOf(name)) ?? null,
    seen: new Set(),
    suppressed: 0,
    goodLabel: /** @type {unknown} */ (NaN),
    ends: itemOutputs.filter((items) => ends.includes(items.id)),
  };
}

/** @param {import("./declarations.js").DeclaredEvent[]} declared @param {import("./declarations.js").Output[]} outputs @param {string} kind */
export function openAllEvents(declared, outputs, kind) {
  declared.forEach((event, number) => openEvents.set(event.id, openEvent(event, number, outputs)));
  isIndicator = kind === "indicator";
}

/** For each event, since the last call. */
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
    throw wrong(`the label of "${event.id}"`, "a string that is not blank", label, "say what happened, in a few words");
  }
  event.goodLabel = label;
}

/** @param {unknown} subtitle */
function subtitleText(subtitle) {
  if (subtitle === null) return null;
  const parts = Array.isArray(subtitle) && subtitle.length <= 2 ? [subtitle[0], subtitle[1]].slice(0, subtitle.length) : null;
  const isPlain = parts?.every((part) => typeof part === "string" || typeof part === "number" || typeof part === "boolean");
  if (typeof subtitle !== "string" && !isPlain) {
    throw wrong("subtitle", "a string, or an array of at most two strings, numbers or booleans", subtitle);
  }
  return checkText("subtitle", parts ? parts.join(" · ") : subtitle, "subtitle_chars");
}

/** For a value that is neither a string nor a number where one is declared. @param {OpenEvent} event @param {number} index @param {any} value */
function otherValue(event, index, value) {
  const { type, nullable } = event.fields[index];
  if (type === "boolean" && typeof value === "boolean") return value;
  if (type === "integer" && Number.isSafeInteger(value)) return value;
  if (type === "time" && Number.isInteger(value) && value >= EARLIEST_TIME && value < LATEST_TIME) return value;
  const isEmpty = value === null || value !== value;
  if (isEmpty && nullable) return null;
  const help = isEmpty ? "emit only once it has a value, or declare the field with nullable: true" : null;
  throw wrong(`the payload field "${event.names[index]}" of "${event.id}"`, FIELD_FORMS[type], value, help);
}

/** @param {OpenEvent} event @param {any} payload */
function payloadValues(event, payload) {
  const { names, fields, known } = event;
  if (typeof payload !== "object" || payload === null) checkFields(`the payload of "${event.id}"`, payload, known);
  for (const name in payload) if (known[name] !== true) throw unknownField(`the payload of "${event.id}"`, name, known);
  const values = [];
  let bytes = event.fixedBytes;
  for (let index = 0; index < names.length; index++) {
    const value = payload[names[index]];
    const { type } = fields[index];
    if (type === "number" && typeof value === "number" && value - value === 0) {
      values[index] = value;
    } else if (type === "string" && typeof value === "string") {
      values[index] = value;
      bytes += 6 * value.length;
    } else {
      values[index] = otherValue(event, index, value);
    }
  }
  if (bytes > limits.payload_bytes) checkPayloadSize(event, values);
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
  if (time <= now) return time;
  throw fault(`start is ${time}, later than ctx.time (${now})`, "anchor an event to this bar or an earlier one");
}

/** @param {unknown} id @param {any} options @returns {boolean} */
export function emitEvent(id, options) {
  if (run.phase !== IN_ON_BAR) throw misplaced("ctx.emit");
  const event = openEvents.get(id);
  if (event === undefined) throw undeclaredEvent(id);
  let { label, subtitle, payload = NO_PAYLOAD, price, start } = checkFields("the second argument of ctx.emit", options, EMIT_FIELDS);
  if (label !== event.goodLabel) checkLabel(event, label);
  if (subtitle !== undefined) subtitle = subtitleText(subtitle);
  if (price !== undefined) checkFinite("an event's price", price);
  if (start !== undefined) start = checkStart(start);
  const values = payloadValues(event, payload);
  const { keyIndexes } = event;
  if (keyIndexes !== null) {
    const key = keyIndexes.length === 1 ? values[keyIndexes[0]] : JSON.stringify(keyIndexes.map((index) => values[index]));
    if (event.seen.has(key)) {
      event.suppressed++;
      return false;
    }
    oncePerTuples.add(event.seen, key);
  }
  let chars = label.length + (subtitle?.length ?? 0);
  for (let index = 0; index < values.length; index++) chars += values[index]?.length ?? LONGEST_NUMBER;
  record("events", [bars.base + bars.at, event.number, label, subtitle ?? null, price ?? null, start ?? null, values], chars);
  for (let index = 0; index < event.ends.length; index++) event.ends[index].endAll();
  return true;
}
