// expect: ok
// events: 5
meta({ kind: "flow" });
events.declare({ id: "e" });
export function onBar(ctx) {
  try { ctx.barIndex = 1e6; } catch {}
  try { ctx.time = 4e12; } catch {}
  try { ctx.closeTime = 0; } catch {}
  ctx.emit("e", { label: "when?" });
}
