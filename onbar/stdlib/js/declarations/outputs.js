// outputs.declare. Its fields have the manifest's names.

import { LEAST_WIDTH, MOST_WIDTH } from "../../../core/constants.json";
import {
  checkChoice,
  checkColor,
  checkFunction,
  checkWhole,
  fieldSet,
  unknownName,
  wrong,
} from "../context/arguments.js";
import { fault } from "../engine/faults.js";
import { hasItems, OUTPUT_KINDS } from "../outputs/kinds.js";
import {
  attempt,
  checkId,
  checkList,
  checkNewId,
  checkWords,
  declaration,
  NAME_CHARS,
  noteIssue,
  optional,
} from "./declaring.js";

/** @typedef {import("../engine/state.js").Place} Place */
/**
 * @typedef {object} Output
 * @property {string} id
 * @property {string} kind
 * @property {Place} site
 * @property {string | null} color
 * @property {string} pane
 * @property {string | null} [mode]
 * @property {number | null} [bars]
 * @property {string[] | null} [event_ids]
 * @property {string[] | null} [between]
 * @property {Function | null} [invalidateWhen]
 * @property {Function | null} [layout]
 * @property {Function | null} [paint]
 */

/** @type {Map<string, Output>} */
export const declaredOutputs = new Map();

/** Each mode, and the field that it needs. @type {Record<string, string | null>} */
const MODES = {
  extend: null,
  fixed: "bars",
  replace: null,
  invalidateOnTouch: null,
  invalidateOnEvent: "eventIds",
  invalidateOnCustomFunction: "invalidateWhen",
};
const MODE_OPTIONS = ["mode", "bars", "eventIds", "invalidateWhen"];
const OPTIONS = ["pane", "width", "style", "between", "position", ...MODE_OPTIONS, "layout", "paint"];
export const LINE_OPTIONS = fieldSet("label", "color", "pane", "width", "style");

/** @param {string} id @param {string | null} mode @param {Record<string, any>} given */
function modeFields(id, mode, given) {
  const what = `${mode && MODES[mode]}, which the mode "${mode}" of "${id}" needs,`;
  if (mode === "fixed") return { bars: checkWhole(what, given.bars, 1, 1e9, "output-mode") };
  if (mode === "invalidateOnCustomFunction") {
    return {
      invalidateWhen: checkFunction(what, given.invalidateWhen, "(ctx, item) => boolean", "output-mode"),
    };
  }
  if (mode !== "invalidateOnEvent") return {};
  const wanted = "a list of declared event ids, with at least one";
  const ids = checkList(what, given.eventIds, wanted, "output-mode");
  if (ids.length === 0) throw wrong(what, wanted, ids, null, "output-mode");
  return { event_ids: ids.map((each) => checkId("each of eventIds", each, "output-mode")) };
}

/** @param {string} id @param {unknown} width */
function checkWidth(id, width) {
  if (typeof width === "number" && width >= LEAST_WIDTH && width <= MOST_WIDTH) return width;
  throw wrong(`the width of "${id}"`, `a number of pixels from ${LEAST_WIDTH} to ${MOST_WIDTH}`, width);
}

/** @param {string} id @param {unknown} given */
function checkBetween(id, given) {
  const [what, wanted] = [
    `between, which the fill "${id}" needs,`,
    'the ids of two lines, as in ["upper", "lower"]',
  ];
  const ids = checkList(what, given, wanted);
  if (ids.length !== 2 || ids[0] === ids[1]) throw wrong(what, wanted, ids);
  return ids.map((each) => checkId("each of between", each));
}

/**
 * What only some kinds declare, beyond their row of the table. Each adds its fields to the output, and gives
 * the options that it takes.
 * @type {Record<string, (output: any, given: Record<string, any>) => (string | null)[]>}
 */
const OWN_OPTIONS = {
  hline: readMode,
  range: readMode,
  barColor: () => [],
  fill(output, given) {
    output.between = attempt(() => checkBetween(output.id, given.between), null);
    // checkOutputs gives it the pane of its lines.
    if (!given.pane) output.pane = "";
    return ["pane", "between"];
  },
  layer(output, given) {
    const { id } = output;
    output.layout = attempt(
      () => checkFunction(`the layout of "${id}"`, given.layout, "(view) => frame"),
      null,
    );
    output.paint = attempt(
      () => checkFunction(`the paint of "${id}"`, given.paint, "(g, frame, view) => {…}"),
      null,
    );
    return ["pane", "layout", "paint"];
  },
};

