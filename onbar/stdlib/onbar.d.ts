// The onbar definition language. Everything declared here is a global: nothing is imported.

// #topic overview: files, JavaScript, and what happens on each bar
/*
 * A definition is JavaScript that runs once for each closed bar, emits events and draws on a chart.
 * Times are epoch milliseconds. A wrong id, zone, timeframe, option name or value is always an error.
 *
 * FILES. The entry is the one file that calls meta(...) at its top level and has
 * `export function onBar(ctx)`. Other files are helpers. Imports are static, relative and carry the
 * extension: `import { percent } from "./lib/levels.js"`. No npm or URL import, no import(), no cycle.
 * Files are .js, or .ts with erasable types only (no enum or namespace; use `import type`).
 * No annotation is needed: the typechecker follows ctx into helpers under any name.
 *
 * JAVASCRIPT is synchronous, strict ES2023. Module variables last for the run. Built-ins cannot be
 * changed. Date works in UTC. These are absent or throw: eval, Function, async, Promise, queueMicrotask,
 * Proxy, WeakRef, FinalizationRegistry, Atomics, SharedArrayBuffer, Intl, timers, the network, and
 *   Date.now(), new Date(), performance    use ctx.time
 *   Math.random()                          use ctx.random()
 *   the toLocale... methods                use ctx.localTime(tz)
 *
 * ONE BAR is named by its opening time and processed when it has closed. Gaps get no bars. In order:
 *   1. history, sessions and ctx.ta advance;
 *   2. dependencies process the bar;
 *   3. series are computed, in order; then timeframe handlers run for the periods that closed, shortest first;
 *   4. drawings from earlier bars are tested for invalidation;
 *   5. onBar(ctx) runs.
 * Nothing can reach a later bar, or tell how many bars there are.
 * A throw fails that bar only: what it did before stays, and the run goes on and ends as "failed".
 *
 * USE WHAT IS THERE. ctx.session for market hours, not bar counts, UTC hours or fixed offsets.
 * series.declare for the past, the averages and the crosses of your own values.
 * `oncePer` to stop repeats, not a set in ctx.accum. timeframes.use for higher timeframes.
 * indicators.use for gaps, swings and session ranges, not a copy of their logic.
 */

/** "#rrggbb", "#aarrggbb" (alpha first) or "rgba(r, g, b, a)". Names such as "red" are errors. */
type Color = string;

/** The typechecker fills this in from your declarations, and so knows your exact ids and payloads. */
interface Declared {}
type Known<Part, Otherwise> = Part extends keyof Declared ? Declared[Part] : Otherwise;
/** Your params' values, by id. */
type Params = Known<"params", { readonly [id: string]: any }>;
/** Your events' payloads, by id. */
type Payloads = Known<"events", { [id: string]: { [field: string]: any } }>;
/** Your outputs' kinds, by id. */
type OutputKinds = Known<"outputs", { [id: string]: any }>;
/** Your dependencies' handles, by alias. */
type Dependencies = Known<"deps", { readonly [alias: string]: any }>;
/** The ids of the outputs of that kind. */
type OutputId<Kind, Kinds = OutputKinds> = keyof { [Id in keyof Kinds as Kinds[Id] extends Kind ? Id : never]: 0 };

// #topic declarations: meta, params and events
// Declare while the files load, never inside onBar. Arguments may be computed (constants, a loop).
// Ids, aliases and payload fields match [A-Za-z][A-Za-z0-9_]{0,63}.

/** Call it once, at the top level of the entry. */
declare function meta(spec: MetaSpec): void;

interface MetaSpec {
  /** A flow may emit events. An indicator only draws, and others can read its outputs. */
  kind: "flow" | "indicator";
  name?: string;
  shortName?: string;
  description?: string;
  /**
   * Default 0. Until this many bars and `warmupDays` calendar days have passed (the largest among this
   * definition and its dependencies), everything runs but events are left out of the result. They
   * still use up oncePer keys, end drawings and reach dependents.
   */
  warmupBars?: number;
  /** Default 0. */
  warmupDays?: number;
  /** How far back ctx.bar, `ago` and lifecycle reach. Default 5,000; at most 100,000. */
  lookbackBars?: number;
  /** The bars that it is meant for, such as ["1d"]. On any others the run fails before the first bar. */
  timeframes?: readonly string[];
}

declare const params: ParamsDeclarer;

interface ParamsDeclarer {
  /**
   * A setting that the user can change, read as ctx.params.<id>. Returns the run's value, so later
   * declarations can use it, but not to choose a dependency or its version.
   */
  declare<Id extends string>(spec: ParamSpec<Id>): Id extends keyof Params ? Params[Id] : any;
}

interface ParamSpec<Id = string> {
  id: Id;
  /** A source is a name such as "hl2". A time is read as epoch ms, and may be given as "2024-03-11T14:30Z". */
  type: "number" | "integer" | "boolean" | "string" | "enum" | "source" | "color" | "time";
  default: number | boolean | string;
  description?: string;
  min?: number;
  max?: number;
  /** Required for an enum: its values. */
  options?: readonly (string | number)[];
}

declare const events: EventsDeclarer;

