// expect: failed limit
// says: Limits.sessions
// limits: sessions=4
meta({ kind: "flow" });
export function onBar(ctx) {
  for (let i = 10; i < 60; i++) ctx.session({ period: "day", open: `09:${i}`, close: "16:00", tz: "UTC" }); // <- here
}
