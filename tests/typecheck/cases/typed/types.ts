export interface Level {
  price: number;
}
export type Outcome = { ok: true; value: number } | { ok: false; reason: string };
