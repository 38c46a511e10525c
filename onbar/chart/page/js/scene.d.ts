// What Python sends to a page. Times are epoch milliseconds; colors are in any of the product's forms.

declare const LightweightCharts: typeof import("lightweight-charts");
type ChartApi = import("lightweight-charts").IChartApiBase<number>;
type SeriesApi = import("lightweight-charts").ISeriesApi<import("lightweight-charts").SeriesType, number>;

/** Little-endian float64 values in base64. */
type PackedColumn = string;

interface MarketScene {
  symbol: string;
  timeframe: string;
  stepMs: number;
  synthetic: boolean;
  decimals: number;
  columns: Record<"time" | "open" | "high" | "low" | "close" | "volume", PackedColumn>;
  /** The midnight UTC of each bar's date, for bars of a day or longer. */
  tradingDates: PackedColumn | null;
}

/** A color for each bar, from the first. A code is a place in the palette, whose first is null. */
interface PackedColors {
  palette: (string | null)[];
  codes: string;
  codeBytes: 1 | 2 | 4;
}

/** As declared. Null is the kind's own default. */
interface Stroke {
  width: number | null;
  style: "solid" | "dashed" | "dotted" | "step" | "points" | null;
}

/** An output that has only colors. A fill lies between two studies, named by their keys. */
interface Coloring {
  colors: PackedColors;
  between: string[];
}

interface TableScene {
  position: string;
  color: string | null;
  rows: { text: string; isNumber: boolean; color: string | null; background: string | null }[][];
}

interface Plot {
  kind: "line" | "histogram";
  /** A histogram without one is green above zero and red below. */
  color: string | null;
  width: number;
  /** The time of the first value. There may be more values than bars. */
  start: number;
  values: PackedColumn;
  decimals: number;
  stroke?: Stroke;
  colors?: PackedColors;
}

/** Shading between a plot and another plot, or a fixed level. */
interface Fill {
  plot: number;
  against: { plot: number } | { level: number };
  above: string | null;
  below: string | null;
  opacity: number;
}

/** An hline or a range. An hline's top is its bottom. */
interface Zone {
  start: number;
  end: number | null;
  top: number;
  bottom: number;
  label: string | null;
  color: string | null;
}

interface Marker {
  time: number;
  price: number;
  shape: string | null;
  label: string | null;
  color: string | null;
}

interface Segment {
  from: { time: number; price: number };
  to: { time: number; price: number };
  label: string | null;
  color: string | null;
}

interface PriceLevel {
  price: number;
  text: string | null;
  color: string;
  lineStyle: "solid" | "dotted" | "dashed";
}

/** One row of the legend: an output of the definition, or an indicator of the chart. */
interface Study {
  key: string;
  label: string;
  pane: string;
  color: string;
  plots?: Plot[];
  fills?: Fill[];
  guides?: PriceLevel[];
  zones?: Zone[];
  markers?: Marker[];
  segments?: Segment[];
  /** Of its zones or segments. */
  stroke?: Stroke;
  /** Open, high, low and close. */
  candle?: Plot[];
  fill?: Coloring;
  background?: Coloring;
  barColor?: Coloring;
  table?: TableScene;
  /** Set for a layer, which the page replays from paintings. */
  layer?: string;
  lastRecordTime?: number | null;
}

type PaintCommand = (
  | { op: "line"; x1: number; y1: number; x2: number; y2: number }
  | { op: "rect"; x: number; y: number; w: number; h: number }
  | { op: "circle"; x: number; y: number; r: number }
  | { op: "path"; points: number[][] }
  | { op: "text"; x: number; y: number; text: string }
) & { style: { stroke?: string; fill?: string; width?: number; dash?: number[]; size?: number; align?: CanvasTextAlign } };

interface PaintView {
  width: number;
  height: number;
  start: number;
  end: number;
  priceMin: number;
  priceMax: number;
  logScale: boolean;
}

interface Painting {
  view: PaintView;
  commands: PaintCommand[];
}

interface RunEvent {
  event: string;
  intent: "long" | "short" | "signal";
  label: string;
  subtitle: string | null;
  bar_time: number;
  start: number;
  known_at: number;
  price: number;
  payload: Record<string, string | number | boolean | null>;
}

interface EventKind {
  color: string | null;
  paint: "marker" | "none";
  description: string | null;
  payload: Record<string, { type: string; description: string }>;
}

interface Problem {
  severity: "error" | "warning";
  message: string;
  help: string | null;
  path: string | null;
  line: number | null;
  column: number | null;
}

interface RunScene {
  status: "ok" | "invalid" | "failed";
  events: RunEvent[];
  eventKinds: Record<string, EventKind>;
  studies: Study[];
  problems: Problem[];
  logs: { bar_time: number | null; message: string }[];
  logsDropped: number;
}

interface Drawing {
  id: string;
  type: "line" | "box" | "path";
  points: { timeMs: number; price: number }[];
  color: string;
  width: number;
  label: string | null;
  fill: string | null;
  locked: boolean;
}

interface TimeRange {
  startMs: number;
  endMs: number;
}

interface Display {
  chartType: "candles" | "line";
  priceScaleMode: "linear" | "log";
}

interface StateScene extends Display {
  studies: Study[];
  volume: { enabled: boolean; opacity: number; height: number };
  priceLines: PriceLevel[];
  drawings: Drawing[];
  visibleRange: TimeRange | null;
  visibleRangeSerial: number;
}

interface PageScene {
  title: string;
  zone: string;
  params: Record<string, string | number | boolean>;
  market: MarketScene;
  run: RunScene;
  state: StateScene;
  paintings: Record<string, Painting[]>;
}
