import { Clock } from "./clock.js";
import { cssColor } from "./colors.js";
import { Drawings } from "./drawings.js";
import { el, emptyNote } from "./dom.js";
import { EventMarkers } from "./event_markers.js";
import { Stage } from "./stage.js";

const FIRST_VIEW_PIXELS_A_BAR = 6;
/** @type {Record<string, number[]>} shares of the view by which its two edges move */
const VIEW_KEYS = { ArrowLeft: [-0.1, -0.1], ArrowRight: [0.1, 0.1], "+": [0.2, 0], "=": [0.2, 0], "-": [-0.25, 0] };

/**
 * The chart of both pages. It keeps its view through every change of what it shows.
 * It fires "frame" when it has been drawn, "userview" on the user's pans and zooms, and "pick" on a click.
 * A click that meets no event and no drawing also fires "candle", with the opening time of its bar.
 */
export class ChartView extends EventTarget {
  element = el("div", { class: "chart", tabindex: 0, role: "group" });
  clock = new Clock("UTC");
  /** @type {import("./market.js").Market | null} */
  market = null;
  /** @type {RunEvent | null} */
  selectedEvent = null;
  /** @type {string | null} */
  selectedDrawing = null;
  /** @type {import("./pane.js").Painter[]} a page's own, for the price pane */
  painters = [];
  /** @type {Stage | null} */
  #stage = null;
  /** @type {EventMarkers | null} */
  #markers = null;
  /** @type {Drawings | null} */
  #drawings = null;
  /** @type {{ from: number, to: number } | null} a view that the library will take up on its next frame */
  #pendingRange = null;
  /** @type {Set<string>} */
  #hidden = new Set();
  #userIsSteering = false;
  /** Nobody has moved the view since the market was loaded. */
  #isFirstView = false;
  /** The bar of the layers' latest record. */
  #lastLayerBar = -Infinity;
  /** @type {number | null} the time of a bar that is marked without an event */
  #markedTime = null;

