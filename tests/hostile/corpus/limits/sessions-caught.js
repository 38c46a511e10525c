// expect: failed limit
// says: Limits.sessions
// limits: sessions=4
meta({ kind: "flow" });
export function onBar(ctx) {
  for (let i = 0; i < 3000; i++) {
    const open = `${10 + (i % 10)}:${10 + (i % 49)}`;
    try { ctx.session({ period: "day", open, close: "23:00", tz: "UTC" }); } catch {}
  }
}