interface EventsDeclarer {
  /** An event that ctx.emit may then emit. Only in a flow. */
  declare(spec: EventSpec): void;
}

interface EventSpec {
  id: string;
  description?: string;
  /** Default "signal". */
  intent?: Intent;
  /** The fields that every emit must give, no more and no fewer. */
  payload?: { [field: string]: PayloadFieldSpec };
  /**
   * `keys` names payload fields. Only the first emit with each tuple of their values counts, over the
   * whole run; later ones are counted as suppressed and have no other effect. For once a day, put
   * ctx.session(...).key in the payload and name that field here.
   */
  oncePer?: { keys: readonly string[] };
  /** Default "marker". With "none" the event cannot be seen on the chart. */
  paint?: "marker" | "none";
  color?: Color;
}

type Intent = "long" | "short" | "signal";

interface PayloadFieldSpec {
  /** A number must be finite. A time is epoch ms. */
  type: "number" | "integer" | "string" | "boolean" | "time";
  description: string;
  /** Allows null, and turns NaN into null. Without it, both are errors. */
  nullable?: boolean;
}

// #topic ctx: the bar, history, state, logs, local time and ctx.emit

/** What onBar gets. It always describes the current bar. Nothing can be set on it: use `accum`. */
interface Ctx {
  /** The bar's opening time. */
  readonly time: number;
  readonly closeTime: number;
  /** 0 for the first bar processed. */
  readonly barIndex: number;
  readonly open: number;
  readonly high: number;
  readonly low: number;
  readonly close: number;
  readonly volume: number;
  /** Such as "SPY". */
  readonly symbol: string;
  /** Such as "5m". */
  readonly timeframe: string;
  /** The smallest step of the price; NaN unless the user gives it (--tick-size). */
  readonly tickSize: number;
  /**
   * The bar n bars ago; 0 is this one. Before the first bar, every field is NaN. A negative or
   * fractional n, or one beyond lookbackBars, is an error.
   */
  bar(n: number): Bar;
  readonly params: Params;
  /** Your state: an object, empty at first, that lasts for the run. Its final state is in the result. */
  readonly accum: Accum;
  /** Logs a line, stamped with the bar. */
  log(...values: unknown[]): void;
  /** The wall clock in an IANA zone such as "America/New_York", at `time` (default ctx.time). */
  localTime(tz: string, time?: number): LocalTime;
  /** From 0 up to 1; the same sequence in every run. */
  random(): number;
  /** Market hours, right across clock changes, holidays and gaps. */
  session(options: SessionOptions): Session;
  /** Technical indicators of the bars. */
  readonly ta: Ta;
  /** Emits a declared event. Returns whether it counted: false when oncePer suppressed it. */
  emit<Id extends keyof Payloads>(id: Id, event: Emit<Payloads[Id]>): boolean;
  /** Draws on declared outputs. */
  readonly outputs: Outputs;
  /** The handles that indicators.use, imports.use and symbols.use returned, by alias. */
  readonly deps: Dependencies;
}

interface Accum {
  [key: string]: any;
}

interface Bar {
  /** Its opening time. */
  time: number;
  open: number;
  high: number;
  low: number;
  close: number;
  volume: number;
}

interface LocalTime {
  /** Such as "2024-03-11". */
  date: string;
  year: number;
  /** 1 is January. */
  month: number;
  day: number;
  /** 1 is Monday, 7 is Sunday. */
  weekday: number;
  hour: number;
  minute: number;
}

interface Emit<Payload> {
  /** Shown on the chart. Required, and not blank. */
  label: string;
  /** A string, or at most two values, which are joined with " · ". */
  subtitle?: string | readonly (string | number | boolean | null)[];
  /**
   * Exactly the declared fields. Early ta values are NaN, so test them or make the field nullable.
   * Leave it out only where the event declares none.
   */
  payload?: Payload;
  /** Default ctx.close. */
  price?: number;
  /**
   * Anchors the event to an earlier bar, as for a swing confirmed later. Default ctx.time, never later.
   * The marker is still drawn on the bar that emits.
   */
  start?: number;
}

declare const console: Logger;

/** Each is the same as ctx.log. */
interface Logger {
  log(...values: unknown[]): void;
  info(...values: unknown[]): void;
  warn(...values: unknown[]): void;
  error(...values: unknown[]): void;
  debug(...values: unknown[]): void;
}

// #topic sessions: ctx.session, for market hours, days, weeks and months

/**
 * Each day has one window, from `open` up to but not including `close`. Where close <= open it starts
 * the day before, as "18:00" to "17:00" does. Its trading date is the local date of its last instant.
 * A bar is in a window if its opening time is. A bar of a day or longer goes by its own trading date, in
 * any zone, and covers the whole windows of its days. A wall time that a clock change skips moves
 * forward by the gap; a repeated one means its first occurrence.
 */
