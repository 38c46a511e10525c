// meta, events.declare, outputs.declare and the three `use` calls. Their fields have the manifest's names.

import {
  DEFAULT_LOOKBACK_BARS,
  MOST_LOOKBACK_BARS,
  MOST_WARMUP_BARS,
  MOST_WARMUP_DAYS,
} from "../../../core/constants.json";
import {
  checkBoolean,
  checkChoice,
  checkColor,
  checkFunction,
  checkWhole,
  fieldSet,
  unknownName,
  wrong,
} from "../context/arguments.js";
import { Dependency } from "../context/dependencies.js";
import { bars } from "../context/history.js";
import { fault, overLimit } from "../engine/faults.js";
import { show } from "../engine/snapshot.js";
import { DAY, limits } from "../engine/state.js";
import { parseLength } from "../time/periods.js";
import { timeframeSchedule } from "../time/schedules.js";
import { handleOf, Timeframe } from "../time/timeframes.js";
import {
  attempt,
  checkId,
  checkList,
  checkNewId,
  checkWords,
  declaration,
  DESCRIPTION_CHARS,
  knownFields,
  NAME_CHARS,
  noteIssue,
  optional,
} from "./declaring.js";
import { declaredSymbols, marketsManifest, useColumn, useSymbol } from "./markets.js";
import { checkOutputs, declaredOutputs, declareOutput } from "./outputs.js";
import { declaredParams, declareParam } from "./params.js";
import { checkTimeframe, declareSeries, seriesManifest, timeframesByHandle } from "./series.js";

/** @typedef {import("../engine/state.js").Place} Place */
/** @typedef {{ type: string, description: string, nullable: boolean }} Field */
/**
 * @typedef {{ id: string, payload: Record<string, Field>, once_per: string[] | null, site: Place }}
 * DeclaredEvent
 */

const FIELD_TYPES = ["number", "integer", "string", "boolean", "time"];

export const declared = {
  /** @type {{ kind: string, lookback_bars: number, site: Place } | null} */
  meta: null,
  /** @type {Map<string, DeclaredEvent>} */
  events: new Map(),
  outputs: declaredOutputs,
  /** @type {{ timeframe: Timeframe, use: object }[]} */
  timeframes: [],
  /** @type {Map<string, { dependency: Dependency, handle: object, use: object }>} */
  dependencies: new Map(),
};

/** @param {Record<string, any>} given @param {string} name @param {number} most */
const words = (given, name, most) => optional(given[name], (text) => checkWords(name, text, most), null);
/** @param {Record<string, any>} given */
const colorOf = (given) => optional(given.color, (color) => checkColor("color", color), null);

/** @param {unknown} given */
function checkBarLengths(given) {
  const wanted = 'a list with at least one timeframe, such as ["1d"]';
  const lengths = checkList("timeframes", given, wanted);
  if (lengths.length === 0) throw wrong("timeframes", wanted, lengths);
  return lengths.map((text) => parseLength(text, "each of timeframes").text);
}

const META_FIELDS = fieldSet(
  "kind",
  "name",
  "shortName",
  "description",
  "warmupBars",
  "warmupDays",
  "lookbackBars",
  "timeframes",
);
const declareMeta = declaration("meta", META_FIELDS, (given, site) => {
  if (declared.meta) throw fault("meta is called twice", "keep one call", "entry-file");
  /** @param {string} name @param {number} most @param {number} usual */
  const count = (name, most, usual) =>
    optional(given[name], (value) => checkWhole(name, value, 0, most), usual);
  const meta = {
    kind: attempt(() => checkChoice("kind", given.kind, ["flow", "indicator"]), "flow"),
    name: words(given, "name", NAME_CHARS),
    short_name: words(given, "shortName", NAME_CHARS),
    description: words(given, "description", DESCRIPTION_CHARS),
    warmup_bars: count("warmupBars", MOST_WARMUP_BARS, 0),
    warmup_days: count("warmupDays", MOST_WARMUP_DAYS, 0),
    lookback_bars: count("lookbackBars", MOST_LOOKBACK_BARS, DEFAULT_LOOKBACK_BARS),
    bar_timeframes: optional(given.timeframes, checkBarLengths, null),
    site,
  };
  declared.meta = meta;
});

