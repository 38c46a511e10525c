// expect: failed timeout
// limits: execution_seconds=0.05
meta({ kind: "flow" });
export function onBar(ctx) {
  for (;;) try { for (;;) {} } finally { continue; }
}