interface SessionHours {
  /** "HH:MM" on the wall clock of `tz`. */
  open: string;
  /** "HH:MM"; "24:00" is valid. */
  close: string;
  /** An IANA zone, such as "America/New_York" or "UTC". */
  tz: string;
  /** The weekdays of the trading dates to keep; 1 is Monday. Default all. */
  days?: readonly number[];
  /** An exchange code such as "XNYS": holidays are dropped, and late opens and early closes applied. */
  calendar?: string;
  /** Up to 8 pauses, as "HH:MM". Their bars are left out, and intraday periods count trading time across them. */
  breaks?: readonly { from: string; to: string }[];
  /** An overnight window starts on the last trading day before: Friday night opens Monday. Needs days or calendar. */
  opensOn?: "previousTradingDay";
}

interface SessionOptions extends SessionHours {
  /** A week or month session is all the windows with a trading date in that ISO week or month. */
  period: "day" | "week" | "month";
}

/**
 * A value: keeping it does not show later bars. It does not matter whether earlier bars made the call.
 * While isOpen is false, isFirstBar and isLastBar are false, and the rest describes the latest session
 * that had bars (null and NaN before the first).
 */
interface Session {
  /** This bar is in a window, and not in a break. */
  isOpen: boolean;
  /** "2024-03-11", "2024-W11" or "2024-03". */
  key: string | null;
  /** The first bar seen in this session. */
  isFirstBar: boolean;
  /** A bar of this session whose close time reaches the session's close. */
  isLastBar: boolean;
  /** The calendar brings closeTime forward. It is known from the session's first bar. */
  isEarlyClose: boolean;
  /** By the clock, whatever bars there are. */
  openTime: number;
  closeTime: number;
  /** From openTime to this bar's opening time: 0 on a bar that opens with the session. */
  minutesSinceOpen: number;
  /** The prices and volume are those of the session so far, with this bar. */
  open: number;
  high: number;
  low: number;
  close: number;
  volume: number;
  barCount: number;
  /** Its first bar seen opened after openTime. */
  startedLate: boolean;
  /**
   * The latest session with bars that had closed by this bar's opening time. Before Tuesday's open, as
   * after it, that is Monday.
   */
  previous: ClosedSession | null;
}

interface ClosedSession {
  readonly key: string;
  readonly openTime: number;
  readonly closeTime: number;
  readonly open: number;
  readonly high: number;
  readonly low: number;
  readonly close: number;
  readonly volume: number;
  readonly startedLate: boolean;
}

// #topic series: series.declare, for the past, the averages and the crosses of your own values
/*
 *   const rsi = series.declare({ id: "rsi", compute: (ctx) => ctx.ta.rsi(14), plot: { pane: "rsi" } });
 *   const signal = series.declare({ id: "signal", compute: (ctx) => ctx.ta.sma(9, { source: rsi }) });
 *   // in onBar: if (ctx.ta.crossover(rsi, signal) && rsi.ago(1) < 40) ...
 */

declare const series: SeriesDeclarer;

interface SeriesDeclarer {
  /** Call it while the files load, and keep the series. */
  declare(spec: SeriesSpec | TimeframeSeriesSpec): Series;
}

interface SeriesSpec {
  id: string;
  /**
   * Runs once on every bar, in the order declared, before onBar. A boolean counts as 1 or 0, and null as
   * NaN. It may read earlier series, any series' past, dependencies and handles. It may not emit or draw.
   */
  compute: (ctx: Ctx) => number | boolean | null;
  timeframe?: undefined;
  /** Draws it, as a line with the same id. */
  plot?: SeriesPlot;
}

/** Computed once for each closed period, and a source for that handle's ta. */
interface TimeframeSeriesSpec {
  id: string;
  timeframe: TimeframeHandle;
  compute: (htf: TimeframeCtx) => number | boolean | null;
  plot?: SeriesPlot;
}

interface SeriesPlot {
  label?: string;
  color?: Color;
  pane?: string;
  width?: number;
  style?: PlainOutputSpec["style"];
}

interface Series {
  /** On this bar, or for the last closed period of its timeframe. */
  readonly value: number;
  /** n bars or periods ago, up to lookbackBars. NaN before the first. */
  ago(n: number): number;
}

// #topic ta: ctx.ta (crosses, averages, statistics, oscillators, trend, volume, pivots)

/**
 * Each gives the value at this bar, NaN (or false) until there are enough bars, whether or not earlier
 * bars called it. Periods come first. Functions over a plain window (sma, sum, highest, stdev, linreg...)
 * take a length that changes from bar to bar; those with a memory (ema, rsi, atr...) do not.
 * A bar on which a source is NaN gives NaN, and later bars go on as if it had not been there.
 * sma, ema, wma, stdev, rsi, atr and adx give TA-Lib's values; the others give Pine Script's.
 */
interface Ta {
  /** a went above b on this bar. A number must be fixed: for one that changes, declare a series. */
  crossover(a: Source, b: Source | number, options?: TaOptions): boolean;
  crossunder(a: Source, b: Source | number, options?: TaOptions): boolean;
  cross(a: Source, b: Source | number, options?: TaOptions): boolean;
  /** Each of the last n steps went up. */
  rising(n: number, options?: TaOptions): boolean;
  falling(n: number, options?: TaOptions): boolean;
  /** 0 if it holds on this bar; NaN if it never has. A condition holds where it is neither 0 nor NaN. */
  barsSince(condition: Source, options?: TaOptions): number;
  /** The source where the condition last held; occurrence 1 is the time before. */
  valueWhen(condition: Source, source: Source, occurrence: number, options?: TaOptions): number;

