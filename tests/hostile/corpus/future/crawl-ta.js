// expect: ok
// blind: yes
import { fingerprint } from "./crawl.js";
meta({ kind: "flow" });
const stream = streams.sma(2);
export function onBar(ctx) {
  const { ta } = ctx;
  stream.update(ctx.close);
  ctx.log(fingerprint([stream, ta.macd(1, 2, 1), ta.bollinger(2, 2), ta.ichimoku(1, 1, 1, 1), ta.pivotHigh(1, 1)]));
}
