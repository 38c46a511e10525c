// The bar loop, and the order of things within a bar.

import { CHECK_BARS, checkBudget, restartBudget } from "./budget.js";
import { accum, ctx } from "./context.js";
import { declared } from "./declarations.js";
import { openAllEvents, takeSuppressed } from "./events.js";
import { halted, problemOf } from "./faults.js";
import { bars, decodeInto } from "./history.js";
import { record, takePage } from "./journal.js";
import { log, logCount } from "./logging.js";
import { itemOutputs, openOutputs, plotReturned, takeSeries } from "./outputs.js";
import { paramValues } from "./params.js";
import { catchUpSessions } from "./sessions.js";
import { AT_REST, IN_HANDLER, IN_ON_BAR, INVALIDATING, limits, run } from "./state.js";

const MOST_FAILED_BARS = 100;

/** Shortest first. @type {import("./timeframes.js").Timeframe[]} */
let higher = [];
/** How many periods of each closed on this bar. @type {number[]} */
const closedCounts = [];
/** @type {import("./items.js").Items[]} */
let watchedOutputs = [];
/** @type {import("./dependencies.js").Dependency[]} */
let fed = [];
/** A dependency's rows, and a scan's, are not kept, and so have no cap. */
let fullRoom = {};
let failedBars = 0;
let lastFailedBar = -1;

/** @param {{ symbol: string, timeframe: string, barMs: number, isCapped: boolean, contracts: import("./dependencies.js").Contract[] }} market */
export function startRun({ symbol, timeframe, barMs, isCapped, contracts }) {
  const meta = /** @type {NonNullable<typeof declared.meta>} */ (declared.meta);
  Object.assign(run, { symbol, timeframe });
  fullRoom = isCapped ? { eventRoom: limits.events, itemRoom: limits.items } : {};
  Object.assign(run, fullRoom);
  bars.allocate(meta.lookback_bars, barMs);
  const outputs = [...declared.outputs.values()];
  openOutputs(outputs, ctx, failBar);
  openAllEvents([...declared.events.values()], outputs, meta.kind);
  watchedOutputs = itemOutputs.filter((items) => items.watch !== null);
  higher = declared.timeframes.map((each) => each.timeframe).sort((a, b) => a.length.ms - b.length.ms);
  for (const each of higher) each.begin({ params: paramValues, log, accum });
  fed = Array.from(declared.dependencies.values(), (each) => each.dependency);
  fed.forEach((dependency, index) => dependency.begin(contracts[index]));
  restartBudget();
}

/** @param {unknown} thrown @param {import("./state.js").Place} [otherwise] The place, if it has none. */
function failBar(thrown, otherwise = null) {
  if (halted) return;
  const index = bars.base + bars.at;
  if (index !== lastFailedBar) failedBars++;
  lastFailedBar = index;
  const problem = problemOf(thrown);
  problem.place ??= otherwise;
  record("failures", [index, problem], problem.message.length + (problem.help?.length ?? 0));
}

/** Every handle moves on before any handler runs. @param {number} at */
function stepTimeframes(at) {
  let closed = 0;
  for (let index = 0; index < higher.length; index++) closed += closedCounts[index] = higher[index].step(at);
  if (closed === 0) return;
  run.phase = IN_HANDLER;
  higher.forEach((timeframe, index) => {
    for (let back = closedCounts[index] - 1; back >= 0 && timeframe.handler; back--) {
      try {
        timeframe.handle(back);
      } catch (thrown) {
        failBar(thrown);
      }
    }
  });
}

/** @param {(ctx: object) => unknown} onBar @param {number} from @param {number} to */
function runBars(onBar, from, to) {
  const [history, context, state, watches] = [bars, ctx, run, watchedOutputs];
  const hasTimeframes = higher.length > 0;
  const hasSteps = hasTimeframes || watches.length > 0;
  state.phase = IN_ON_BAR;
  for (let at = from; at < to && halted === null && failedBars < MOST_FAILED_BARS; at++) {
    history.at = at;
    try {
      if (hasSteps) {
        if (hasTimeframes) stepTimeframes(at);
        state.phase = INVALIDATING;
        for (let index = 0; index < watches.length; index++) {
          const items = watches[index];
          const due = /** @type {import("./endings.js").Watch} */ (items.watch).due(at);
          if (due !== null) for (let each = 0; each < due.length; each++) items.close(due[each], items.mode);
        }
        state.phase = IN_ON_BAR;
        if (lastFailedBar === history.base + at) continue;
      }
      const returned = onBar(context);
      if (returned !== undefined) plotReturned(returned);
    } catch (thrown) {
      failBar(thrown);
    }
  }
  state.phase = AT_REST;
}

const isStopped = () => halted !== null || failedBars >= MOST_FAILED_BARS;

/**
 * @param {(ctx: object) => unknown} onBar
 * @param {string} request A line of JSON, then a line of base64 for each column.
 */
export function runSlice(onBar, request) {
  const [head, ...columns] = request.split("\n");
  const { count, sent, isNewResult, isWarmup, feeds } = JSON.parse(head);
  run.isWarmup = isWarmup;
  if (isNewResult) {
    logCount.kept = 0;
    Object.assign(run, fullRoom);
  }
  const before = bars.base + bars.at;
  if (!isStopped() && count > 0) {
    bars.makeRoom(sent);
    columns.forEach((text, index) => decodeInto(bars.columns[index], bars.end, text));
    fed.forEach((dependency, index) => dependency.take(feeds[index]));
    run.sliceStart = bars.end;
    bars.extend(count);
    while (bars.at + 1 < bars.end && !isStopped()) {
      const from = bars.at + 1;
      const blockEnd = from + CHECK_BARS - ((bars.base + from) % CHECK_BARS);
      runBars(onBar, from, Math.min(blockEnd, bars.end));
      checkBudget(blockEnd <= bars.end);
    }
    tidyUp();
  }
  const processed = bars.base + bars.at - before;
  const { dropped } = logCount;
  logCount.dropped = 0;
  const tallies = { series: takeSeries(processed), suppressed: takeSuppressed(), logs_dropped: dropped };
  return { processed, is_stopped: isStopped(), halt: halted, page: takePage(), ...tallies };
}

function tidyUp() {
  catchUpSessions();
  for (const { ledger } of itemOutputs) ledger.forgetOld();
  for (const dependency of fed) {
    dependency.catchUp();
    for (const ledger of dependency.ledgers.values()) ledger.forgetOld();
  }
}
