// Draws what is in one lane of the plots.

import { drawMarker } from "./look.js";
import { COLOUR, SMALL_FONT } from "./theme.js";
import { clamp, lastAtMost } from "./vec.js";

/** @import { PlacedLane, Plots } from "./plots.js" */
/** @import { Lane, Series } from "./series.js" */

export class LanePainter {
  /**
   * @param {Plots} plots
   * @param {CanvasRenderingContext2D} context
   * @param {PlacedLane} lane
   */
  constructor(plots, context, lane) {
    this.plots = plots;
    this.context = context;
    this.lane = lane;
    this.span = plots.state.span;
    this.range = rangeOf(lane, this.span);
  }

  /** @type {(value: number) => number} */
  #yOf(value) {
    const [{ top, height }, [low, high]] = [this.lane, this.range];
    return top + height - 4 - clamp((value - low) / (high - low), -1, 2) * (height - 8);
  }

  draw() {
    const { context, lane, plots } = this;
    context.fillStyle = COLOUR.line;
    if (this.range[0] < 0 && this.range[1] > 0) context.fillRect(plots.xOf(this.span[0]), this.#yOf(0), plots.width, 1);
    this.#drawBand();
    this.#drawStrips();
    lane.series.toSorted((a, b) => Number(a.chosen ?? 0) - Number(b.chosen ?? 0)).forEach((series, index) => {
      if (series.isLoss) return this.#drawLoss(series);
      this.#drawLine(series);
      return this.#drawMarkers(series, index / lane.series.length);
    });
    const { fault } = lane;
    if (!fault) return;
    drawMarker(context, { colour: COLOUR.fault, dash: [], marker: "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0" }, plots.xOf(fault.time), this.#yOf(fault.value));
  }

  /** Shades what a rule allowed, a row at a time, since it may have judged few of them. */
  #drawBand() {
    const { context, plots } = this;
    const { band = [], longestTick = 0 } = this.lane;
    band.forEach(({ time, low = -Infinity, high = Infinity }, i) => {
      const joined = i > 0 && time - band[i - 1].time <= longestTick;
      const right = plots.xOf(time) + 1;
      const left = joined ? plots.xOf(band[i - 1].time) + 1 : right - 5;
      const [top, bottom] = [this.#yOf(high), this.#yOf(low)];
      context.fillStyle = "#323c4c";
      context.fillRect(Math.floor(left), top, Math.ceil(right - Math.floor(left)), bottom - top);
      context.fillStyle = COLOUR.allowed;
      for (const y of [top, bottom]) context.fillRect(left, y - 0.75, right - left, 1.5);
    });
  }

  /** Draws a row for each reason for which rules passed rows over, and names it in a tall lane. */
  #drawStrips() {
    const { context, plots } = this;
    const { strips = [], top, height } = this.lane;
    const tall = Math.min(18, (height - 4) / strips.length);
    [context.font, context.textAlign] = [SMALL_FONT, "left"];
    strips.forEach(({ name, stretches }, i) => {
      const y = top + (height - tall * strips.length) / 2 + i * tall;
      context.fillStyle = COLOUR.skipped;
      for (const [from, to] of stretches) context.fillRect(plots.xOf(from) - 1, y + 1, plots.xOf(to) - plots.xOf(from) + 2, Math.max(1, tall - 1));
      context.fillStyle = COLOUR.text;
      if (tall >= 11 && this.lane.id === plots.state.lane) context.fillText(name, plots.xOf(this.span[0]) + 4, y + tall / 2 + 1);
    });
  }

  /**
   * Draws the highest and lowest value of each pixel's samples, so that no spike is lost however many there are.
   * @type {(series: Series) => void}
   */
  #drawLine(series) {
    const { context, plots } = this;
    const { times, values, look } = series;
    const [first, last] = indicesIn(series, this.span);
    context.beginPath();
    for (let i = first; i <= last; i++) {
      if (!Number.isFinite(values[i])) continue;
      const x = plots.xOf(times[i]);
      const joined = i > first && Math.abs(values[i] - values[i - 1]) < (this.lane.wraps ? 180 : Infinity);
      context[joined ? "lineTo" : "moveTo"](x, this.#yOf(values[i]));
      let [low, high] = [values[i], values[i]];
      const start = i;
      for (; i < last && Number.isFinite(values[i + 1]) && plots.xOf(times[i + 1]) < x + 0.7; i++) {
        [low, high] = [Math.min(low, values[i + 1]), Math.max(high, values[i + 1])];
      }
      if (i > start || !joined) for (const value of [low, high, values[i]]) context.lineTo(x + 0.5, this.#yOf(value));
    }
    [context.strokeStyle, context.lineWidth] = [look.colour, series.chosen ? 1.7 : 1];
    context.setLineDash(look.dash);
    context.stroke();
  }

  /**
   * Spaces a series' markers along it, from a phase of its own, so that lines which coincide show all theirs.
   * @type {(series: Series, phase: number) => void}
   */
  #drawMarkers({ times, values, look }, phase) {
    const count = Math.ceil(this.plots.width / 190);
    for (let i = 0; look.marker && i < count; i++) {
      const at = lastAtMost(times, this.span[0] + ((i + 0.1 + 0.8 * phase) / count) * (this.span[1] - this.span[0]));
      if (Number.isFinite(values[at])) drawMarker(this.context, look, this.plots.xOf(times[at]), this.#yOf(values[at]));
    }
  }

  /** @type {(series: Series) => void} */
  #drawLoss(series) {
    const { context, plots } = this;
    const { top, height, blamed } = this.lane;
    const { times, values } = series;
    const [first, last] = indicesIn(series, this.span);
    const width = clamp((plots.xOf(times[last]) - plots.xOf(times[first])) / (last - first) || 1, 1, 40);
    for (let i = first; i <= last; i++) {
      const tall = values[i] && Math.max(2, (values[i] / 100) * (height - 4));
      if (!tall) continue;
      context.fillStyle = blamed && blamed[0] <= times[i] && times[i] <= blamed[1] ? COLOUR.cause : COLOUR.outage;
      context.fillRect(plots.xOf(times[i]) - width / 2, top + height - tall, width + 0.3, tall);
    }
  }
}