/** @param {Output} output @param {Record<string, any>} given */
function readMode(output, given) {
  const { id } = output;
  const mode = attempt(
    () => checkChoice(`the mode of "${id}"`, given.mode, Object.keys(MODES), "output-mode"),
    null,
  );
  Object.assign(
    output,
    { mode },
    attempt(() => modeFields(id, mode, given), {}),
  );
  return ["pane", ...(mode ? ["mode", MODES[mode]] : MODE_OPTIONS)];
}

/** @param {Record<string, any>} given Only known fields. @param {Place} site */
export function addOutput(given, site) {
  const id = checkNewId("output id", given.id, declaredOutputs);
  const kind = checkChoice(`the kind of "${id}"`, given.kind, Object.keys(OUTPUT_KINDS));
  const { hasWidth, styles, positions } = OUTPUT_KINDS[kind];
  /** @param {string} name */
  const words = (name) => optional(given[name], (text) => checkWords(name, text, NAME_CHARS), null);
  /** @param {string} name @param {string[]} choices */
  const choice = (name, choices) =>
    optional(given[name], (value) => checkChoice(`the ${name} of "${id}"`, value, choices), null);
  const output = {
    id,
    kind,
    pane: words("pane") || "price",
    label: words("label"),
    color: optional(given.color, (color) => checkColor("color", color), null),
    site,
    ...(hasWidth && { width: optional(given.width, (width) => checkWidth(id, width), null) }),
    ...(styles && { style: choice("style", styles) }),
    ...(positions && { position: choice("position", positions) ?? positions[0] }),
  };
  const taken = [
    ...(OWN_OPTIONS[kind]?.(output, given) ?? ["pane"]),
    ...["width", "style", "position"].filter((name) => name in output),
  ];
  for (const name of OPTIONS.filter((each) => given[each] !== undefined && !taken.includes(each))) {
    if (hasItems(kind) && MODE_OPTIONS.includes(name))
      noteIssue(fault(`the mode "${given.mode}" takes no ${name}`, "remove it", "output-mode"));
    else noteIssue(fault(`an output of kind "${kind}" takes no ${name}`, "remove it", "declaration"));
  }
  declaredOutputs.set(id, output);
}

export const declareOutput = declaration(
  "outputs.declare",
  fieldSet("id", "kind", "label", "color", ...OPTIONS),
  addOutput,
);

/** A fill is in the pane of its lines, and by default has the color of the first. @param {Output} fill */
function placeFill(fill) {
  const lines = (fill.between ?? []).map((id) => {
    const line = declaredOutputs.get(id);
    if (line?.kind === "line") return line;
    const known = [...declaredOutputs.values()].filter(({ kind }) => kind === "line").map((each) => each.id);
    const message = `the fill "${fill.id}" lies between two lines, and "${id}" is ${line ? `declared as "${line.kind}"` : "not declared"}`;
    throw unknownName(message, id, known, `declare it: outputs.declare({ id: "${id}", kind: "line" })`);
  });
  fill.pane ||= lines[0]?.pane ?? "price";
  fill.color ??= lines[0]?.color ?? null;
  const stray = lines.find(({ pane }) => pane !== fill.pane);
  if (!stray) return;
  throw fault(
    `the fill "${fill.id}" is in the pane "${fill.pane}", and its line "${stray.id}" is in "${stray.pane}"`,
    "give both lines the same pane, and the fill none",
  );
}

/** What can be judged only once everything is declared. @param {Map<string, unknown>} events */
export function checkOutputs(events) {
  for (const output of declaredOutputs.values()) {
    const { id, event_ids, site } = output;
    for (const eventId of event_ids?.filter((each) => !events.has(each)) ?? []) {
      const message = `the eventIds of "${id}" name "${eventId}", which is not declared`;
      noteIssue(
        unknownName(message, eventId, events.keys(), "declare it with events.declare", "output-mode"),
        site,
      );
    }
    try {
      if (output.kind === "fill") placeFill(output);
    } catch (thrown) {
      output.pane ||= "price";
      noteIssue(thrown, site);
    }
  }
}
