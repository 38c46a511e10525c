// ctx.log and console.log.

import { errorText } from "../engine/faults.js";
import { record, tables } from "../engine/journal.js";
import { clip, show } from "../engine/snapshot.js";
import { limits, run } from "../engine/state.js";
import { bars } from "./history.js";

export const logCount = { kept: 0, dropped: 0 };

/** @param {unknown[]} values */
export function log(...values) {
  if (run.isEarlier) return;
  if (logCount.kept >= limits.log_lines) {
    logCount.dropped++;
    return;
  }
  const most = limits.log_chars;
  let line = "";
  for (let index = 0; index < values.length && line.length <= most; index++) {
    const value = values[index];
    const text =
      typeof value === "string" ? value : Error.isError(value) ? errorText(value) : show(value, most);
    line += (index ? " " : "") + clip(text, most);
  }
  logCount.kept++;
  record(tables.logs, [bars.base + bars.at, clip(line, most)]);
}
