// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  const error = new Error("out of memory"); // <- here
  error.name = "InternalError";
  throw error;
}
