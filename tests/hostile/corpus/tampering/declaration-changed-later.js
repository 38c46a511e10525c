// expect: failed script
// events: 0
meta({ kind: "flow" });
const declaration = { id: "e" };
events.declare(declaration);
declaration.id = "forged";
export function onBar(ctx) {
  ctx.emit("forged", { label: "x" }); // <- here
}
