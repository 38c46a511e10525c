export const DAY_MS = 86_400_000;

/** The wall clock of one time zone. */
export class Clock {
  /** @type {Map<number, number>} */
  #offsetAtMidnight = new Map();
  #format;

  /** @param {string} zone an IANA name; the browser throws a RangeError for one it does not know */
  constructor(zone) {
    this.zone = zone;
    this.#format = new Intl.DateTimeFormat("en-US", { timeZone: zone, timeZoneName: "longOffset" });
  }

  /** @param {number} time */
  #exactOffset(time) {
    const [, sign, hours, minutes, seconds] = /([+-])(\d\d):(\d\d)(?::(\d\d))?$/.exec(this.#format.format(time)) ?? [];
    return sign ? Number(`${sign}1000`) * (+hours * 3600 + +minutes * 60 + +(seconds ?? 0)) : 0;
  }

  /** @param {number} day */
  #dayOffset(day) {
    let offset = this.#offsetAtMidnight.get(day);
    if (offset === undefined) this.#offsetAtMidnight.set(day, (offset = this.#exactOffset(day * DAY_MS)));
    return offset;
  }

  /**
   * The instant at which a clock in UTC reads what this zone's reads at `time`.
   * Intl is slow, so it is asked once a day, and for each bar only on the day of a clock change.
   * @param {number} time
   */
  wall(time) {
    const day = Math.floor(time / DAY_MS);
    const offset = this.#dayOffset(day);
    return time + (offset === this.#dayOffset(day + 1) ? offset : this.#exactOffset(time));
  }

  /**
   * "2024-03-11 09:30", with seconds where there are any.
   * @param {number} time
   */
  dateTime(time) {
    const wall = new Date(Math.abs(time) < 2.5e14 ? this.wall(time) : NaN).toJSON();
    return wall ? wall.slice(0, -".000Z".length).replace("T", " ").replace(/:00$/, "") : String(time);
  }
}
