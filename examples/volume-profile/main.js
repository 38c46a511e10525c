import { busiestRow, volumeByPrice } from "./lib/profile.js";

meta({
  kind: "indicator",
  name: "Session volume profile",
  description: "The volume traded at each price in each New York session, and its point of control.",
});
params.declare({ id: "rows", type: "integer", default: 24, min: 4, max: 100, description: "Price rows in a profile" });
outputs.declare({ id: "control", kind: "hline", label: "Point of control", color: "#ff9800", mode: "replace" });
outputs.declare({
  id: "profile",
  kind: "layer",
  label: "Volume profile",
  layout(view) {
    // On a view of months, a profile would be too narrow to read.
    const wide = view.data.filter((record) => view.x(record.time) - view.x(record.start) >= 12);
    return wide.flatMap(({ start, time, data }) => {
      // Rows grow leftward from the latest bar, which is in view even when the session's start is not.
      const right = view.x(time);
      const room = Math.min((right - view.x(start)) * 0.6, 240);
      const most = Math.max(...data.volumes);
      return data.volumes.map((volume, row) => {
        const top = view.y(data.low + (row + 1) * data.step);
        const height = view.y(data.low + row * data.step) - top;
        const width = (room * volume) / most;
        return { left: right - width, top, width, height, isBusiest: volume === most };
      });
    });
  },
  paint(g, rows) {
    for (const { left, top, width, height, isBusiest } of rows) {
      g.rect(left, top, width, Math.max(height - 1, 1), { fill: isBusiest ? "#88ff9800" : "#442962ff" });
    }
  },
});

let traded = [];

export function onBar(ctx) {
  const session = ctx.session({ period: "day", open: "09:30", close: "16:00", tz: "America/New_York" });
  if (!session.isOpen) return;
  if (session.isFirstBar) traded = [];
  traded.push(ctx.bar(0));
  // A profile is redrawn every few bars while it grows, and is exact at the close.
  if (!(session.isLastBar || session.barCount % 6 === 0) || session.high === session.low || !session.volume) return;
  const profile = volumeByPrice(traded, session.low, session.high, ctx.params.rows);
  const start = traded[0].time;
  ctx.outputs.layer("profile", profile, { key: session.key, start });
  ctx.outputs.hline("control", { key: session.key, start, price: profile.low + (busiestRow(profile) + 0.5) * profile.step });
}
