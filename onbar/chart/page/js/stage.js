import { Candles } from "./candles.js";
import { CHART_BEHAVIOR, chartColors } from "./chart_options.js";
import { readTheme } from "./colors.js";
import { el } from "./dom.js";
import { barRow, studyRow } from "./legend.js";
import { Pane, amountFormat, priceFormat } from "./pane.js";
import { StudyView, addLevel } from "./study.js";
import { tableCorners } from "./table.js";
import { dayName, timeAxis } from "./time_axis.js";

// Room between the legend and the highest candle, for an event's label.
const LABEL_PIXELS = 52;

/** The library's chart for one market in one zone: its panes, their studies and their legends. */
export class Stage {
  /** @type {import("./pane.js").Painter[]} the price pane's painters that belong to no study */
  overlays = [];
  /** @type {Map<string, Painting[]>} by layer */
  paintings = new Map();
  /** @type {number | null} */
  chosenBar = null;
  /** @type {Map<string, { pane: Pane, legend: HTMLElement, tables: HTMLElement }>} */
  #panes = new Map();
  /** @type {Map<string, StudyView>} by the whole content of the study, so that only changed ones load again */
  #studies = new Map();
  /** @type {(() => void)[]} */
  #removeLevels = [];
  /** @type {import("./legend.js").LegendRow[]} */
  #rows = [];
  /** @type {number | undefined} */
  #hovered;
  #theme = readTheme();
  /** @type {StateScene["chartType"]} */
  #chartType = "candles";
  #hidden;
  #market;
  #clock;
  #element;
  /** A view within one day has only times on its axis, so the corner beside it has the date. */
  #day = el("time", { class: "axis-day", title: "The day of the last bar in view" });
  /** The legend's greatest height at one size of the price pane. Its readings wrap as the pointer moves. */
  #legendRoom = { size: "", pixels: 0 };
  /** @type {Candles | undefined} the library asks for the painters before this is made */
  #candles;

