// expect: failed limit
meta({ kind: "flow" });
export function onBar(ctx) {
  for (let i = 0; i < 1e5; i++) try { ctx.localTime(String(i).padEnd(80, "?")); } catch {}
}
