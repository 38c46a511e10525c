// The bar loop, and the order of things within a bar.

import { FAILURE_WINDOW_BARS, MOST_FAILED_BARS } from "../../../core/constants.json";
import { accum, ctx } from "../context/context.js";
import { bars, splitRequest } from "../context/history.js";
import { log, logCount } from "../context/logging.js";
import { watchedContext } from "../context/readiness.js";
import { declared } from "../declarations/declarations.js";
import { declaredColumns, declaredSymbols } from "../declarations/markets.js";
import { paramValues } from "../declarations/params.js";
import { declaredSeries } from "../declarations/series.js";
import { openAllEvents, takeSuppressed } from "../events/events.js";
import { pastItems } from "../outputs/ledger.js";
import { itemOutputs, openOutputs, plotReturned, sendDrawn } from "../outputs/outputs.js";
import { openSeries } from "../series/computing.js";
import { catchUpSessions } from "../time/sessions.js";
import { CHECK_BARS, checkBudget, restartBudget } from "./budget.js";
import { halted, problemOf } from "./faults.js";
import { record, tables, withLastPage } from "./journal.js";
import { AT_REST, effects, IN_HANDLER, IN_ON_BAR, INVALIDATING, limits, run } from "./state.js";
import { summary } from "./summary.js";
import { beginWatching, endWatching } from "./tracing.js";

/** The higher timeframes, shortest first, and then the other symbols. @type {import("../time/timeframes.js").Timeframe[]} */
let higher = [];
/** @type {import("../time/other_symbols.js").OtherSymbol[]} */
let others = [];
/** How many periods of each higher timeframe closed on this bar. @type {number[]} */
const closedCounts = [];
/** @type {import("../outputs/endings.js").Watch[]} */
let watches = [];
/**
 * Runs a bar's series, handlers and invalidation, before onBar. It returns true to skip onBar.
 * @type {((at: number) => boolean | void) | null}
 */
let prepare = null;
/** @type {((at: number) => boolean) | null} */
let computeSeries = null;
/** @type {import("../context/dependencies.js").Dependency[]} */
let fed = [];
/** The feed that each dependency in `fed` reads. Aliases of one dependency share a feed. @type {number[]} */
let feedOf = [];
/** A dependency's rows, and a scan's, are not kept, and so have no cap. */
let fullRoom = {};
/** What the definition gets as ctx. @type {object} */
let shownContext = ctx;
/** The indexes of the latest bars that failed, oldest first. @type {number[]} */
const failedBars = [];
let failsTooOften = false;
let lastFailedBar = -1;

/**
 * @param {{ symbol: string, timeframe: string, barMs: number, isCapped: boolean,
 * lastSkipped: number | null, contracts: import("../context/dependencies.js").Contract[], feedNumbers: number[],
 * tickSize: number | null, symbolLengths: { ms: number, months: number }[],
 * keepsPastItems: boolean }} market
 */
export function startRun({
  symbol,
  timeframe,
  barMs,
  isCapped,
  lastSkipped,
  contracts,
  feedNumbers,
  keepsPastItems,
  tickSize,
  symbolLengths,
}) {
  const meta = /** @type {NonNullable<typeof declared.meta>} */ (declared.meta);
  Object.assign(run, { symbol, timeframe, lastSkipped, tickSize: tickSize ?? NaN });
  if (lastSkipped !== null) shownContext = watchedContext(ctx);
  fullRoom = isCapped ? { eventRoom: limits.events, itemRoom: limits.items } : {};
  Object.assign(run, fullRoom);
  bars.allocate(meta.lookback_bars, barMs, timeframe.endsWith("mo") ? parseInt(timeframe) : 0);
  const outputs = [...declared.outputs.values()];
  openOutputs(outputs, shownContext, failBar);
  openAllEvents([...declared.events.values()], outputs, meta.kind);
  watches = itemOutputs.flatMap((items) => items.watch ?? []);
  higher = declared.timeframes.map((each) => each.timeframe).sort((a, b) => a.length.ms - b.length.ms);
  const shared = { params: paramValues, log, accum };
  for (const each of higher) each.begin(shared);
  others = Array.from(declaredSymbols.values(), ({ other }) => other);
  others.forEach((other, number) => {
    other.beginWith(shared, number, symbolLengths[number]);
    other.hasSeries = [...declaredSeries.values()].some((series) => series.timeframe === other);
    higher.push(other);
  });
  [...declaredColumns.values()].forEach(({ series }, number) =>
    bars.named.set(`extra ${number}`, (series.column = bars.column())),
  );
  const isSimple = higher.length === 0 && watches.length <= 1 && !watches[0]?.runsScript;
  prepare = isSimple ? (watches[0]?.step ?? null) : prepareBar;
  if (declaredSeries.size > 0) {
    computeSeries = openSeries([...declaredSeries.values()], shownContext, failBar);
    prepare = prepare === null ? computeSeries : prepareBar;
  }
  fed = Array.from(declared.dependencies.values(), (each) => each.dependency);
  fed.forEach((dependency, index) => dependency.begin(contracts[feedNumbers[index]]));
  feedOf = feedNumbers;
  pastItems.areKept = keepsPastItems;
  restartBudget();
}

