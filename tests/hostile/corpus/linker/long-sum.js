// expect: invalid limit
// says: nested too deeply
meta({ kind: "flow" });
const sum = 1«8000×+1»;
export function onBar() {}
