// Maps time to the width of the timeline.
//
// A session lasts hours, and a notice arrives in a second. To show both at once, each gap between
// two events gets room in proportion to its square root.

// The time since the last event has a fixed share, so that the drawing holds still while nothing happens.
const tailShare = 0.12;

/** @type {(values: number[]) => number} */
const last = (values) => values[values.length - 1];

export class Scale {
  /**
   * @param {number[]} events
   * @param {number} now
   */
  constructor(events, now) {
    this.times = [...new Set(events)].sort((a, b) => a - b);
    if (this.times.length < 2) this.times.unshift((this.times[0] ?? now) - 1000);
    let total = 0;
    const sums = this.times.map((time, i) => (total += Math.sqrt(time - this.times[Math.max(0, i - 1)])));
    this.shares = [...sums.map((sum) => (sum / (total || 1)) * (1 - tailShare)), 1];
    this.times.push(Math.max(now, last(this.times) + 1));
  }

  /**
   * Says how far along a time lies, from 0 to 1.
   * @param {number} time
   */
  share(time) {
    return interpolate(this.times, this.shares, time);
  }

  /**
   * Gives round times that lie about evenly.
   * @param {number} wanted The most to give.
   */
  ticks(wanted) {
    const step = 1 / wanted;
    /** @type {(share: number) => number} */
    const timeAt = (share) => interpolate(this.shares, this.times, share);
    /** @type {number[]} */
    const ticks = [];
    for (let share = step / 2; share < 1 - step / 2; share += step) {
      const unit = timeAt(share + step / 4) - timeAt(share - step / 4) > 60_000 ? 60_000 : 1000;
      const time = Math.round(timeAt(share) / unit) * unit;
      const [at, previous] = [this.share(time), ticks.length > 0 ? this.share(last(ticks)) : -step / 2];
      if (at - previous > step * 0.7 && at < 1 - step * 0.7) ticks.push(time);
    }
    return ticks.length > 0 ? ticks : [timeAt(step / 2)];
  }
}

/**
 * Maps a value between two rising sequences, and clamps it to their ends.
 * @type {(from: number[], to: number[], value: number) => number}
 */
function interpolate(from, to, value) {
  if (value <= from[0]) return to[0];
  if (value >= last(from)) return last(to);
  let [low, high] = [0, from.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (from[middle] <= value) low = middle;
    else high = middle;
  }
  return to[low] + ((to[high] - to[low]) * (value - from[low])) / (from[high] - from[low]);
}
