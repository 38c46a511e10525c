// expect: invalid
meta({ kind: "flow" });
}); (function () { // <- here
export function onBar() {}
