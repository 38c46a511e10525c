// What a result needs to know besides its rows.

import { accum } from "../context/context.js";
import { declared } from "../declarations/declarations.js";
import { warnOfSchedules } from "../time/schedules.js";
import { warnings } from "./faults.js";

let hasUsedAccum = false;

/** @param {{ isOver: boolean }} request */
export function summary({ isOver }) {
  for (const { timeframe } of declared.timeframes) timeframe.warnIfMostlyLate();
  warnOfSchedules(isOver);
  hasUsedAccum ||= Object.keys(accum).length > 0;
  return { warnings: [...warnings.values()], has_used_accum: hasUsedAccum };
}
