// expect: failed timeout
// limits: execution_seconds=0.05
import { spin } from "./lib/spin.js";
meta({ kind: "flow" });
export function onBar(ctx) {
  spin();
}
//# lib/spin.js
export function spin() {
  const arrow = "↑😀"; for (;;) {} // <- here
}