  /** The source, less its value n bars ago. roc is the same in percent. */
  change(n: number, options?: TaOptions): number;
  roc(n: number, options?: TaOptions): number;
  sum(n: number, options?: TaOptions): number;
  /** The total since the first bar. */
  cum(options?: TaOptions): number;
  /** Over the last n bars with this one, so test a breakout against `{ ago: 1 }`. Default source high. */
  highest(n: number, options?: TaOptions): number;
  /** Default source low. */
  lowest(n: number, options?: TaOptions): number;
  /** How many bars ago the highest high was: 0 or more. */
  highestBars(n: number, options?: TaOptions): number;
  lowestBars(n: number, options?: TaOptions): number;
  /**
   * The pivot, on the bar that confirms it, `right` bars later; otherwise null. It is strictly above
   * all its neighbours. Default source high.
   */
  pivotHigh(left: number, right: number, options?: PivotOptions): Pivot | null;
  /** Strictly below all its neighbours. Default source low. */
  pivotLow(left: number, right: number, options?: PivotOptions): Pivot | null;

  sma(n: number, options?: TaOptions): number;
  ema(n: number, options?: TaOptions): number;
  wma(n: number, options?: TaOptions): number;
  /** Wilder's average, seeded with the SMA. */
  rma(n: number, options?: TaOptions): number;
  vwma(n: number, options?: TaOptions): number;
  hma(n: number, options?: TaOptions): number;
  /** Usually alma(9, 0.85, 6). */
  alma(n: number, offset: number, sigma: number, options?: TaOptions): number;
  swma(options?: TaOptions): number;
  dema(n: number, options?: TaOptions): number;
  tema(n: number, options?: TaOptions): number;
  /** The least-squares line through n bars, read `offset` bars ago. */
  linreg(n: number, offset: number, options?: TaOptions): number;

  stdev(n: number, options?: TaOptions): number;
  variance(n: number, options?: TaOptions): number;
  /** The mean distance from the mean. */
  dev(n: number, options?: TaOptions): number;
  median(n: number, options?: TaOptions): number;
  percentile(n: number, percent: number, options?: TaOptions): number;
  /** The percent of the n values before this one that are at most this one. */
  percentRank(n: number, options?: TaOptions): number;
  correlation(other: Source, n: number, options?: TaOptions): number;

  /** 0 to 100; 50 for flat prices. */
  rsi(n: number, options?: TaOptions): number;
  /** cci and mfi default to hlc3. */
  cci(n: number, options?: TaOptions): number;
  mfi(n: number, options?: TaOptions): number;
  cmo(n: number, options?: TaOptions): number;
  /** Williams %R, -100 to 0. */
  wpr(n: number, options?: TaOptions): number;
  /** -1 to 1. */
  tsi(short: number, long: number, options?: TaOptions): number;
  /** `macd` is ema(fast) - ema(slow). */
  macd(fast: number, slow: number, signal: number, options?: TaOptions): Macd;
  /** Places the source between the bars' own highs and lows, as wpr does. */
  stochastic(n: number, smoothK: number, smoothD: number, options?: TaOptions): Stochastic;
  stochRsi(rsiLength: number, n: number, smoothK: number, smoothD: number, options?: TaOptions): Stochastic;

  /** `k` is the number of standard deviations. */
  bollinger(n: number, k: number, options?: TaOptions): Bollinger;
  /** An EMA, and k times the EMA of the true range on each side. */
  keltner(n: number, k: number, options?: TaOptions): Bollinger;
  /** Of hlc3, over that session so far. */
  vwap(session: SessionOptions, options?: TaOptions): number;
  /** The VWAP of the close (not hlc3) and k standard deviations, anew with each session or where a condition holds. */
  vwapBands(anchor: SessionOptions | Source, k: number, options?: TaOptions): Bollinger;
  obv(options?: TaOptions): number;

  /** The true range. It and those below read whole bars, and take no source. */
  tr(options?: TaOptions): number;
  atr(n: number, options?: TaOptions): number;
  adx(n: number, options?: TaOptions): number;
  dmi(n: number, smoothing: number, options?: TaOptions): Dmi;
  /** Usually sar(0.02, 0.02, 0.2). */
  sar(start: number, step: number, most: number, options?: TaOptions): number;
  supertrend(factor: number, n: number, options?: TaOptions): Supertrend;
  donchian(n: number, options?: TaOptions): Bollinger;
  /** The cloud as it is drawn at this bar. */
  ichimoku(tenkan: number, kijun: number, senkouB: number, displacement: number, options?: TaOptions): Ichimoku;
  heikinAshi(options?: TaOptions): HeikinAshi;
  accdist(options?: TaOptions): number;
}

/** A series must be on the timeframe of the ta that reads it. */
type Source = Series | "close" | "open" | "high" | "low" | "volume" | "hl2" | "hlc3" | "ohlc4" | "hlcc4";

interface TaOptions {
  /** Default "close". */
  source?: Source;
  /** Reads the value of that many bars ago. */
  ago?: number;
}

