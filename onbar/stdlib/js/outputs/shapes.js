// Checks what a drawing call is given, such as a marker's options, against its fields in the table of output kinds.

import {
  checkChoice,
  checkColor,
  checkFields,
  checkFinite,
  checkText,
  checkTime,
  fieldSet,
} from "../context/arguments.js";
import { checkCells } from "./cells.js";
import { fieldNames, OUTPUT_KINDS } from "./kinds.js";

/** Checks one field, and adds it to the row. @typedef {(value: any, row: unknown[]) => unknown} Writer */

const POINT_FIELDS = fieldSet("time", "price");

/**
 * @param {string} kind @param {string} name @param {import("./kinds.js").OutputField} field
 * @returns {Writer}
 */
export function writerOf(kind, name, { type, optional, limit = "", choices = [] }) {
  const what = `a ${kind}'s ${name}`;
  /** @param {any} value */
  const isLeftOut = (value) => optional && (value === undefined || value === null);
  /** @type {Record<string, Writer>} */
  const writers = {
    time: (value, row) => row.push(optional && value === undefined ? null : checkTime(what, value)),
    price: (value, row) => row.push(isLeftOut(value) ? null : checkFinite(what, value)),
    text: (value, row) => row.push(isLeftOut(value) ? null : checkText(name, value, limit)),
    color: (value, row) => row.push(isLeftOut(value) ? null : checkColor(name, value)),
    choice: (value, row) =>
      row.push(optional && value === undefined ? choices[0] : checkChoice(what, value, choices)),
    cells: (value, row) => row.push(checkCells(value, limit)),
    point(value, row) {
      const { time, price } = checkFields(what, value, POINT_FIELDS);
      row.push(checkTime(`${name}.time`, time), checkFinite(`${name}.price`, price));
    },
  };
  return writers[type];
}

/** @param {string} kind @returns {(options: unknown, row: unknown[]) => void} */
export function shapeWriter(kind) {
  const names = fieldNames(kind);
  const [what, known] = [`a ${kind}`, fieldSet(...names)];
  const writers = Object.entries(OUTPUT_KINDS[kind].fields ?? {}).map((entry) => writerOf(kind, ...entry));
  return (options, row) => {
    const given = checkFields(what, options, known);
    for (let index = 0; index < names.length; index++) writers[index](given[names[index]], row);
  };
}

/** Where a shape's key is in its row, which begins with the bar and the output. @param {string} kind */
export function keyColumn(kind) {
  const columns = Object.entries(OUTPUT_KINDS[kind].fields ?? {}).flatMap(([name, { type }]) =>
    type === "point" ? [name, name] : [name],
  );
  return columns.includes("key") ? 2 + columns.indexOf("key") : null;
}
