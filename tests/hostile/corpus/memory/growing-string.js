// expect: failed memory
// limits: memory_mb=8
meta({ kind: "flow" });
export function onBar(ctx) {
  let text = "x";
  for (;;) text = (text + text).toUpperCase();
}
