/** Spreads each bar's volume evenly over the rows that it spans. */
export function volumeByPrice(bars, low, high, rows) {
  const step = (high - low) / rows;
  const volumes = new Array(rows).fill(0);
  const rowOf = (price) => Math.min(Math.floor((price - low) / step), rows - 1);
  for (const bar of bars) {
    const first = rowOf(bar.low);
    const last = rowOf(bar.high);
    const share = bar.volume / (last - first + 1);
    for (let row = first; row <= last; row++) volumes[row] += share;
  }
  return { low, step, volumes };
}

export const busiestRow = ({ volumes }) => volumes.indexOf(Math.max(...volumes));