interface PivotOptions extends TaOptions {
  /** "left" lets earlier neighbours be equal, so a flat top gives one pivot, at its last bar. */
  ties?: "none" | "left";
}

interface Macd { macd: number; signal: number; histogram: number }
interface Bollinger { upper: number; middle: number; lower: number }
interface Stochastic { k: number; d: number }
interface Dmi { plus: number; minus: number; adx: number }
interface Supertrend { value: number; isUp: boolean }
interface HeikinAshi { open: number; high: number; low: number; close: number }
interface Ichimoku { tenkan: number; kijun: number; spanA: number; spanB: number }
/** `time` is the opening time of the pivot's own bar. */
interface Pivot { price: number; time: number }

// #topic streams: indicators of values that come now and then, such as one for each session or swing

/** Make one once, and feed it. For a value on every bar, declare a series instead: no branch can skip it. */
declare const streams: Streams;

interface Streams {
  sma(n: number): Stream;
  ema(n: number): Stream;
  rma(n: number): Stream;
  wma(n: number): Stream;
  hma(n: number): Stream;
  alma(n: number, offset: number, sigma: number): Stream;
  swma(): Stream;
  dema(n: number): Stream;
  tema(n: number): Stream;
  linreg(n: number, offset: number): Stream;
  change(n: number): Stream;
  roc(n: number): Stream;
  sum(n: number): Stream;
  cum(): Stream;
  highest(n: number): Stream;
  lowest(n: number): Stream;
  stdev(n: number): Stream;
  variance(n: number): Stream;
  dev(n: number): Stream;
  median(n: number): Stream;
  percentile(n: number, percent: number): Stream;
  percentRank(n: number): Stream;
  rsi(n: number): Stream;
  cci(n: number): Stream;
  cmo(n: number): Stream;
  tsi(short: number, long: number): Stream;
}

interface Stream {
  /** NaN until it has enough values. */
  readonly value: number;
  /** Returns the new value. NaN and Infinity are ignored; pass NaN to leave a bar out on purpose. */
  update(x: number): number;
}

// #topic timeframes: higher timeframes, without look-ahead

declare const timeframes: TimeframesDeclarer;

interface TimeframesDeclarer {
  /** Call it while the files load, and keep the handle. */
  use(spec: TimeframeSpec): TimeframeHandle;
}

interface TimeframeSpec {
  /**
   * A whole multiple of the run's timeframe, such as "15m", "4h", "1d", "1w" or "1mo". Periods count
   * from midnight UTC, and weeks from Monday.
   */
  tf: string;
  /**
   * Give it for any market that closes. Only bars in its windows count. Intraday periods count trading
   * time from each window's open, and the last ends at its close. With days or calendar, "5d" is five
   * sessions. A day, week or month ends at its last window's close.
   */
  session?: SessionHours;
  /** Runs when a period has closed, before the entry's onBar. Emitting or drawing in it is an error. */
  onBar?: (htf: TimeframeCtx) => void;
}

/**
 * The last closed period; NaN before the first. A period closes on the bar whose close time reaches its
 * end. An empty period does not exist, and the end of the data closes nothing.
 */
interface TimeframeHandle {
  /** The values stay the same until the next period closes, so check this before you emit on them. */
  readonly closedThisBar: boolean;
  /** Its last bar was missing, so it closed on the next bar, without that bar's prices. */
  readonly closedLate: boolean;
  readonly time: number;
  readonly closeTime: number;
  readonly open: number;
  readonly high: number;
  readonly low: number;
  readonly close: number;
  readonly volume: number;
  /** Counted in closed periods: bar(0) is the last. */
  bar(n: number): Period;
  /** Counted in closed periods. */
  readonly ta: Ta;
  /** The last closed period that does not contain this bar: "yesterday", even on today's last bar. */
  readonly prior: Period;
}

interface Period extends Bar { closeTime: number }

/** What a timeframe handler gets. To act on it, set something in `accum` and emit from the entry's onBar. */
interface TimeframeCtx extends TimeframeHandle {
  readonly params: Params;
  /** The same object as ctx.accum. */
  readonly accum: Accum;
  log(...values: unknown[]): void;
}

// #topic symbols: another symbol's prices, and other columns such as open interest
/*
 *   const spy = symbols.use({ alias: "spy", symbol: "SPY" });
 *   const ratio = series.declare({ id: "ratio", compute: (ctx) => ctx.close / spy.close });
 * A symbol or column that the user did not give fails the run. Take the symbol from a string param, so that it
 * can be tried on the presets, whose second stock is "SYNTH-PEER".
 */

declare const symbols: SymbolsDeclarer;

interface SymbolsDeclarer {
  /**
   * Shows its last bar that had closed by this bar's close; closedThisBar tells whether that is new. bar(n) and
   * ta count its own bars, which may be longer, shorter or on other hours. It is also a `timeframe` for a series
   * or an indicator, and is at ctx.deps.<alias>.
   */
  use(spec: SymbolSpec): TimeframeHandle;
}

interface SymbolSpec { alias: string; symbol: string }

declare const columns: ColumnsDeclarer;

