meta({ kind: "flow", name: "Regression channel" });
events.declare({ id: "break", payload: { edge: { type: "number", description: "The channel's upper edge" } } });
const LENGTH = 100;
let wasOutside = false;

export function onBar(ctx) {
  if (ctx.barIndex < LENGTH) return;
  let sumX = 0;
  let sumY = 0;
  let sumXY = 0;
  let sumXX = 0;
  for (let ago = 0; ago < LENGTH; ago++) {
    const price = ctx.bar(ago).close;
    sumX += ago;
    sumY += price;
    sumXY += ago * price;
    sumXX += ago * ago;
  }
  const slope = (LENGTH * sumXY - sumX * sumY) / (LENGTH * sumXX - sumX * sumX);
  const middle = (sumY - slope * sumX) / LENGTH;
  let error = 0;
  for (let ago = 0; ago < LENGTH; ago++) error += (ctx.bar(ago).close - middle - slope * ago) ** 2;
  const edge = middle + 2 * Math.sqrt(error / LENGTH);
  const isOutside = ctx.close > edge;
  if (isOutside && !wasOutside) ctx.emit("break", { label: "Out of the channel", payload: { edge } });
  wasOutside = isOutside;
}
