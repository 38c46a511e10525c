export class RingBuffer {
  constructor(size) {
    this.values = new Float64Array(size);
    this.count = 0;
  }
  push(value) {
    this.values[this.count++ % this.values.length] = value;
  }
  *[Symbol.iterator]() {
    yield* this.values.subarray(0, this.count);
  }
}

export function emitOnce(context, id, label, payload = {}) {
  if (!context.emit(id, { label, payload })) context.log("suppressed", id);
}

export function supertrend({ high, low, close, ta, accum }, period = 10, factor = 3) {
  const reach = factor * ta.atr(period);
  const before = accum.supertrend ?? { line: NaN, up: true };
  let { line, up } = before;
  up = Number.isNaN(line) ? up : close > line;
  line = (high + low) / 2 + (up ? -reach : reach);
  if (up === before.up && !Number.isNaN(before.line)) line = Math[up ? "max" : "min"](line, before.line);
  accum.supertrend = { line, up };
  return { line, up, flipped: up !== before.up };
}

let lastPivot = null;
export function divergence(c) {
  const pivot = c.ta.pivotLow(2, 2);
  if (pivot === null) return false;
  const current = Object.assign(pivot, { rsi: c.ta.rsi(14, { ago: 2 }) });
  const before = lastPivot;
  lastPivot = current;
  const point = ({ time, price }) => ({ time, price });
  return before && current.price < before.price && current.rsi > before.rsi && { from: point(before), to: point(current) };
}

export class OrderBlocks {
  blocks = new Map();

  onBar(ctx) {
    this.ctx = ctx;
    const before = ctx.bar(1);
    if (before.close < before.open && ctx.close > before.high) this.#add(before);
    for (const [key, block] of this.blocks) {
      if (ctx.close < block.low) this.remove(key);
      else if (ctx.low <= block.high) ctx.emit("block", { label: "Block", payload: { key, touches: ++block.touches } });
    }
  }

  #add(bar) {
    const key = bar.time.toString();
    bar.touches = 0;
    this.blocks.set(key, bar);
    this.ctx.outputs.range("blocks", { key, top: bar.high, bottom: bar.low, start: bar.time });
  }

  remove = (key) => {
    this.blocks.delete(key);
    this.ctx.outputs.end("blocks", key);
  };
}

export function updateProfile(ctx, key) {
  if (ctx.accum.profile?.key !== key) ctx.accum.profile = { key, start: ctx.time, rows: {} };
  const { rows, start } = ctx.accum.profile;
  const row = Math.round(ctx.close);
  rows[row] = (rows[row] || 0) + ctx.volume;
  ctx.outputs.layer("profile", rows, { key, start });
}

export const profileLayer = {
  id: "profile",
  kind: "layer",
  layout: (view) =>
    view.data.flatMap(({ start, data }) => Object.entries(data).map(([price, volume]) => ({ x: view.x(start), y: view.y(+price), w: volume }))),
  paint(g, rows, { width }) {
    const style = { fill: "#332962ff" };
    rows.forEach(({ x, y, w }) => g.rect(x, y, Math.min(w, width), 2, style));
  },
};
