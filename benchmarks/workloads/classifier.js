meta({ kind: "flow", name: "Nearest neighbour" });
events.declare({ id: "rise", payload: { distance: { type: "number", description: "Squared, to the neighbour" } } });
const SAMPLES = 2000;
const FEATURES = 5;
// A sample is a bar's returns over the last 1 to 5 bars, in percent, and whether the next bar rose.
const samples = new Float64Array(SAMPLES * FEATURES);
const rose = new Uint8Array(SAMPLES);
const features = new Float64Array(FEATURES);
let seen = 0;

export function onBar(ctx) {
  if (ctx.barIndex < FEATURES) return;
  if (ctx.barIndex > FEATURES) {
    const place = seen++ % SAMPLES;
    samples.set(features, place * FEATURES);
    rose[place] = ctx.close > ctx.bar(1).close ? 1 : 0;
  }
  for (let f = 0; f < FEATURES; f++) features[f] = (ctx.close / ctx.bar(f + 1).close - 1) * 100;
  if (seen < SAMPLES) return;
  let least = Infinity;
  let nearest = 0;
  for (let sample = 0; sample < SAMPLES; sample++) {
    let distance = 0;
    for (let f = 0; f < FEATURES; f++) {
      const gap = samples[sample * FEATURES + f] - features[f];
      distance += gap * gap;
    }
    if (distance < least) {
      least = distance;
      nearest = sample;
    }
  }
  if (rose[nearest]) ctx.emit("rise", { label: "Its neighbour rose", payload: { distance: least } });
}
