// expect: ok
// limits: log_chars=100
meta({ kind: "flow" });
export function onBar(ctx) {
  ctx.log("x".repeat(3e6), "😀".repeat(1e5));
}
