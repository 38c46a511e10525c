import { debounced } from "../../chart/page/js/dom.js";
import { ask } from "./server.js";

const REPORT_MS = 150;
// A stored view of fewer bars was probably chosen on a shorter timeframe.
const FEWEST_BARS = 10;

/** Tells the server where the user looks, and moves the chart once for each view that the agent asks for. */
export class ViewLink {
  /** @type {number | null} the agent's last request that has been taken up */
  #serial = null;
  /** @type {number | undefined} the length of the last market's bars */
  #stepMs;
  #unreported = false;
  #reports = Promise.resolve();
  #chart;

  /** @param {import("../../chart/page/js/chart_view.js").ChartView} chart */
  constructor(chart) {
    this.#chart = chart;
    const reportSoon = debounced(() => this.#report(), REPORT_MS);
    chart.addEventListener("userview", () => {
      this.#unreported = true;
      reportSoon();
    });
  }

  #report() {
    const range = this.#chart.timeRange;
    if (!range || !this.#unreported) return;
    this.#unreported = false;
    const view = { ...range, serial: this.#serial };
    // One after another, so that the last one is the one that stays. A lost connection shows in the header.
    this.#reports = this.#reports.then(() => ask("viewport", view)).catch(() => {});
  }

  /**
   * Whether an earlier view makes sense on a market that has just been loaded.
   * @param {TimeRange} view @param {import("../../chart/page/js/market.js").Market} market
   */
  #suits({ startMs, endMs }, market) {
    if (endMs < market.time[0] || startMs > market.time[market.last]) return false;
    if (this.#stepMs !== undefined) return this.#stepMs === market.stepMs;
    return market.indexAt(endMs) - market.indexAt(startMs) >= FEWEST_BARS;
  }

  /**
   * @param {StateScene} state
   * @param {TimeRange | null | undefined} lastSeen given when a market has just been loaded
   */
  follow({ visibleRange, visibleRangeSerial }, lastSeen) {
    const asked = visibleRangeSerial !== this.#serial;
    this.#serial = visibleRangeSerial;
    if (!asked && lastSeen === undefined) return;
    this.#unreported = false;
    const [wanted, { market }] = [lastSeen ?? visibleRange, this.#chart];
    if (!market) return;
    const isUsable = wanted && (lastSeen === undefined || this.#suits(wanted, market));
    this.#stepMs = market.stepMs;
    if (isUsable) return this.#chart.showTimes(wanted, Boolean(lastSeen));
    // The chart chose its own view, and the agent should see what the user sees.
    this.#chart.dispatchEvent(new Event("userview"));
  }
}