interface ColumnsDeclarer {
  /** A column of numbers in the bars' file, whatever its case and punctuation. A blank is NaN. */
  use(spec: ColumnSpec): Series;
}

interface ColumnSpec { name: string }

// #topic outputs: lines, histograms, candles, fills, colors, markers, segments, tables, levels and zones

declare const outputs: OutputsDeclarer;

interface OutputsDeclarer {
  /** Call it while the files load. Each drawing call needs a declaration of the same kind. */
  declare(spec: PlainOutputSpec | FillSpec | TableSpec | ItemOutputSpec<"hline", HlineItem> | ItemOutputSpec<"range", RangeItem> | LayerSpec): void;
}

interface OutputSpec {
  id: string;
  label?: string;
  color?: Color;
  /** Default "price". Any other name is a pane of its own, shared by the outputs that name it. */
  pane?: string;
}

interface PlainOutputSpec extends OutputSpec {
  kind: "line" | "histogram" | "candle" | "background" | "barColor" | "marker" | "segment";
  /** Pixels, 0.5 to 10, for a line, a histogram's bars or a segment. */
  width?: number;
  /** A segment takes the first three. */
  style?: "solid" | "dashed" | "dotted" | "step" | "points";
}

/** It is drawn on every bar where both lines have a value, in their pane, with no call. */
interface FillSpec extends OutputSpec {
  kind: "fill";
  between: readonly string[];
}

interface TableSpec extends OutputSpec {
  kind: "table";
  /** Default "topRight". */
  position?: `${"top" | "middle" | "bottom"}${"Left" | "Center" | "Right"}`;
}

interface ItemOutputSpec<Kind, Drawn> extends OutputSpec {
  width?: number;
  style?: "solid" | "dashed" | "dotted";
  kind: Kind;
  mode: Mode;
  /** For the mode "fixed". */
  bars?: number;
  /** For the mode "invalidateOnEvent": declared events. */
  eventIds?: readonly string[];
  /** For the mode "invalidateOnCustomFunction". It may not emit or draw. */
  invalidateWhen?: (ctx: Ctx, item: Drawn) => boolean;
}

/** When an hline or range item ends. */
type Mode =
  | "extend" // never by itself
  | "fixed" // `bars` bars after it was created
  | "replace" // when the next item of this output is created
  | "invalidateOnTouch" // on the first later bar whose low to high meets it, edges included
  | "invalidateOnEvent" // at once, when an emit of one of `eventIds` counts
  | "invalidateOnCustomFunction"; // on the first later bar where `invalidateWhen` returns true

/** ctx.outputs. Only a line, a histogram or a candle may be NaN: every other price and time must be finite. */
interface Outputs {
  /** This bar's value. NaN or null is a gap, and so is a bar with no call. */
  line(id: OutputId<"line">, value: number | null, options?: PlotOptions): void;
  histogram(id: OutputId<"histogram">, value: number | null, options?: PlotOptions): void;
  /** A NaN among its prices is a gap. */
  candle(id: OutputId<"candle">, candle: CandleOptions | null): void;
  /** These three color this bar: null for none, and by default the declared color. */
  fill(id: OutputId<"fill">, color?: Color | null): void;
  background(id: OutputId<"background">, color?: Color | null): void;
  barColor(id: OutputId<"barColor">, color?: Color | null): void;
  /** Up to 100 rows of 20 cells. Only the latest call is shown, and [] hides it. */
  table(id: OutputId<"table">, rows: readonly (readonly (string | number | boolean | null | Cell)[])[]): void;
  marker(id: OutputId<"marker">, marker: MarkerOptions): void;
  segment(id: OutputId<"segment">, segment: SegmentOptions): void;
  /** A level: creates or updates an item. */
  hline(id: OutputId<"hline">, level: HlineOptions): void;
  /** A zone: creates or updates an item. */
  range(id: OutputId<"range">, zone: RangeOptions): void;
  /** Keeps a JSON copy of `data` as a record for the layer to paint. The same key replaces its record. */
  layer(id: OutputId<"layer">, data: unknown, options?: LayerRecordOptions): void;
  /** Ends the active item with that key, with the endReason "manual". */
  end(id: OutputId<"hline" | "range">, key: string): void;
  /** Deletes the drawing with that key from the chart and the result. An active item ends first. */
  remove(id: OutputId<"marker" | "segment" | "hline" | "range">, key: string): void;
  /** The items of one of your outputs, as they stood on one bar. */
  lifecycle<Id extends OutputId<"hline" | "range">>(query: LifecycleQuery<Id>): Lifecycle<ItemOf<OutputKinds[Id]>>;
}

/** onBar may return this, in place of calls to ctx.outputs.line and ctx.outputs.histogram. */
type SeriesValues = { [Id in OutputId<"line" | "histogram">]?: number | null };

/** This bar's color, in place of the declared one. */
interface PlotOptions { color?: Color | null }

interface CandleOptions {
  open: number | null;
  high: number | null;
  low: number | null;
  close: number | null;
  color?: Color | null;
}

interface Cell { text?: string | number | boolean | null; color?: Color | null; background?: Color | null }

