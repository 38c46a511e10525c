// @ts-nocheck
import type { Level, Outcome } from "./types.ts";
import type { Missing } from "./types.ts"; // expect: no exported member 'Missing'
import { nearest, untyped } from "./lib.ts";

meta({ kind: "flow" });
params.declare({ id: "period", type: "integer", default: 14 });
events.declare({ id: "hit", payload: { level: { type: "number", description: "Level" } } });
outputs.declare({ id: "zones", kind: "range", mode: "invalidateOnCustomFunction", invalidateWhen: (c, z) => z.data && c.low < z.top });

const SESSION = { period: "day", open: "09:30", close: "16:00", tz: "UTC" };
const levels: Level[] = [];
const grows = {};
let last = null;

class Counter {
  count: number = 0;
  add(c): void {
    this.count += c.params.peroid; // expect: did you mean "period"?
  }
}

function annotated(ctx: Ctx, bar: Bar, zones: readonly RangeItem[]): Outcome {
  ctx.log(bar.clsoe, zones[0].top); // expect: did you mean "close"?
  return { ok: false, reason: "none" };
}

function guessedName(ctx: BarContext) {} // expect: the global type Ctx

export function onBar(ctx: any) {
  const s = ctx.session(SESSION);
  grows.high = s.high;
  last = ctx.bar(1);
  const id: string = "hit";
  ctx.emit(id, { label: "x", payload: { level: nearest(levels, last.close)!.price } });
  ctx.emit("hti" as const, { label: "x" }); // expect: did you mean "hit"?
  ctx.emit("hit", { label: "x", payload: { level: s.key } }); // expect: must be a number, not a string
  const outcome = annotated(ctx, ctx.bar(0), ctx.outputs.lifecycle({ outputId: "zones", at: ctx.time }).active);
  if (!outcome.ok) ctx.log(outcome.reason);
  // @ts-ignore
  const count: number = ctx.symbol; // expect: 'string' is not assignable to type 'number'
  levels.push({ price: "1" }); // expect: 'string' is not assignable
  ctx.log(levels[0].prise); // expect: did you mean "price"?
  nearest(levels); // expect: Expected 2 arguments
  untyped(ctx);
  new Counter().add(ctx);
}
