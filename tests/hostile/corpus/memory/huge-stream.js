// expect: failed memory
// limits: memory_mb=8
meta({ kind: "flow" });
export function onBar(ctx) {
  const kept = [];
  for (;;) {
    const average = streams.sma(5000);
    for (let i = 0; i < 50; i++) average.update(i);
    kept.push(average);
  }
}