interface MarkerOptions {
  /** Drawing a key again replaces its marker, which moves it. */
  key?: string;
  price: number;
  label?: string;
  color?: Color;
  shape?: "circle" | "square" | "arrowUp" | "arrowDown";
  /** Default ctx.time. */
  time?: number;
}

interface SegmentOptions {
  /** As a marker's. */
  key?: string;
  from: Point;
  to: Point;
  label?: string;
  color?: Color;
}

interface Point { time: number; price: number }

interface ItemOptions {
  /**
   * The key of an active item updates it from this bar on, and fields left out keep their values. The
   * key of an ended item does nothing. With no key, every call creates a new item.
   */
  key?: string;
  label?: string;
  color?: Color;
  /** Where it is drawn from. Default ctx.time. */
  start?: number;
  /** Any JSON of your own, to read back from the item. */
  data?: unknown;
}

interface HlineOptions extends ItemOptions { price: number }
/** `top` may not be below `bottom`. */
interface RangeOptions extends ItemOptions { top: number; bottom: number }

/** Frozen. Past 1,000 active items on an output, the oldest ends as "evicted" and the run warns. */
interface Item {
  readonly key: string;
  readonly label: string | null;
  readonly data: any;
  readonly start: number;
  /** The opening time of the bar that created it. */
  readonly createdAt: number;
  /** The opening time of the bar that ended it; null while it is active. */
  readonly endedAt: number | null;
  readonly endReason: Mode | "manual" | "evicted" | null;
}

interface HlineItem extends Item { readonly price: number }
interface RangeItem extends Item { readonly top: number; readonly bottom: number }
type ItemOf<Kind> = string extends Kind ? HlineItem & RangeItem : Kind extends "hline" ? HlineItem : RangeItem;

interface LifecycleQuery<Id> {
  outputId: Id;
  /** A bar's opening time, usually ctx.time. A later one, or one beyond lookbackBars, is an error. */
  at: number;
}

/** Each list is oldest first, and shows nothing later than that bar. */
interface Lifecycle<Drawn> {
  /** Active before the bar. A retest reads these: a zone always touches the bar that made it. */
  carried: Drawn[];
  created: Drawn[];
  ended: Drawn[];
  /** Active after the bar. */
  active: Drawn[];
}

// #topic layers: free drawing in pixels, such as a volume profile

/**
 * onBar stores records with ctx.outputs.layer. For each frame, the chart then calls layout and paint.
 * They run apart from the run's state: there is no ctx, and module variables are as they were after
 * loading, so everything comes from `view`. A frame should take under 4 ms.
 */
interface LayerSpec extends OutputSpec {
  kind: "layer";
  /** Works out what to draw. What it returns is paint's `frame`. */
  layout: (view: View) => any;
  paint: (g: Graphics, frame: any, view: View) => void;
}

interface LayerRecordOptions {
  key?: string;
  /** The record covers the bars from this time to the one that stores it. Default ctx.time. */
  start?: number;
}

interface View {
  /** In pixels. */
  readonly width: number;
  readonly height: number;
  /** The opening times of the first and last bar in view. */
  readonly from: number;
  readonly to: number;
  readonly priceMin: number;
  readonly priceMax: number;
  /** The bars in view. */
  readonly bars: Bar[];
  /** The records whose `start` to `time` overlaps the view. */
  readonly data: LayerRecord[];
  readonly params: Params;
  /** Pixels from the left. */
  x(time: number): number;
  /** Pixels from the top. */
  y(price: number): number;
}

interface LayerRecord {
  /** The opening time of the bar that stored it. */
  readonly time: number;
  readonly start: number;
  readonly data: any;
}

/** Records a display list, in pixels from the top left. */
interface Graphics {
  line(x1: number, y1: number, x2: number, y2: number, style?: Style): void;
  rect(x: number, y: number, w: number, h: number, style?: Style): void;
  circle(x: number, y: number, r: number, style?: Style): void;
  /** `points` is [[x, y], ...]. */
  path(points: readonly (readonly number[])[], style?: Style): void;
  text(x: number, y: number, text: string, style?: Style): void;
}

interface Style {
  stroke?: Color;
  fill?: Color;
  /** Of the stroke. */
  width?: number;
  /** The lengths of dashes and gaps, such as [4, 2]. */
  dash?: readonly number[];
  /** Of text. */
  size?: number;
  align?: "left" | "center" | "right";
}

