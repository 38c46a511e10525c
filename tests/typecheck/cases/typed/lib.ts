import type { Level } from "./types.ts";

export function nearest<T extends Level>(levels: T[], price: number): T | undefined {
  return levels.toSorted((a, b) => Math.abs(a.price - price) - Math.abs(b.price - price))[0];
}

export const untyped = (market, optional) => market.opne + optional; // expect: did you mean "open"?
