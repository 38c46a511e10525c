// expect: invalid
import * as os from "qjs:os"; // <- here
meta({ kind: "flow" });
export function onBar() {}
