// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  ctx.session({ period: "day", open: "09:30", close: "16:00", tz: "UTC", calendar: "__class__" }); // <- here
}
