// expect: failed timeout
// limits: execution_seconds=0.05
meta({ kind: "flow" });
timeframes.use({ tf: "2m", onBar() { for (;;) {} } }); // <- here
export function onBar() {}
