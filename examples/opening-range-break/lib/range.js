export const heightPercent = ({ top, bottom }) => ((top - bottom) / bottom) * 100;

export function breakout(range, price) {
  if (price > range.top) return "above";
  return price < range.bottom ? "below" : "inside";
}