/** @param {unknown} thrown @param {import("./state.js").Place} [otherwise] The place, if it has none. */
function failBar(thrown, otherwise = null) {
  if (halted) return;
  const index = bars.base + bars.at;
  if (index !== lastFailedBar) {
    failedBars.push(index);
    while (failedBars[0] <= index - FAILURE_WINDOW_BARS) failedBars.shift();
    failsTooOften = failedBars.length >= MOST_FAILED_BARS;
  }
  lastFailedBar = index;
  const problem = problemOf(thrown);
  problem.place ??= otherwise;
  record(tables.failures, [index, problem]);
}

/**
 * Every handle moves on before any series is computed, or any handler runs.
 * @param {number} at @returns {boolean} Whether any period closed.
 */
function stepTimeframes(at) {
  let closed = 0;
  for (let index = 0; index < higher.length; index++) closed += closedCounts[index] = higher[index].step(at);
  if (closed === 0) return false;
  for (const series of declaredSeries.values())
    if (series.timeframe !== null) series.pending = closedCounts[higher.indexOf(series.timeframe)];
  return true;
}

function runHandlers() {
  forbidEffects(IN_HANDLER);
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

/** @param {number} at */
function prepareBar(at) {
  const hasClosed = higher.length > 0 && stepTimeframes(at);
  let hasRunScript = (computeSeries !== null && computeSeries(at)) || hasClosed;
  if (hasClosed) runHandlers();
  for (let index = 0, count = watches.length; index < count; index++) {
    const watch = watches[index];
    if (watch.runsScript) hasRunScript = forbidEffects(INVALIDATING);
    watch.step(at);
  }
  if (!hasRunScript) return false;
  allowEffects();
  return lastFailedBar === bars.base + at;
}

/** @param {number} phase */
function forbidEffects(phase) {
  run.phase = phase;
  if (effects.stamp > 0) effects.stamp = -effects.stamp;
  return true;
}

function allowEffects() {
  run.phase = IN_ON_BAR;
  if (effects.stamp < 0) effects.stamp = -effects.stamp;
}

/** @param {(ctx: object) => unknown} onBar @param {number} from @param {number} to */
function runBars(onBar, from, to) {
  const history = bars;
  const context = shownContext;
  const steps = prepare;
  for (let at = from; at < to && !isStopped(); at++) {
    allowEffects();
    try {
      for (; at < to && halted === null; at++) {
        history.at = at;
        if (steps !== null && steps(at)) break;
        const returned = onBar(context);
        if (returned !== undefined) plotReturned(returned);
      }
    } catch (thrown) {
      failBar(thrown);
    }
  }
  forbidEffects(AT_REST);
}

const isStopped = () => halted !== null || failsTooOften;

/**
 * @param {(ctx: object) => unknown} onBar
 * @param {string} request @param {Uint8Array} data As `splitRequest` takes them.
 */
export function runSlice(onBar, request, data) {
  const [head, columns] = splitRequest(request, data);
  const { count, sent, isNewResult, isWarmup, isEarlier, endsPush, feeds } = JSON.parse(head);
  if (isNewResult) logCount.kept = 0;
  if (isNewResult || run.isEarlier) Object.assign(run, fullRoom);
  // Only the host can tell which of the earlier drawings will be in the result.
  if (isEarlier) run.itemRoom = Infinity;
  run.isWarmup = isWarmup;
  run.isEarlier = isEarlier;
  const before = bars.base + bars.at;
  if (!isStopped() && count > 0) {
    bars.makeRoom(sent);
    bars.receive(columns);
    fed.forEach((dependency, index) => dependency.take(feeds, columns, feedOf[index]));
    others.forEach((other, index) => other.take(columns, index));
    run.sliceStart = bars.end;
    bars.extend(count);
    const watchedOnBar = beginWatching(onBar);
    while (bars.at + 1 < bars.end && !isStopped()) {
      const from = bars.at + 1;
      const blockEnd = from + CHECK_BARS - ((bars.base + from) % CHECK_BARS);
      runBars(watchedOnBar, from, Math.min(blockEnd, bars.end));
      checkBudget(blockEnd <= bars.end);
    }
    endWatching(bars.base + bars.at - before);
    tidyUp();
  }
  const processed = bars.base + bars.at - before;
  const { dropped } = logCount;
  logCount.dropped = 0;
  sendDrawn(processed);
  const tallies = { suppressed: takeSuppressed(), logs_dropped: dropped };
  const news = endsPush ? summary({ isOver: false }) : undefined;
  return withLastPage({ processed, is_stopped: isStopped(), halt: halted, ...tallies, summary: news });
}

function tidyUp() {
  catchUpSessions();
  for (const { ledger } of itemOutputs) ledger.forgetOld();
  for (const dependency of fed) {
    dependency.catchUp();
    for (const ledger of dependency.ledgers.values()) ledger.forgetOld();
  }
}
