export const Direction = Object.freeze({ LONG: "long", SHORT: "short", BOTH: "both" });

export const CONFIG = {
  periods: { fast: 5, slow: 10 },
  hours: { open: "00:00", close: "24:00", tz: "UTC" },
  colors: { up: "#26a69a", down: "#ef5350" },
};

const field = (type, description, extra = {}) => ({ type, description, ...extra });

export const EVENTS = [
  { id: "sweep", intent: "long", payload: { level: field("number", "The low"), at: field("time", "When") } },
  { id: "block", payload: { touches: field("integer", "Touches"), key: field("string", "Block") }, oncePer: { keys: ["key"] } },
  ...["up", "down"].map((side) => ({ id: `flip_${side}`, payload: { stop: field("number", "Stop", { nullable: true }) } })),
];
