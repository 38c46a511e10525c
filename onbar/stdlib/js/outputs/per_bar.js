// The numbers and the color that one output has for each bar of the slice.

import { checkColor, checkFields, fieldSet, wrong } from "../context/arguments.js";
import { bars } from "../context/history.js";
import { warnOfInfinity, warnOnce } from "../context/mistakes.js";
import { record, tables } from "../engine/journal.js";
import { show } from "../engine/snapshot.js";
import { run, SLICE_BARS } from "../engine/state.js";
import { isSeries, OUTPUT_KINDS } from "./kinds.js";

const MOST_CHECKED_COLORS = 1000;
/** Looking a color up is much quicker than matching it again. @type {Set<unknown>} */
const checkedColors = new Set();

/** @param {string} what @param {any} color @returns {string} */
export function checkRepeatedColor(what, color) {
  if (checkedColors.has(color)) return color;
  if (checkedColors.size >= MOST_CHECKED_COLORS) checkedColors.clear();
  checkedColors.add(checkColor(what, color));
  return color;
}

export class PerBar {
  /** Made when the first color is given. @type {(string | null)[] | null} */
  colors = null;

  /** @param {import("../declarations/outputs.js").Output} output @param {number} number */
  constructor({ id, kind, color, site }, number) {
    const { columns = [], defaultColor } = OUTPUT_KINDS[kind];
    this.id = id;
    this.kind = kind;
    this.site = site;
    this.number = number;
    this.isSeries = isSeries(kind);
    this.names = this.isSeries ? ["value"] : columns;
    this.fields = fieldSet(...columns, "color");
    this.columns = this.names.map(() => new Float64Array(SLICE_BARS).fill(NaN));
    this.values = this.columns[0];
    this.colorName = `the color of "${id}"`;
    this.declaredColor = color ?? defaultColor;
    /** The color of a bar that has no call. */
    this.blank = defaultColor ? (color ?? defaultColor) : null;
    if (defaultColor) this.colors = new Array(SLICE_BARS).fill(this.blank);
  }

  /** For anything but a finite number. @param {string} name @param {unknown} value */
  gapFor(name, value) {
    if (value === null || value !== value) return NaN;
    if (typeof value !== "number")
      throw wrong(`the ${name} of "${this.id}"`, "a finite number, or NaN for a gap", value);
    warnOfInfinity(`a value of "${this.id}"`, this.site);
    return NaN;
  }

  /** @param {unknown} color */
  optionalColor(color) {
    return color === undefined || color === null ? null : checkRepeatedColor(this.colorName, color);
  }

  /** @param {string | null} color */
  setColor(color) {
    (this.colors ??= new Array(SLICE_BARS).fill(null))[bars.at - run.sliceStart] = color;
  }

  /** For the storage "series". @param {any} value @param {unknown} [options] */
  plot(value, options) {
    if (typeof value !== "number" || value - value !== 0) value = this.gapFor("value", value);
    const color = options === undefined ? null : this.colorIn(options);
    const at = bars.at - run.sliceStart;
    this.values[at] = value;
    if (this.colors !== null) this.colors[at] = value === value ? color : null;
    else if (color !== null && value === value) this.setColor(color);
  }

  /** Anything else is only warned of, since stored definitions may pass it. @param {any} options */
  colorIn(options) {
    if (typeof options !== "object" || options === null) {
      this.warnOfIgnored("a third argument that is no object");
      return null;
    }
    for (const name in options) if (name !== "color") this.warnOfIgnored(`the option ${show(name)}`);
    const { color } = options;
    return checkedColors.has(color) ? color : this.optionalColor(color);
  }

  /** @param {string} what */
  warnOfIgnored(what) {
    const repair = "write { color }, and give a label, a width or a style in outputs.declare";
    warnOnce("surplus_argument", `ctx.outputs.${this.kind} ignored ${what}; ${repair}`);
  }

  /** For the storage "columns". One number that is missing makes the whole bar a gap. @param {unknown} options */
  plotColumns(options) {
    const { names, columns } = this;
    const given = options === null ? null : checkFields(`a ${this.kind}`, options, this.fields);
    const values = [];
    let isGap = given === null;
    for (let index = 0; given !== null && index < names.length; index++) {
      const value = given[names[index]];
      if (typeof value === "number" && value - value === 0) values.push(value);
      else isGap = Number.isNaN(this.gapFor(names[index], value));
    }
    const color = this.optionalColor(given?.color);
    const at = bars.at - run.sliceStart;
    for (let index = 0; index < columns.length; index++) columns[index][at] = isGap ? NaN : values[index];
    if (color !== null || this.colors !== null) this.setColor(isGap ? null : color);
  }

  /** For the storage "colors". @param {unknown} color */
  paint(color = this.declaredColor) {
    if (color === undefined) {
      const help = "pass one, or declare the output with a color";
      throw wrong(this.colorName, "a color, or null for none", color, help);
    }
    this.setColor(color === null ? null : checkRepeatedColor(this.colorName, color));
  }

  /**
   * Copies the slice's numbers out, and leaves the columns blank for the next.
   * @param {number} count @param {ArrayBuffer} buffer @param {number} offset
   * @returns {number} The offset after them.
   */
  takeColumns(count, buffer, offset) {
    for (const values of this.columns) {
      new Float64Array(buffer, offset, count).set(values.subarray(0, count));
      values.fill(NaN, 0, count);
      offset += 8 * count;
    }
    return offset;
  }

  /**
   * Sends the slice's distinct colors as a row, and writes for each bar the number of its own, or 0.
   * @param {number} count @param {ArrayBuffer} buffer @param {number} offset
   * @returns {number} The offset after those numbers. With no color, there is no row and there are none.
   */
  takeColors(count, buffer, offset) {
    const { colors } = this;
    if (colors === null) return offset;
    const codes = new Uint16Array(buffer, offset, count);
    /** @type {Map<string | null, number>} */
    const palette = new Map([[null, 0]]);
    // The host keeps nothing of the bars before a result's own.
    for (let at = run.isEarlier ? count : 0, previous = null, code = 0; at < count; at++) {
      if (colors[at] !== previous) {
        previous = colors[at];
        code = palette.get(previous) ?? palette.size;
        if (code === palette.size) palette.set(previous, code);
      }
      codes[at] = code;
    }
    colors.fill(this.blank, 0, count);
    if (palette.size === 1) return offset;
    record(tables.colors, [bars.base + bars.at, this.number, [...palette.keys()].slice(1)]);
    return offset + 2 * count;
  }
}

let attachment = new ArrayBuffer(0);

/**
 * Attaches the slice's doubles to the reply, column after column, and then the codes of its colors.
 * @param {PerBar[]} outputs @param {number} count Of the bars that were processed.
 */
export function attachPerBar(outputs, count) {
  const most = outputs.reduce((sum, each) => sum + count * (8 * each.columns.length + 2), 0);
  if (most > attachment.byteLength) attachment = new ArrayBuffer(most);
  let offset = 0;
  for (const each of outputs) offset = each.takeColumns(count, attachment, offset);
  for (const each of outputs) offset = each.takeColors(count, attachment, offset);
  run.host.attach(new Uint8Array(attachment, 0, offset));
}
