// Checks and copies the rows of a table.

import { MOST_TABLE_COLUMNS, MOST_TABLE_ROWS } from "../../../core/constants.json";
import { checkFields, checkText, fieldSet, wrong } from "../context/arguments.js";
import { fault, overLimit } from "../engine/faults.js";
import { limits } from "../engine/state.js";
import { checkRepeatedColor } from "./per_bar.js";

const CELL_FIELDS = fieldSet("text", "color", "background");
const EXAMPLE = 'write [["RSI", 55], ["Trend", { text: "up", color: "#089981" }]]';

/** @param {string} what @param {unknown} list @param {string} parts @param {number} most */
function checkedLength(what, list, parts, most) {
  if (!Array.isArray(list)) throw wrong(what, `a list of ${parts}`, list, EXAMPLE);
  if (list.length <= most) return list.length;
  throw fault(
    `${what} may have ${most} ${parts}, and has ${list.length}`,
    "show fewer, or use a second table",
  );
}

/** @param {string} name @param {unknown} color */
const optionalColor = (name, color) =>
  color === undefined || color === null ? null : checkRepeatedColor(name, color);

/**
 * A cell with colors becomes [text, color, background]. JSON turns NaN into null, which is a blank cell.
 * @param {any} given @param {string} limit Of the text of one cell.
 */
export function checkCells(given, limit) {
  let characters = 0;
  /** @param {unknown} value */
  function content(value) {
    if (typeof value === "string") characters += checkText("a table's cell", value, limit).length;
    else if (typeof value !== "number" && typeof value !== "boolean" && value !== null)
      throw wrong("a table's cell", "a string, a number, a boolean or null", value, EXAMPLE);
    return value;
  }
  const rows = [];
  for (let down = 0, count = checkedLength("a table", given, "rows", MOST_TABLE_ROWS); down < count; down++) {
    const row = given[down];
    const width = checkedLength("each row of a table", row, "cells", MOST_TABLE_COLUMNS);
    const cells = [];
    for (let across = 0; across < width; across++) {
      const cell = row[across];
      if (typeof cell !== "object" || cell === null || Array.isArray(cell)) cells.push(content(cell));
      else {
        const { text = null, color, background } = checkFields("a table's cell", cell, CELL_FIELDS);
        const colors = [
          optionalColor("a cell's color", color),
          optionalColor("a cell's background", background),
        ];
        cells.push([content(text), colors[0], colors[1]]);
      }
    }
    rows.push(cells);
  }
  if (characters > limits.record_kb * 1024)
    throw overLimit("record_kb", `a table has ${characters} characters`, "show less");
  return rows;
}