/** @param {string} name @param {unknown} field @returns {Field} */
function checkPayloadField(name, field) {
  const what = `the payload field "${name}"`;
  const given = knownFields(what, field, fieldSet("type", "description", "nullable"), "payload-field");
  const description = attempt(() => {
    if (typeof given.description === "string" && given.description.trim()) {
      return checkWords(`the description of ${what}`, given.description, DESCRIPTION_CHARS, "payload-field");
    }
    throw wrong(
      `the description of ${what}`,
      "a string that says what it holds",
      given.description,
      null,
      "payload-field",
    );
  }, "");
  return {
    type: attempt(
      () => checkChoice(`the type of ${what}`, given.type, FIELD_TYPES, "payload-field"),
      "number",
    ),
    description,
    nullable: optional(given.nullable, (value) => checkBoolean("nullable", value), false),
  };
}

/** @param {any} given */
function checkPayload(given) {
  if (typeof given !== "object" || given === null || Array.isArray(given)) {
    throw wrong("payload", "an object { field: { type, description } }", given, null, "payload-field");
  }
  const names = Object.keys(given);
  if (names.length > limits.declarations)
    throw overLimit("declarations", `a payload has ${names.length} fields`, "use fewer");
  /** @type {Record<string, Field>} */
  const payload = Object.create(null);
  for (const name of names) {
    if (attempt(() => checkId("a payload field's name", name, "payload-field"), null) === null) continue;
    payload[name] = attempt(() => checkPayloadField(name, given[name]), {
      type: "number",
      description: "",
      nullable: false,
    });
  }
  return payload;
}

/** @param {unknown} given @param {Record<string, Field>} payload @returns {string[]} */
function checkOncePer(given, payload) {
  const { keys } = knownFields("oncePer", given, fieldSet("keys"), "payload-field");
  const names = Object.keys(payload);
  return checkList("oncePer.keys", keys, "a list of payload field names", "payload-field").filter((key) => {
    if (names.includes(key)) return true;
    const message = `oncePer.keys names ${show(key)}, which is not a payload field`;
    noteIssue(unknownName(message, key, names, "declare it in payload", "payload-field"));
  });
}

const EVENT_FIELDS = fieldSet("id", "description", "intent", "payload", "oncePer", "paint", "color");
const declareEvent = declaration("events.declare", EVENT_FIELDS, (given, site) => {
  const id = checkNewId("event id", given.id, declared.events);
  const payload = optional(given.payload, checkPayload, {});
  const event = {
    id,
    description: words(given, "description", DESCRIPTION_CHARS),
    intent: optional(
      given.intent,
      (value) => checkChoice("intent", value, ["long", "short", "signal"]),
      "signal",
    ),
    payload,
    once_per: optional(given.oncePer, (value) => checkOncePer(value, payload), null),
    paint: optional(given.paint, (value) => checkChoice("paint", value, ["marker", "none"]), "marker"),
    color: colorOf(given),
    site,
  };
  declared.events.set(id, event);
});

/** @param {import("../time/periods.js").Length} length @param {unknown} session */
function scheduleFor(length, session) {
  if (length.ms > 366 * DAY || (length.ms > DAY && length.ms % DAY)) {
    throw fault(
      `a timeframe with a session is under a day, or whole days up to a year, and "${length.text}" is not`,
    );
  }
  return timeframeSchedule(session, length.ms < DAY ? "1d" : length.text);
}

const distinctTimeframes = new Set();
const useTimeframe = declaration("timeframes.use", fieldSet("tf", "session", "onBar"), (given, site) => {
  const count = declared.timeframes.length;
  if (count >= limits.declarations)
    throw overLimit("declarations", `this is timeframe ${count + 1}`, "share the handles");
  const length = attempt(() => parseLength(given.tf), null) ?? parseLength("1d");
  const hours = optional(given.session, (session) => scheduleFor(length, session), null);
  const handler = optional(
    given.onBar,
    (value) => checkFunction("a timeframe's onBar", value, "(htf) => {…}"),
    null,
  );
  distinctTimeframes.add(JSON.stringify([length.ms, length.months, hours?.schedule.rule]));
  if (distinctTimeframes.size > limits.timeframes) {
    throw overLimit("timeframes", `this is distinct timeframe ${distinctTimeframes.size}`, "use fewer");
  }
  const timeframe = new Timeframe(length, hours?.schedule ?? null, handler, site);
  timeframe.use = { tf: length.text, session: hours?.declared ?? null };
  declared.timeframes.push({ timeframe, use: { ...timeframe.use, site } });
  const handle = handleOf(timeframe, {});
  timeframesByHandle.set(handle, timeframe);
  return handle;
});

