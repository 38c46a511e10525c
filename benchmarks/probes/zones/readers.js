// Two things that a definition does with zones, whether they are its own or a dependency's.

export const reading = params.declare({
  id: "reading",
  type: "enum",
  options: ["fills", "retests"],
  default: "fills",
  description: "Which events to find",
});
events.declare({
  id: "found",
  payload: {
    created: { type: "time", description: "When the gap formed" },
    top: { type: "number", description: "The upper edge of the gap" },
  },
  oncePer: { keys: ["created"] },
});

export function report(ctx, gap) {
  ctx.emit("found", { label: "Gap", payload: { created: gap.createdAt, top: gap.top } });
}
