// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  JSON.stringify = () => "{}"; // <- here
}