/** @param {any} given */
function checkDependencyParams(given) {
  const entries =
    typeof given === "object" && given !== null && !Array.isArray(given) ? Object.entries(given) : null;
  if (entries === null || entries.length > limits.declarations)
    throw wrong("params", "an object { id: value }", given);
  for (const [id, value] of entries) {
    checkId("each id in params", id);
    if (typeof value === "string") checkWords(`the param "${id}"`, value, DESCRIPTION_CHARS);
    else if (typeof value !== "boolean" && !Number.isFinite(value))
      throw wrong(`the param "${id}"`, "a number, string or boolean", value);
  }
  return Object.fromEntries(entries);
}

/** @param {string} call @param {string} idField @param {string} kind */
function dependencyDeclaration(call, idField, kind) {
  const fields = fieldSet(
    idField,
    "version",
    "alias",
    "params",
    ...(kind === "indicator" ? ["timeframe"] : []),
  );
  return declaration(call, fields, (given, site) => {
    const id = given[idField];
    if (typeof id !== "string" || !/^[a-z][a-z0-9_-]{0,63}$/.test(id)) {
      throw wrong(
        idField,
        'a published id, in lowercase, such as "fair-value-gaps"',
        id,
        null,
        "dependency-version",
      );
    }
    const alias = checkNewId("alias", given.alias, declared.dependencies);
    // The host reports a missing or wrong one, since it can name the latest.
    const version =
      Number.isInteger(given.version) && given.version > 0 && given.version < 2 ** 31 ? given.version : null;
    const params = optional(given.params, checkDependencyParams, {});
    const timeframe = optional(given.timeframe, checkTimeframe, null);
    const use = { kind, id, version, alias, params, timeframe: timeframe?.use, site };
    const dependency = new Dependency(alias, timeframe?.history ?? bars);
    const handle = kind === "indicator" ? dependency.indicatorHandle() : dependency.flowHandle();
    declared.dependencies.set(alias, { dependency, handle, use });
    return handle;
  });
}

export const declarationGlobals = {
  meta: declareMeta,
  params: { declare: declareParam },
  events: { declare: declareEvent },
  outputs: { declare: declareOutput },
  series: { declare: declareSeries },
  timeframes: { use: useTimeframe },
  symbols: { use: useSymbol },
  columns: { use: useColumn },
  indicators: { use: dependencyDeclaration("indicators.use", "indicatorId", "indicator") },
  imports: { use: dependencyDeclaration("imports.use", "flowId", "flow") },
};

/** What can be judged only once everything is declared. */
export function checkDeclarations() {
  const { meta, events } = declared;
  for (const { id, site } of meta?.kind === "indicator" ? events.values() : []) {
    noteIssue(
      fault(`an indicator may not declare the event "${id}"`, 'set kind: "flow" in meta', "events-need-flow"),
      site,
    );
  }
  checkOutputs(events);
  for (const [alias, { other }] of declaredSymbols) {
    if (declared.dependencies.has(alias))
      noteIssue(fault(`the alias "${alias}" is declared twice`, "remove or rename one"), other.place);
  }
}

export function manifest() {
  const { meta, events, outputs, timeframes, dependencies } = declared;
  return (
    meta && {
      ...meta,
      params: Object.fromEntries(declaredParams),
      events: Object.fromEntries(events),
      outputs: Object.fromEntries(
        [...outputs].map(([id, { invalidateWhen, layout, paint, ...rest }]) => [id, rest]),
      ),
      series: seriesManifest(),
      ...marketsManifest(),
      timeframes: timeframes.map(({ use }) => use),
      dependencies: Object.fromEntries([...dependencies].map(([alias, { use }]) => [alias, use])),
    }
  );
}