/**
 * Returns the first and last of the samples that reach into a span.
 * @type {(series: Series, span: number[]) => [number, number]}
 */
function indicesIn({ times }, [from, to]) {
  return [Math.max(0, lastAtMost(times, from)), Math.min(times.length - 1, lastAtMost(times, to) + 1)];
}

/** @type {(lane: Lane, span: number[]) => [number, number]} */
function rangeOf(lane, span) {
  let [low, high] = lane.fromZero ? [0, 0] : [Infinity, -Infinity];
  /** @type {(value?: number) => void} */
  const take = (value = NaN) => {
    if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  };
  for (const series of lane.series.filter(({ isLoss }) => !isLoss)) {
    const [first, last] = indicesIn(series, span);
    for (let i = first; i <= last; i++) take(series.values[i]);
  }
  if (lane.fault) return rangeAround(lane.fault, low, high);
  if (low > high) return [0, 1];
  // An error is worth a look however small, but in the other lanes that would only magnify the rounding.
  if (high - low >= 1 || (lane.id === "error" && high > low)) return [low, high];
  return lane.fromZero ? [low, low + 1] : [low - 1, high + 1];
}

/**
 * Returns a range in which a value is plainly past its limit, even if that leaves out the farthest of the other values.
 * @type {(fault: {value: number, limit: number}, low: number, high: number) => [number, number]}
 */
function rangeAround({ value, limit }, low, high) {
  const miss = Math.abs(value - limit) || 1;
  const [from, to] = [Math.min(limit, value, Math.max(low, value - 6 * miss)), Math.max(limit, value, Math.min(high, value + 6 * miss))];
  const margin = (to - from) / 6 || 1;
  return [from - margin, to + margin];
}
