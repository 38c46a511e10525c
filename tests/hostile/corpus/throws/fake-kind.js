// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  throw Object.assign(new Error("interrupted"), { kind: "timeout", name: "InternalError", fatal: true });
}