  constructor() {
    super();
    const steer = () => {
      this.#userIsSteering = true;
      this.#isFirstView = false;
    };
    this.element.addEventListener("wheel", steer, { capture: true, passive: true });
    this.element.addEventListener("pointermove", (event) => event.buttons && steer(), true);
    this.element.addEventListener("keydown", (event) => {
      const [moves, range] = [VIEW_KEYS[event.key], this.#range];
      if (!moves || !range || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      const span = range.to - range.from;
      this.#setRange(range.from + moves[0] * span, range.to + moves[1] * span, true);
    });
  }

  /**
   * @param {{ market: import("./market.js").Market, clock: Clock, state: StateScene, run: RunScene }} content
   * @param {RunEvent[]} events those of the run that get a marker
   */
  show({ market, clock, state, run }, events) {
    const sameMarket = market === this.market;
    const range = sameMarket ? this.#range : null;
    const rebuilt = !sameMarket || clock !== this.clock;
    const sizes = sameMarket && rebuilt && this.#stage?.sizes;
    if (!sameMarket) this.#markedTime = null;
    this.market = market;
    this.clock = clock;
    if (rebuilt) this.#rebuild(market, sameMarket);
    if (!this.#stage) return;
    this.#markers = new EventMarkers(events, run, market);
    this.#drawings = new Drawings(state, market);
    /** @type {import("./pane.js").Painter} */
    const own = { under: (frame) => this.#shadeChosenBar(frame), over: () => this.dispatchEvent(new Event("frame")) };
    this.#stage.overlays = [this.#drawings, this.#markers, ...this.painters, own];
    this.#stage.update(state, [...run.studies, ...state.studies]);
    if (sizes) this.#stage.sizes = sizes;
    this.select(this.selectedEvent, this.selectedDrawing);
    const spanBefore = this.#latestSpan;
    const layerTimes = run.studies.flatMap(({ lastRecordTime }) => lastRecordTime ?? []);
    this.#lastLayerBar = Math.max(...layerTimes.map((time) => market.indexAt(time)));
    if (!range) return this.showLatest(false);
    // In the builder, a market arrives before its run.
    if (this.#isFirstView && this.#latestSpan > spanBefore) return this.showLatest(true);
    // Adding a series that reaches into the future shifts the library's view.
    const now = this.#range;
    if (rebuilt || !now || Math.abs(now.to - range.to) > 0.01) this.#setRange(range.from, range.to, false);
  }

  /** @param {import("./market.js").Market} market @param {boolean} keepPaintings */
  #rebuild(market, keepPaintings) {
    const paintings = keepPaintings && this.#stage?.paintings;
    this.#stage?.remove();
    this.#stage = null;
    this.#pendingRange = null;
    if (market.last < 0) return this.element.replaceChildren(emptyNote("No bars were processed."));
    this.element.replaceChildren();
    const stage = (this.#stage = new Stage(this.element, market, this.clock, this.#hidden));
    if (paintings) stage.paintings = paintings;
    stage.chart.timeScale().subscribeVisibleLogicalRangeChange(() => this.#announceView());
    /** @param {import("lightweight-charts").MouseEventParams<number>} mouse */
    const under = ({ point, paneIndex }) => {
      if (!point || paneIndex !== 0) return { event: null, drawing: null };
      const event = this.#markers?.at(point.x, point.y) ?? null;
      return { event, drawing: event ? null : (this.#drawings?.at(point.x, point.y, stage.pricePane.scales()) ?? null) };
    };
    stage.chart.subscribeCrosshairMove((mouse) => {
      const { event, drawing } = under(mouse);
      this.element.classList.toggle("pointing", Boolean(event ?? drawing));
    });
    /** @param {import("lightweight-charts").MouseEventParams<number>} mouse */
    const pick = (mouse) => {
      const { event, drawing } = under(mouse);
      this.element.focus({ preventScroll: true });
      this.#markedTime = null;
      this.select(event, drawing?.id ?? null);
      this.dispatchEvent(new Event("pick"));
      const time = market.time[Math.round(mouse.logical ?? -1)];
      if (!event && !drawing && time !== undefined) this.dispatchEvent(new CustomEvent("candle", { detail: time }));
    };
    stage.chart.subscribeClick(pick);
    stage.chart.subscribeDblClick(pick);
  }

  /** @param {import("./frame.js").Frame} frame */
  #shadeChosenBar({ canvas, scales, theme }) {
    const bar = this.#stage?.chosenBar ?? null;
    if (bar === null) return;
    const width = Math.max(3, scales.spacing);
    canvas.fillStyle = cssColor(theme.muted, 0.18);
    canvas.fillRect(scales.x(bar) - width / 2, 0, width, scales.height);
  }

  #announceView() {
    const { market, timeRange } = this;
    if (!market || !timeRange) return;
    const [from, to] = [timeRange.startMs, timeRange.endMs].map((time) => market.barName(time, this.clock));
    this.element.setAttribute("aria-label", `Chart from ${from} to ${to}`);
    if (this.#userIsSteering) this.dispatchEvent(new Event("userview"));
  }

  get #range() {
    return this.#pendingRange ?? this.#stage?.chart.timeScale().getVisibleLogicalRange() ?? null;
  }

  /** @param {number} from @param {number} to @param {boolean} byUser */
  #setRange(from, to, byUser) {
    if (!this.#stage || !(to > from)) return;
    const range = (this.#pendingRange = { from, to });
    this.#userIsSteering = byUser;
    this.#isFirstView = false;
    this.#stage.chart.timeScale().setVisibleLogicalRange(range);
    requestAnimationFrame(() => {
      if (this.#pendingRange !== range) return;
      this.#pendingRange = null;
      this.#announceView();
    });
  }

  /** @returns {TimeRange | null} the opening times at the two edges, which may lie beyond the bars */
  get timeRange() {
    const [range, { market }] = [this.#range, this];
    if (!range || !market) return null;
    return { startMs: market.timeAt(Math.round(range.from)), endMs: market.timeAt(Math.round(range.to)) };
  }

  /** @param {TimeRange} range @param {boolean} exactly with no margin after the last bar */
  showTimes({ startMs, endMs }, exactly) {
    if (!this.market) return;
    const [from, to] = [Math.ceil(this.market.indexAt(startMs)), Math.floor(this.market.indexAt(endMs))];
    this.#stage?.autoScale();
    this.#setRange(Math.min(from, to - 1), to === this.market.last && !exactly ? this.#rightEdge(to - from) : to, false);
  }

  /**
   * A little past the last bar, and further where a drawing reaches into the future.
   * @param {number} span bars in view
   */
  #rightEdge(span) {
    const last = this.market?.last ?? 0;
    return Math.min(last + span / 2, Math.max(last, this.#drawings?.reach ?? last)) + Math.ceil(span / 40);
  }

  /** It reaches back to a layer's latest record, such as a session's profile after hours, if a bar keeps a pixel. */
  get #latestSpan() {
    const [last, width] = [this.market?.last ?? 0, this.element.clientWidth];
    const usual = width / FIRST_VIEW_PIXELS_A_BAR;
    const withLayer = last - this.#lastLayerBar + usual / 2;
    return Math.max(20, Math.min(last, withLayer <= width ? Math.max(usual, withLayer) : usual));
  }

  /** @param {boolean} byUser */
  showLatest(byUser) {
    const last = this.market?.last ?? 0;
    const span = this.#latestSpan;
    this.#stage?.autoScale();
    this.#setRange(last - span, this.#rightEdge(span), byUser);
    this.#isFirstView = !byUser;
  }

  showAll() {
    this.#stage?.autoScale();
    this.#setRange(-1, this.#rightEdge(this.market?.last ?? 0) + 1, true);
  }

  /**
   * Centres on a bar, zooming in if single bars cannot be told apart.
   * @param {number} time
   * @param {boolean} byUser
   */
  goTo(time, byUser) {
    const [range, { market }] = [this.#range, this];
    if (!range || !market) return;
    const span = Math.min(range.to - range.from, Math.max(20, this.element.clientWidth / 3));
    const to = Math.min(market.indexAt(time) + span / 2, Math.max(market.indexAt(time), market.last) + span / 8);
    this.#stage?.autoScale();
    this.#setRange(to - span, to, byUser);
  }

  /** Goes to a bar, shades it, and has the legend show it. @param {number} time */
  markBar(time) {
    this.#markedTime = time;
    this.goTo(time, true);
    this.select(null, null);
    this.dispatchEvent(new Event("pick"));
  }

  /** @param {RunEvent | null} event @param {string | null} drawingId */
  select(event, drawingId) {
    this.selectedEvent = event;
    this.selectedDrawing = drawingId;
    if (this.#markers) this.#markers.selected = event;
    if (this.#drawings) this.#drawings.selectedId = drawingId;
    if (event) this.#markedTime = null;
    const time = event?.bar_time ?? this.#markedTime;
    if (this.#stage && this.market) this.#stage.chosenBar = time === null ? null : this.market.indexAt(time);
    this.#stage?.redraw();
  }

  /** For each layer that is showing, the view for which it should be painted. */
  layerViews() {
    const { market } = this;
    if (!market || !this.#stage) return [];
    return this.#stage.layers.map(({ layer, pane }) => {
      const { from, to, spacing, height, priceAt } = pane.scales();
      const [first, last] = [market.nearestBar(from), market.nearestBar(to)];
      const size = { width: Math.max(1, Math.round((last - first + 1) * spacing)), height: Math.max(1, Math.round(height)) };
      // A pane that holds only layers takes its scale from the painting, not the other way round.
      const [priceMin, priceMax] = [priceAt(height), priceAt(0)];
      const logScale = pane.anchor.priceScale().options().mode === LightweightCharts.PriceScaleMode.Logarithmic;
      const prices = pane.hasSeries && priceMin < priceMax ? { priceMin, priceMax, logScale: logScale && priceMin > 0 } : {};
      return { layer, view: { ...size, start: market.time[first], end: market.time[last], ...prices } };
    });
  }

  /** @param {string} layer @param {Painting[]} paintings */
  setPaintings(layer, paintings) {
    this.#stage?.paintings.set(layer, paintings);
    this.#stage?.redraw();
  }

  redraw() {
    this.#stage?.redraw();
  }

  applyTheme() {
    this.#stage?.applyTheme();
  }
}
