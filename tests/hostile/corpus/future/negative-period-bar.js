// expect: failed script
meta({ kind: "flow" });
const slow = timeframes.use({ tf: "2m" });
export function onBar(ctx) {
  slow.bar(-1); // <- here
}
