export const body = (bar) => Math.abs(bar.close - bar.open) * (bar.weight || 1);

export function clamp(x, low = 0, high = "none", { strict } = {}) {
  return high.toFixed ? Math.min(Math.max(x, low), high) : x + (strict ? 1 : 0) + arguments.length;
}

export function color(price) {
  if (price > 100) return "#00ff00";
  return price > 0 ? "rgba(255, 0, 0, 0.5)" : undefined;
}

export function signal(ctx, id, payload) {
  return ctx.emit(id, { label: id, payload });
}

export function draw(ctx, kind, id, value) {
  if (kind === "marker") ctx.outputs.marker(id, value);
  else ctx.outputs.histogram(id, value);
}

export function makeDetector(options = {}) {
  let before;
  function detect(c) {
    const crossed = before && before.close < c.close * (options.factor || 1);
    before = { close: c.close };
    detect.calls = (detect.calls || 0) + 1;
    return crossed;
  }
  return detect;
}

class Base {
  size = "";
  add(ctx) {
    this.size = this.weigh(ctx);
  }
}

export class Book extends Base {
  static count = 0;
  #bars = [];
  constructor() {
    super();
    this.size = 0;
  }
  weigh(ctx) {
    Book.count++;
    return this.#bars.push(ctx.bar(0));
  }
}

export const STRATEGIES = {
  own: (ctx) => ctx.price * ctx.score,
  settings: (setup) => setup.params.own,
};

export const painter = (style) => (ctx) => ctx.rect(0, 0, 1, 1, style);
export const isQuoted = (context) => context.startsWith('"');

function Old(n) {
  this.n = n;
}
Old.prototype.next = function () {
  return this.n++;
};
new Old(1).next();