  /**
   * @param {HTMLElement} parent
   * @param {import("./market.js").Market} market
   * @param {import("./clock.js").Clock} clock
   * @param {Set<string>} hidden the keys of the studies that the user switched off
   */
  constructor(parent, market, clock, hidden) {
    this.#market = market;
    this.#clock = clock;
    this.#hidden = hidden;
    this.#element = parent.appendChild(el("div", { class: "stage" }));
    /** @type {ChartApi} */
    this.chart = LightweightCharts.createChartEx(this.#element, timeAxis(market, clock), CHART_BEHAVIOR);
    if (market.intraday) this.#element.append(this.#day);
    this.pricePane = this.#pane("price");
    this.pricePane.api.setStretchFactor(3.4);
    this.#candles = new Candles(this.pricePane, market);
    this.applyTheme();
    this.chart.subscribeCrosshairMove(({ logical }) => {
      this.#hovered = logical;
      this.#showValues();
    });
    this.chart.timeScale().subscribeVisibleLogicalRangeChange(() => this.#showValues());
  }

  /** @param {string} name */
  #pane(name) {
    const known = this.#panes.get(name);
    if (known) return known.pane;
    const legend = this.#element.appendChild(el("div", { class: "legend" }));
    const tables = this.#element.appendChild(el("div", { class: "tables" }));
    // The library has no event for a pane being resized, but it always repaints one.
    /** @type {import("./pane.js").Painter} */
    const placeLegend = {
      over: (frame) => {
        const { width, height } = frame.scales;
        const top = this.#topOf(pane);
        legend.style.top = `${top}px`;
        const taken = legend.offsetHeight;
        for (const row of legend.querySelectorAll(".legend-bar > *, .legend-study")) {
          const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = /** @type {HTMLElement} */ (row);
          frame.reserve(legend.offsetLeft + offsetLeft, offsetTop, offsetWidth, offsetHeight);
        }
        if (name === "price") this.#makeRoomForLegend(taken, height);
        if (!tables.hasChildNodes()) return;
        Object.assign(tables.style, { top: `${top + taken}px`, width: `${width}px`, height: `${Math.max(0, height - taken)}px` });
      },
    };
    const painters = () => [
      placeLegend,
      ...(name === "price" ? (this.#candles?.painters ?? []) : []),
      ...this.#viewsIn(name).flatMap((view) => (this.#hidden.has(view.study.key) ? [] : view.painters)),
      ...(name === "price" ? this.overlays : []),
    ];
    /** @type {Pane} */
    const pane = new Pane(this.chart, this.#market.last, painters, () => this.#theme);
    pane.anchor.priceScale().applyOptions({ scaleMargins: { top: 0.2, bottom: 0.08 } });
    this.#panes.set(name, { pane, legend, tables });
    return pane;
  }

  /** @param {number} pixels the legend's height @param {number} height the price pane's */
  #makeRoomForLegend(pixels, height) {
    const size = `${this.#element.clientWidth} ${height} ${this.#rows.length}`;
    if (size === this.#legendRoom.size && pixels <= this.#legendRoom.pixels) return;
    this.#legendRoom = { size, pixels };
    const top = Math.max(0.14, Math.min(0.45, (pixels + LABEL_PIXELS) / height));
    // The margins must wait, since the chart library is in the middle of a repaint.
    queueMicrotask(() => this.pricePane.setMargins({ top }));
  }

  /** What the user has dragged: each pane's height, and its price range unless that follows the bars. */
  get sizes() {
    return [...this.#panes].map(([name, { pane }]) => {
      const scale = pane.anchor.priceScale();
      return { name, stretch: pane.api.getStretchFactor(), range: scale.options().autoScale ? null : scale.getVisibleRange() };
    });
  }

  set sizes(sizes) {
    for (const { name, stretch, range } of sizes) {
      const pane = this.#panes.get(name)?.pane;
      pane?.api.setStretchFactor(stretch);
      if (range) pane?.anchor.priceScale().setVisibleRange(range);
    }
  }

  /** @param {Pane} pane */
  #topOf(pane) {
    const above = this.chart.panes().slice(0, pane.api.paneIndex());
    return above.reduce((top, other) => top + other.getHeight() + 1, 0);
  }

  /** @param {string} name */
  #viewsIn(name) {
    return [...this.#studies.values()].filter((view) => view.study.pane === name);
  }

  /** The layers that are showing, each with its pane. */
  get layers() {
    return [...this.#studies.values()].flatMap(({ study: { layer, key, pane } }) =>
      layer && !this.#hidden.has(key) ? [{ layer, pane: this.#pane(pane) }] : [],
    );
  }

  /** @param {Study[]} studies */
  #loadCandles(studies) {
    const colorings = studies.flatMap(({ key, barColor }) => (barColor && !this.#hidden.has(key) ? [barColor.colors] : []));
    this.#candles?.load(this.#chartType, colorings);
  }

  /** @param {StateScene} state @param {Study[]} studies */
  update(state, studies) {
    this.#chartType = state.chartType;
    this.#loadCandles(studies);
    this.#candles?.update(state);
    const wanted = new Map(studies.map((study) => [JSON.stringify(study), study]));
    const before = this.#studies;
    for (const [content, view] of before) if (!wanted.has(content)) view.remove(this.chart);
    /** @param {string} layer */
    const paintingsOf = (layer) => this.paintings.get(layer) ?? [];
    /** @param {string} key */
    const lineOf = (key) => [...this.#studies.values()].find((view) => view.study.key === key)?.columns[0];
    this.#studies = new Map(
      [...wanted].map(([content, study]) => [
        content,
        before.get(content) ?? new StudyView(study, this.#pane(study.pane), this.#market, paintingsOf, lineOf),
      ]),
    );
    for (const [name, { pane, legend, tables }] of this.#panes) {
      if (pane === this.pricePane || this.#viewsIn(name).length) continue;
      this.#panes.delete(name);
      this.chart.removeSeries(pane.anchor);
      this.chart.removePane(pane.api.paneIndex());
      legend.remove();
      tables.remove();
    }
    for (const remove of this.#removeLevels) remove();
    this.#removeLevels = state.priceLines.map((level) => addLevel(this.pricePane, level, true));
    this.#refreshPanes();
  }

  #refreshPanes() {
    this.#rows = [];
    for (const [name, { pane, legend, tables }] of this.#panes) {
      const views = this.#viewsIn(name);
      const plotDecimals = views.flatMap(({ columns }) => columns.map(({ plot }) => plot.decimals));
      const own = pane !== this.pricePane && plotDecimals.length > 0;
      const decimals = own ? Math.max(...plotDecimals) : this.#market.decimals;
      const format = own ? amountFormat(decimals) : priceFormat(decimals);
      for (const series of pane.api.getSeries()) series.applyOptions({ priceFormat: format });
      /** @type {(value: number) => string} */
      const write = "formatter" in format ? format.formatter : (value) => value.toFixed(decimals);
      const rows = views.map((view, position) => {
        const { key } = view.study;
        view.setVisible(!this.#hidden.has(key));
        return studyRow(view, write, !this.#hidden.has(key), () => {
          if (!this.#hidden.delete(key)) this.#hidden.add(key);
          if (view.study.barColor) this.#loadCandles(views.map(({ study }) => study));
          this.#refreshPanes();
          legend.querySelectorAll("button")[position].focus();
        });
      });
      if (pane === this.pricePane) rows.unshift(barRow(this.#market));
      legend.replaceChildren(...rows.map((row) => row.element));
      tables.replaceChildren(...tableCorners(views.map(({ study }) => study).filter(({ key }) => !this.#hidden.has(key))));
      this.#rows.push(...rows);
    }
    this.redraw();
  }

  /** Of the bar under the pointer, else the chosen one while it is in view, else the last in view. */
  #showValues() {
    const { from, to } = this.chart.timeScale().getVisibleLogicalRange() ?? { from: 0, to: Infinity };
    const chosen = this.chosenBar !== null && this.chosenBar >= from && this.chosenBar <= to ? this.chosenBar : null;
    const index = this.#hovered ?? chosen ?? this.#market.nearestBar(to);
    for (const row of this.#rows) row.show(index);
    this.#day.textContent = dayName(this.#clock.wall(this.#market.time[this.#market.nearestBar(to)]));
  }

  redraw() {
    this.#showValues();
    for (const { pane } of this.#panes.values()) pane.redraw();
  }

  /** Undoes any dragging of the price axes. */
  autoScale() {
    for (const { pane } of this.#panes.values()) pane.anchor.priceScale().setAutoScale(true);
  }

  applyTheme() {
    this.#theme = readTheme();
    this.chart.applyOptions(chartColors(this.#theme));
  }

  remove() {
    this.chart.remove();
    this.#element.remove();
  }
}
