export const percent = (x) => x * 100;

export function fire(c, id, payload) {
  c.emit(id, { label: "x", payload });
}

export function renamed(n, bar) {
  return n + bar.params.peroid; // expect: did you mean "period"?
}

export default (anything) => anything.hihg; // expect: did you mean "high"?

export const viaNamespace = function (k) {
  k.emit("hit", { label: "x", payload: { levle: 1 } }); // expect: did you mean "level"?
};

export function destructures({ close, emit, params: { peroid }, clsoe }) { // expect: "peroid" // expect: "clsoe"
  emit("hitt", { label: "x" }); // expect: did you mean "hit"?
}

export const inOptions = ({ market, size = 1 }) => market.lwo * size; // expect: did you mean "low"?

export const ping = (a, n) => n && pong(a, n - 1);
const pong = (b, n) => ping(b, n) + b.tiem; // expect: did you mean "time"?

export function takesParts(settings, draw, session, handle) {
  draw.range("zone", { top: settings.period, bottom: 0 }); // expect: did you mean "zones"?
  if (session.isFristBar) return; // expect: did you mean "isFirstBar"?
  return handle.prior.hihg; // expect: did you mean "high"?
}

export function takesEither(source) {
  if (source.closedThisBar || source.barIndex) return source.ta.emma(3); // expect: did you mean "ema"?
}

export class Tracker {
  update(c) {
    this.last = c.closeTiem; // expect: did you mean "closeTime"?
  }
}

export class Holder {
  market;
  constructor(c) {
    this.market = c;
  }
  check() {
    return this.market.params.perod; // expect: did you mean "period"?
  }
}

export const RULES = [{ test: (x) => x.volme > 1 }]; // expect: did you mean "volume"?
export const BY_NAME = { SPY: (x) => x.params.periodd }; // expect: did you mean "period"?

export function neverCalled(ctx) {
  return ctx.barIndx; // expect: did you mean "barIndex"?
}

export const isFilled = (x, zone) => x.close < zone.botom; // expect: did you mean "bottom"?
export const visit = (zone) => zone.createdat; // expect: did you mean "createdAt"?
export const isNear = (zone) => zone.tpo; // expect: "tpo"

export function everyHour(h) {
  takesEither(h);
  h.log(h.closedlate); // expect: did you mean "closedLate"?
}

function layout(v) {
  return v.priceMn; // expect: did you mean "priceMin"?
}

export const drawing = {
  layout,
  paint(ctx) {
    ctx.circle(1, 2, 3);
    ctx.cirlce(1, 2, 3); // expect: did you mean "circle"?
  },
};
