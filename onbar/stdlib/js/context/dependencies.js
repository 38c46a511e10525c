// The handle of a dependency. It ran ahead in an engine of its own; its rows are replayed up to the current
// bar.

import { ROW_COLUMNS } from "../../../core/constants.json";
import { fault } from "../engine/faults.js";
import { show } from "../engine/snapshot.js";
import { hasItems, isSeries } from "../outputs/kinds.js";
import { Ledger, makeItem, withLifecycle } from "../outputs/ledger.js";
import { frozenData, unknownName } from "./arguments.js";
import { bars } from "./history.js";

/**
 * @typedef {{ outputs: { id: string, kind: string }[], events: { id: string, intent: string, fields: string[]
 * }[] }} Contract
 */
/** @typedef {{ puts: any[][], ends: any[][], events: any[][] }} Feed */

/** Where each column is in a row. @param {string[]} names */
const positions = (names) => Object.fromEntries(names.map((name, position) => [name, position]));
const [PUT, END, EVENT] = [ROW_COLUMNS.puts, ROW_COLUMNS.ends, ROW_COLUMNS.events].map(positions);

export class Dependency {
  /** @type {Contract | null} */
  contract = null;
  /** @type {Map<unknown, Float64Array>} */
  series = new Map();
  /** @type {Map<unknown, Ledger>} */
  ledgers = new Map();
  /**
   * The state of each output's replay, by output number.
   * @type {{ ledger: Ledger, active: Map<number, import("../outputs/ledger.js").Entry> }[]}
   */
  replays = [];
  /** @type {Map<unknown, object | null>} */
  latest = new Map();
  /** The events of the last bar that had any. @type {any[]} */
  recentEvents = [];
  /** @type {Feed} */
  feed = { puts: [], ends: [], events: [] };
  done = { puts: 0, ends: 0, events: 0 };
  /** The index of the next bar that has a row. */
  nextRow = Infinity;

  /** On a timeframe: the values of the periods that close in this slice, and the next to enter. */
  waiting = /** @type {Float64Array[]} */ ([]);
  next = 0;

  /**
   * @param {string} alias
   * @param {import("./history.js").History} history What it runs on. Its rows always name this run's bars.
   */
  constructor(alias, history) {
    this.alias = alias;
    this.history = history;
  }

  /** @param {Contract} contract */
  begin(contract) {
    this.contract = contract;
    contract.outputs.forEach(({ id, kind }, number) => {
      if (isSeries(kind)) this.series.set(id, this.history.column());
      if (!hasItems(kind)) return;
      this.replays[number] = { ledger: new Ledger(), active: new Map() };
      this.ledgers.set(id, this.replays[number].ledger);
    });
    for (const { id } of contract.events) this.latest.set(id, null);
    if (this.history === bars) return;
    const columns = [...this.series.values()];
    this.history.fills.push((from, to) => {
      const { waiting, next } = this;
      for (let index = 0; index < columns.length; index++)
        columns[index].set(waiting[index].subarray(next, next + to - from), from);
      this.next += to - from;
    });
  }

  /**
   * For the slice that is about to be added to the bars.
   * @param {Feed[]} feeds @param {Map<string, Float64Array>} sent @param {number} number Of its own feed.
   */
  take(feeds, sent, number) {
    const columns = [...this.series.values()];
    // None is sent where no period closes.
    const values = columns.map((_, index) => sent.get(`feed ${number} ${index}`) ?? new Float64Array(0));
    if (this.history === bars) columns.forEach((column, index) => column.set(values[index], bars.end));
    else [this.waiting, this.next] = [values, 0];
    this.feed = feeds[number];
    this.done = { puts: 0, ends: 0, events: 0 };
    this.nextRow = 0;
  }

