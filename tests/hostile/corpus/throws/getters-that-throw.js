// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  const error = new Error();
  for (const name of ["message", "stack", "name", "toString"]) {
    Object.defineProperty(error, name, { get() { throw error; } });
  }
  throw error;
}
