// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  const error = new Error("elsewhere");
  Object.defineProperty(error, "stack", { value: `    at f (<input>:${"9".repeat(400)}:1)\n    at <input>:-1:1e9` });
  throw error;
}