// #topic dependencies: reading an indicator's outputs or another flow's events, and the built-in indicators
/*
 * A dependency runs on the same bars, before onBar, in an engine of its own. Its drawings and events are
 * not yours. One that is missing or fails, fails the run. Declare them while the files load.
 *
 * The built-in indicators, each at version 1:
 *   id                   params                                outputs
 *   sma, ema, rsi, atr   period                                a line named as the indicator
 *   macd                 fast, slow, signal                    series macd, signal, histogram
 *   bollinger-bands      period, stdDev                        lines upper, middle, lower
 *   vwap                 open, close, tz                       line vwap
 *   ichimoku             tenkan, kijun, senkouB, displacement  lines tenkan, kijun, spanA, spanB
 *   fair-value-gaps      fillType ("close" or "wick")          ranges bullish, bearish
 *   swing-points         strength                              hlines highs, lows
 *   session-range        open, close, tz                       range range, one for each session
 *   floor-pivots         period, method, open, close, tz       lines pivot, r1, r2, r3, s1, s2, s3
 *   previous-levels      period, open, close, tz               lines high, low, open, close, middle
 *   supertrend           factor, period                        series supertrend, trend (1 or -1)
 *   market-structure     strength                              hlines bullish, bearish; line trend (1 or -1)
 *   order-blocks         strength, fillType                    ranges bullish, bearish
 *   relative-volume      days, open, close, tz                 series bar, cumulative (1 is the usual volume)
 * The period of pivots and levels is "day", "week" or "month". A break of structure is in lifecycle's
 * `created` on its bar, with the label "BOS", or "CHoCH" against the trend.
 * A bullish gap reaches from the high two bars ago up to this bar's low, and ends when a close, or a wick,
 * is strictly beyond its far edge. A swing lasts from its confirmation until a close beyond it.
 */

declare const indicators: IndicatorsDeclarer;

interface IndicatorsDeclarer {
  /** Returns the handle that is also at ctx.deps.<alias>. */
  use<Alias extends string>(spec: IndicatorSpec<Alias>): Alias extends keyof Known<"deps", {}> ? Dependencies[Alias] : IndicatorHandle;
}

declare const imports: ImportsDeclarer;

interface ImportsDeclarer {
  /** Only for a published flow's events. Returns the handle that is also at ctx.deps.<alias>. */
  use<Alias extends string>(spec: ImportSpec<Alias>): Alias extends keyof Known<"deps", {}> ? Dependencies[Alias] : FlowHandle;
}

interface DependencySpec<Alias> {
  /** Required. A published version never changes. */
  version: number;
  alias: Alias;
  /** Values for its params; the rest keep their defaults. */
  params?: { [id: string]: number | boolean | string };
}

interface IndicatorSpec<Alias = string> extends DependencySpec<Alias> {
  indicatorId: string;
  /** Runs it on that handle's closed periods, in which `ago` then counts. An item appears on the bar that closes its period. */
  timeframe?: TimeframeHandle;
}
interface ImportSpec<Alias = string> extends DependencySpec<Alias> { flowId: string }

interface IndicatorHandle<Kinds = { [id: string]: any }> {
  /** A line's or histogram's value on this bar, or `ago` bars before it. NaN is a gap. */
  value(outputId: OutputId<"line" | "histogram", Kinds>, ago?: number): number;
  /** As ctx.outputs.lifecycle, for its hlines and ranges. */
  lifecycle<Id extends OutputId<"hline" | "range", Kinds>>(query: LifecycleQuery<Id>): Lifecycle<ItemOf<Kinds[Id]>>;
}

interface FlowHandle<Events = { [id: string]: { [field: string]: any } }> {
  /** The events that it emitted on this bar: all of them, or those with that id. */
  events<Id extends keyof Events>(eventId?: Id): ImportedEvent<Id, Events[Id]>[];
  /** The latest so far with that id, this bar's included. */
  last<Id extends keyof Events>(eventId: Id): ImportedEvent<Id, Events[Id]> | null;
}

interface ImportedEvent<Id, Payload> {
  readonly event: Id;
  readonly intent: Intent;
  readonly label: string;
  readonly barIndex: number;
  /** The opening time of the bar that emitted it. */
  readonly barTime: number;
  readonly start: number;
  /** That bar's close time. */
  readonly knownAt: number;
  readonly price: number;
  readonly payload: Payload;
}

// #topic example: a whole definition
/*
// main.js
import { percent } from "./lib/levels.js";

meta({ kind: "flow", name: "Opening range break", description: "The first close above the opening range" });
params.declare({ id: "minutes", type: "integer", default: 30, min: 1, description: "Range length" });
events.declare({
  id: "or_break",
  intent: "long",
  payload: {
    session: { type: "string", description: "Trading date" },
    rangePct: { type: "number", description: "Range height as a percent of its low" },
    rsi: { type: "number", description: "RSI(14); null until there are enough bars", nullable: true },
  },
  oncePer: { keys: ["session"] },
});
outputs.declare({ id: "or_high", kind: "hline", mode: "replace" });
outputs.declare({ id: "trend", kind: "line", label: "EMA 50" });

export function onBar(ctx) {
  ctx.outputs.line("trend", ctx.ta.ema(50));
  const s = ctx.session({ period: "day", open: "09:30", close: "16:00", tz: "America/New_York" });
  if (!s.isOpen) return;
  if (s.isFirstBar) ctx.accum.range = null;
  if (s.minutesSinceOpen < ctx.params.minutes) {
    ctx.accum.range = { high: s.high, low: s.low };
    return;
  }
  const range = ctx.accum.range;
  if (!range) return;
  ctx.outputs.hline("or_high", { key: s.key, price: range.high });
  if (ctx.close > range.high) {
    const payload = { session: s.key, rangePct: percent(range), rsi: ctx.ta.rsi(14) };
    ctx.emit("or_break", { label: "OR break ↑", payload });
  }
}

// lib/levels.js
export const percent = ({ high, low }) => ((high - low) / low) * 100;
*/
