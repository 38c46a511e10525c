// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  throw new Error("\0\ud800\x1b[2J");
}
