// expect: failed script
meta({ kind: "flow" });
export function onBar(ctx) {
  events.declare({ id: "late" }); // <- here
}
