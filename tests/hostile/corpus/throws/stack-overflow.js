// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  const dive = () => dive() + 1; // <- here
  dive();
}
