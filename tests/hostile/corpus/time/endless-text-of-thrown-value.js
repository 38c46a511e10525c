// expect: failed script
// limits: execution_seconds=0.05
meta({ kind: "flow" });
export function onBar(ctx) {
  throw { toString() { for (;;) {} }, get message() { for (;;) {} }, get stack() { for (;;) {} } };
}
