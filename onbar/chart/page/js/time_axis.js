import { DAY_MS } from "./clock.js";

const MONTH_NAMES = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const WEEKDAY_NAMES = "Sun Mon Tue Wed Thu Fri Sat".split(" ");
// A tick's weight is the largest boundary that it crosses; the library shows the heaviest that fit.
const CLOCK_BOUNDARIES_MS = [1 / 60, 1, 5, 15, 30, 60, 180, 360, 720].map((minutes) => minutes * 60_000);
const [DAY_WEIGHT, MONTH_WEIGHT, YEAR_WEIGHT] = [50, 60, 70];

/** @param {number} wall @param {number} before */
function tickWeight(wall, before) {
  if (Math.floor(wall / DAY_MS) === Math.floor(before / DAY_MS)) {
    return 1 + CLOCK_BOUNDARIES_MS.findLastIndex((span) => Math.floor(wall / span) !== Math.floor(before / span));
  }
  const [date, earlier] = [new Date(wall), new Date(before)];
  if (date.getUTCFullYear() !== earlier.getUTCFullYear()) return YEAR_WEIGHT;
  return date.getUTCMonth() === earlier.getUTCMonth() ? DAY_WEIGHT : MONTH_WEIGHT;
}

/** "11 Mar 24". @param {number} wall */
export function dayName(wall) {
  const date = new Date(wall);
  return `${date.getUTCDate()} ${MONTH_NAMES[date.getUTCMonth()]} ${String(date.getUTCFullYear()).slice(-2)}`;
}

/**
 * A horizontal scale of bar indexes, labelled in a zone. The library's own knows only UTC, and shifting
 * times to suit it would put the repeated hour of an autumn clock change out of order.
 * @param {import("./market.js").Market} market
 * @param {import("./clock.js").Clock} clock
 * @returns {import("lightweight-charts").IHorzScaleBehavior<number>}
 */
export function timeAxis(market, clock) {
  /** @param {any} index */
  const wallAt = (index) => market.wall(market.timeAt(index), clock);
  /** @param {any} index */
  const itself = (index) => index;
  /** @type {any} */
  let options;
  return {
    options: () => options,
    setOptions: (given) => (options = given),
    preprocessData() {},
    updateFormatter() {},
    convertHorzItemToInternal: itself,
    createConverterToInternalObj: () => itself,
    key: itself,
    cacheKey: itself,
    maxTickMarkWeight: (marks) => itself(Math.max(DAY_WEIGHT, ...marks.map((mark) => mark.weight))),
    fillWeightsForPoints(points, startIndex) {
      let before = wallAt(startIndex - 1);
      for (let index = startIndex; index < points.length; index++) {
        const wall = wallAt(index);
        points[index].timeWeight = itself(tickWeight(wall, before));
        before = wall;
      }
    },
    formatHorzItem(index) {
      const weekday = WEEKDAY_NAMES[new Date(wallAt(index)).getUTCDay()];
      return `${weekday} ${market.barName(market.timeAt(itself(index)), clock)}`;
    },
    formatTickmark({ time: index, weight }) {
      const date = new Date(wallAt(index));
      const month = MONTH_NAMES[date.getUTCMonth()];
      if (weight === YEAR_WEIGHT) return String(date.getUTCFullYear());
      if (weight === MONTH_WEIGHT) return month;
      if (weight === DAY_WEIGHT) return market.intraday ? `${date.getUTCDate()} ${month}` : String(date.getUTCDate());
      return date.toISOString().slice(11, date.getUTCSeconds() ? 19 : 16);
    },
  };
}
