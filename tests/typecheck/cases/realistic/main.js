// Correct: several setups, in the styles that models write them.
import { CONFIG, EVENTS, Direction } from "./config.js";
import { OrderBlocks, RingBuffer, divergence, emitOnce, profileLayer, supertrend, updateProfile } from "./setups.js";

meta({ kind: "flow", name: "Many setups", warmupBars: Math.max(...Object.values(CONFIG.periods)) });
Object.entries(CONFIG.periods).forEach(([id, value]) => params.declare({ id, type: "integer", default: value, min: 1 }));
params.declare({ id: "direction", type: "enum", default: Direction.BOTH, options: Object.values(Direction) });
EVENTS.forEach((spec) => events.declare(spec));
[["stop", "line"], ["volume", "histogram"], ["swing", "marker"], ["leg", "segment"]].forEach(([id, kind]) => outputs.declare({ id, kind }));
outputs.declare({ id: "blocks", kind: "range", mode: "extend" });
outputs.declare({ id: "pdh", kind: "hline", mode: "replace" });
outputs.declare(profileLayer);

const { bar: hourBar, ta: hourTa } = timeframes.use({ tf: "1h" });
const gaps = indicators.use({ indicatorId: "fair-value-gaps", version: 1, alias: "gaps" });
const blocks = new OrderBlocks();
const closes = new RingBuffer(20);

const phases = {
  idle(ctx, state) {
    if (ctx.low < ctx.ta.lowest(ctx.params.fast, { ago: 1 })) return { ...state, phase: "swept", sweep: ctx.bar(0) };
  },
  swept({ close, emit, time }, { sweep }) {
    if (close <= sweep.high) return;
    emit("sweep", { label: "Sweep", start: sweep.time, payload: { level: sweep.low, at: time } });
    return { phase: "idle" };
  },
};

function* recent(context, count) {
  for (let i = 0; i < count; i++) yield context.bar(i);
}

export const onBar = (ctx) => {
  const state = ctx.accum.state || { phase: "idle" };
  ctx.accum.state = phases[state.phase](ctx, state) ?? state;

  const { line, flipped, up } = supertrend(ctx, ctx.params.slow, 3);
  const allowed = ctx.params.direction === Direction.BOTH || ctx.params.direction === (up ? "long" : "short");
  if (flipped && allowed) emitOnce(ctx, up ? "flip_up" : "flip_down", `Flip ${up ? "↑" : "↓"}`, { stop: line });

  let total = 0;
  let biggest;
  for (const bar of recent(ctx, 3)) {
    total += bar.volume;
    if (!biggest || bar.volume > biggest.volume) biggest = bar;
  }
  closes.push(ctx.close);
  const [low, high] = [Math.min(...closes), Math.max(...closes)];
  const trend = hourBar(0).close > hourTa.ema(3) ? 1 : -1;
  const found = divergence(ctx);
  if (found) {
    ctx.outputs.segment("leg", { from: found.from, to: found.to, color: CONFIG.colors[trend > 0 ? "up" : "down"] });
    ctx.outputs.marker("swing", { ...found.to, shape: trend > 0 ? "arrowUp" : "arrowDown", color: CONFIG.colors.up });
  }

  const { previous, isFirstBar, key } = ctx.session({ ...CONFIG.hours, period: "day" });
  if (isFirstBar && previous !== null) ctx.outputs.hline("pdh", { key, price: previous.high, label: "PDH " + previous.key });
  const { hour, minute, weekday } = ctx.localTime(CONFIG.hours.tz);
  const inWindow = hour * 60 + minute >= 570 && ![6, 7].includes(weekday) && ctx.timeframe.endsWith("m");

  const [nearest] = ["bullish", "bearish"]
    .flatMap((outputId) => gaps.lifecycle({ outputId, at: ctx.time }).carried.map((gap) => ({ ...gap, outputId, mid: (gap.top + gap.bottom) / 2 })))
    .sort((a, b) => Math.abs(a.mid - ctx.close) - Math.abs(b.mid - ctx.close));
  if (nearest && inWindow && nearest.mid > low && nearest.mid < high) ctx.log(nearest.outputId, JSON.stringify({ nearest, biggest }));

  blocks.onBar(ctx);
  updateProfile(ctx, key);
  return { stop: line, volume: Number.isFinite(total) ? total : null };
};
