// The workloads with no runtime under them: each is one loop over typed arrays, which draws and checks
// nothing. Each returns its events as [time, value] pairs.
(() => {
  "use strict";
  const MINUTE = 60_000;

  function emaCross({ time, close }) {
    const events = [];
    let fast = 0;
    let slow = 0;
    let gain = 0;
    let loss = 0;
    let wasUnder = false;
    let before = close[0];
    for (let at = 0, count = time.length; at < count; at++) {
      const price = close[at];
      const move = price - before;
      before = price;
      if (at > 25) {
        fast += (price - fast) * (2 / 13);
        slow += (price - slow) * (2 / 27);
        gain = (gain * 13 + (move > 0 ? move : 0)) / 14;
        loss = (loss * 13 + (move < 0 ? -move : 0)) / 14;
        if (wasUnder && fast > slow && gain > loss) events.push([time[at], (100 * gain) / (gain + loss)]);
      } else {
        // Each average starts from a plain mean.
        const kept = at > 14 ? 13 : 14;
        fast += at < 12 ? price / 12 : (price - fast) * (2 / 13);
        slow += price / 26;
        gain = (gain * kept + Math.max(move, 0)) / 14;
        loss = (loss * kept + Math.max(-move, 0)) / 14;
      }
      wasUnder = fast <= slow;
    }
    return events;
  }

  /** `opens` has the opening time of each session, since the engine knows no time zones. */
  function openingRangeBreak({ time, high, low, close, opens }) {
    const events = [];
    let day = 0;
    let rangeEnd = 0;
    let sessionEnd = 0;
    let top = 0;
    let bottom = 0;
    let isWaiting = false;
    for (let at = 0, count = time.length; at < count; at++) {
      const now = time[at];
      if (now >= sessionEnd) {
        rangeEnd = opens[day] + 30 * MINUTE;
        sessionEnd = opens[day++] + 390 * MINUTE;
        top = high[at];
        bottom = low[at];
        isWaiting = true;
      } else if (now < rangeEnd) {
        if (high[at] > top) top = high[at];
        if (low[at] < bottom) bottom = low[at];
      } else if (isWaiting && close[at] > top) {
        isWaiting = false;
        events.push([now, ((top - bottom) / bottom) * 100]);
      }
    }
    return events;
  }

  function gapZones({ time, high, low, close }) {
    const events = [];
    // In rising order, over a floor that no close passes.
    const bottoms = new Float64Array(time.length + 1);
    bottoms[0] = -Infinity;
    let last = 0;
    for (let at = 2, count = time.length; at < count; at++) {
      while (close[at] < bottoms[last]) events.push([time[at], bottoms[last--]]);
      const bottom = high[at - 2];
      if (low[at] > bottom) {
        let place = last++;
        for (; bottoms[place] > bottom; place--) bottoms[place + 1] = bottoms[place];
        bottoms[place + 1] = bottom;
      }
    }
    return events;
  }

  const loops = { "ema-cross": emaCross, "opening-range-break": openingRangeBreak, "gap-zones": gapZones };
  const columns = {};
  let found = [];
  const operations = {
    load: (name, json) => void (columns[name] = new Float64Array(JSON.parse(json))),
    run: (name) => void (found = loops[name](columns)),
    take: () => JSON.stringify(found.splice(0)),
  };
  return (operation, ...values) => operations[operation](...values);
})();
