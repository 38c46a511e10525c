import byDefault, { fire, renamed as other, Tracker, RULES, isFilled, everyHour, drawing } from "./lib.js";
import * as lib from "./lib.js";

meta({ kind: "flow" });
params.declare({ id: "period", type: "integer", default: 14 });
events.declare({ id: "hit", payload: { level: { type: "number", description: "Level" } } });
outputs.declare({ id: "zones", kind: "range", mode: "invalidateOnCustomFunction", invalidateWhen: isFilled });
outputs.declare({ id: "profile", kind: "layer", ...drawing });
const hourly = timeframes.use({ tf: "1h", onBar: everyHour });
const tracker = new Tracker();
let current;

const usesStash = () => current.params.peroid; // expect: did you mean "period"?
const twice = (c, act) => act(c) + act(c);

const run = (c) => {
  current = c;
  usesStash();
  fire(c, "hit", { level: 1 });
  fire(
    c,
    "hti", // expect: did you mean "hit"?
    { level: 1 },
  );
  other(1, c);
  byDefault(c);
  lib.viaNamespace(c);
  lib.destructures(c);
  lib.inOptions({ market: c, size: 2 });
  lib.ping(c, 3);
  lib.takesParts(c.params, c.outputs, c.session({ period: "day", open: "09:30", close: "16:00", tz: "UTC" }), hourly);
  lib.takesEither(c);
  lib.pecrent(1); // expect: did you mean "percent"?
  tracker.update(c);
  new lib.Holder(c).check();
  for (const rule of RULES) rule.test(c);
  lib.BY_NAME[c.symbol](c);
  twice(c, (x) => x.opne); // expect: did you mean "open"?
  const { active } = c.outputs.lifecycle({ outputId: "zones", at: c.time });
  active.forEach(lib.visit);
  active.filter((zone) => lib.isNear(zone));
};
export { run as onBar };