  catchUp() {
    const index = bars.base + bars.at;
    if (index < this.nextRow) return;
    const { puts, ends, events } = this.feed;
    const { done } = this;
    while (done.puts < puts.length && puts[done.puts][PUT.bar] <= index) this.replayPut(puts[done.puts++]);
    while (done.ends < ends.length && ends[done.ends][END.bar] <= index) this.replayEnd(ends[done.ends++]);
    while (done.events < events.length && events[done.events][EVENT.bar] <= index)
      this.replayEvent(events[done.events++]);
    this.nextRow = Math.min(
      puts[done.puts]?.[PUT.bar] ?? Infinity,
      ends[done.ends]?.[END.bar] ?? Infinity,
      events[done.events]?.[EVENT.bar] ?? Infinity,
    );
  }

  /** @param {any[]} row */
  replayPut(row) {
    const { ledger, active } = this.replays[row[PUT.number] | 0];
    const serial = row[PUT.serial];
    const time = bars.time[(row[PUT.bar] - bars.base) | 0];
    const entry = active.get(serial);
    const createdAt = entry ? entry.item.createdAt : time;
    const data = row[PUT.data] && frozenData(row[PUT.data]);
    const item = makeItem(
      row[PUT.key] ?? `auto:${serial}`,
      row[PUT.top],
      row[PUT.bottom],
      row[PUT.label],
      data,
      row[PUT.start] ?? time,
      createdAt,
    );
    if (entry) ledger.update(entry, item, time);
    else active.set(serial, ledger.create(serial, item, null));
  }

  /** @param {any[]} row */
  replayEnd(row) {
    const { ledger, active } = this.replays[row[END.number] | 0];
    const serial = row[END.serial];
    const time = bars.time[(row[END.bar] - bars.base) | 0];
    ledger.end(/** @type {any} */ (active.get(serial)), time, row[END.reason]);
    active.delete(serial);
  }

  /** @param {any[]} row */
  replayEvent([barIndex, number, label, , price, start, values]) {
    const { id, intent, fields } = /** @type {Contract} */ (this.contract).events[number | 0];
    const at = (barIndex - bars.base) | 0;
    const event = Object.freeze({
      event: id,
      intent,
      label,
      barIndex,
      barTime: bars.time[at],
      start: start ?? bars.time[at],
      knownAt: bars.closeTime[at],
      price: price ?? bars.close[at],
      payload: Object.freeze(Object.fromEntries(fields.map((name, index) => [name, values[index]]))),
    });
    if (this.recentEvents[0]?.barIndex !== barIndex) this.recentEvents = [];
    this.recentEvents.push(event);
    this.latest.set(id, event);
  }

  /** @template T @param {Map<unknown, T>} known @param {unknown} id @param {string} what @returns {T} */
  find(known, id, what) {
    const found = known.get(id);
    if (found !== undefined) return found;
    throw this.missing(known, id, what);
  }

  /** @param {Map<unknown, unknown>} known @param {unknown} id @param {string} what */
  missing(known, id, what) {
    if (this.contract === null)
      return fault(`the dependency "${this.alias}" has no bars here`, "read it from onBar");
    const message = `the dependency "${this.alias}" has no ${what} ${show(id)}`;
    return unknownName(message, id, known.keys(), "it has none of that kind");
  }

  indicatorHandle() {
    const value = (/** @type {unknown} */ outputId, ago = 0) =>
      this.find(this.series, outputId, "line or histogram")[this.history.back("ago", ago)];
    const unknownOutput = (/** @type {unknown} */ id) =>
      this.missing(this.ledgers, id, "hline or range output");
    return withLifecycle({ value }, this.ledgers, unknownOutput, () => this.catchUp());
  }

  flowHandle() {
    return Object.freeze({
      events: (/** @type {unknown} */ eventId) => {
        if (eventId !== undefined || this.contract === null) this.find(this.latest, eventId, "event");
        this.catchUp();
        if (this.recentEvents[0]?.barIndex !== bars.base + bars.at) return [];
        return this.recentEvents.filter((each) => eventId === undefined || each.event === eventId);
      },
      last: (/** @type {unknown} */ eventId) => {
        this.catchUp();
        return this.find(this.latest, eventId, "event");
      },
    });
  }
}
