// expect: invalid limit
// says: nested too deeply
meta({ kind: "flow" });
const text = «20000×`${»1«20000×}`»;
export function onBar() {}
