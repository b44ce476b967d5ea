// The timeline and the plots under it, which share one axis of time.

import { freshContext } from "./dom.js";
import { lanesOf } from "./series.js";
import { brief, COLOUR, FONT } from "./theme.js";
import { clamp, lastAtMost } from "./vec.js";

/** @import { Lane, Series } from "./series.js" */
/** @import { State } from "./state.js" */

/** @typedef {Lane & {top: number, height: number}} PlacedLane */

/** The room for names at the left and values at the right, and the timeline's height, in pixels. */
const [GUTTER, READOUT, TIMELINE] = [168, 132, 44];
const SMALL_FONT = FONT.replace("12px", "10px");

export class Plots {
  /** @type {PlacedLane[]} */
  lanes = [];
  #drawn = "";

  /**
   * @param {HTMLCanvasElement} canvas for what changes seldom
   * @param {HTMLCanvasElement} cursor for what changes with the time
   * @param {State} state
   */
  constructor(canvas, cursor, state) {
    this.canvas = canvas;
    this.cursor = cursor;
    this.state = state;
    this.width = 1;
  }

  /** @type {(time: number) => number} */
  xOf(time) {
    const [from, to] = this.state.span;
    return GUTTER + ((time - from) / (to - from)) * this.width;
  }

  /** @type {(x: number) => number} */
  timeAt(x) {
    const [from, to] = this.state.span;
    return from + clamp((x - GUTTER) / this.width, 0, 1) * (to - from);
  }

  /**
   * Returns the lane whose name is at a pixel.
   * @type {(x: number, y: number) => Lane | undefined}
   */
  nameAt(x, y) {
    return x < GUTTER - 6 ? this.lanes.find(({ top, height }) => top <= y && y < top + height) : undefined;
  }

  draw() {
    const { clientWidth, clientHeight } = this.canvas;
    const wanted = [this.state.version, this.state.lane, clientWidth, clientHeight, devicePixelRatio].join();
    if (wanted !== this.#drawn) {
      [this.#drawn, this.width] = [wanted, clientWidth - GUTTER - READOUT];
      this.#place(lanesOf(this.state), clientHeight - TIMELINE - 2);
      const context = freshContext(this.canvas, FONT);
      this.#drawTimeline(context, clientHeight);
      for (const lane of this.lanes) this.#drawLane(context, lane);
    }
    this.#drawCursor(freshContext(this.cursor, FONT), clientHeight);
  }

  /** @type {(lanes: Lane[], room: number) => void} */
  #place(lanes, room) {
    const weights = lanes.map(({ id }) => (id === this.state.lane ? 3.2 : id.startsWith("link") ? 0.8 : 1));
    const total = weights.reduce((sum, weight) => sum + weight, 0);
    let top = TIMELINE;
    this.lanes = lanes.map((lane, i) => {
      const height = Math.floor((room * weights[i]) / total);
      top += height;
      return { ...lane, top: top - height, height };
    });
  }

  /** @type {(context: CanvasRenderingContext2D, height: number) => void} */
  #drawTimeline(context, height) {
    const { match, span, track } = this.state;
    /** @type {(colour: string, alpha: number, from: number, to: number, top: number, tall: number) => void} */
    const band = (colour, alpha, from, to, top, tall) => {
      if (to < span[0] || from > span[1]) return;
      const [left, right] = [this.xOf(Math.max(from, span[0])), this.xOf(Math.min(to, span[1]))];
      [context.fillStyle, context.globalAlpha] = [colour, alpha];
      context.fillRect(left - 1, top, right - left + 2, tall);
    };
    band(COLOUR.back, 1, span[0], span[1], 16, height);
    this.#drawRuler(context, height);
    for (const link of match.links) {
      const own = [link.from, link.to].some((name) => name !== "server" && (name === track?.node || name === track?.entity));
      for (const [from, to] of link.outages ?? []) {
        band(COLOUR.outage, own ? 1 : 0.2, from, to, 37, 5);
        if (own) band(COLOUR.outage, 0.1, from, to, TIMELINE, height);
      }
    }
    const drawn = new Set();
    for (const mark of match.marks) {
      const own = mark.track.entity === track?.entity;
      if (mark.time < span[0] || mark.time > span[1]) continue;
      const spot = `${Math.round(this.xOf(mark.time))}${mark.kind}${own}`;
      if (drawn.has(spot) || (mark.kind === "mode" && mark.track !== track)) continue;
      drawn.add(spot);
      const [top, tall] = mark.kind === "mode" ? [31, 5] : [19, 11];
      band(COLOUR[mark.kind], own ? 1 : 0.3, mark.time, mark.time, top, tall);
    }
    for (const { time } of match.findings.filter((f) => f.node && span[0] <= f.time && f.time <= span[1])) {
      band(COLOUR.fault, 0.45, time, time, 16, height);
      context.globalAlpha = 1;
      context.fill(new Path2D(`M${this.xOf(time) - 7} 17h14l-7 13z`));
    }
    [context.globalAlpha, context.fillStyle, context.textAlign] = [1, COLOUR.dim, "left"];
    const whole = span[0] <= match.start && span[1] >= match.end;
    context.fillText(whole ? "whole match" : `${brief(span[1] - span[0])} s of ${brief(match.end - match.start)} s`, 10, 29);
  }

  /** @type {(context: CanvasRenderingContext2D, height: number) => void} */
  #drawRuler(context, height) {
    const [from, to] = this.state.span;
    const least = ((to - from) * 70) / this.width;
    const step = [1, 2, 5, 10].map((x) => x * 10 ** Math.floor(Math.log10(least))).find((x) => x >= least) ?? 1;
    [context.font, context.textAlign] = [SMALL_FONT, "center"];
    for (let i = 0, first = Math.ceil(from / step); i < 100 && (first + i) * step <= to; i++) {
      const time = (first + i) * step;
      context.fillStyle = COLOUR.dim;
      context.fillText(`${Number(time.toFixed(4))} s`, this.xOf(time), 8);
      context.fillStyle = "#1f2530";
      context.fillRect(Math.round(this.xOf(time)), 16, 1, height);
    }
    context.font = FONT;
  }

  /** @type {(context: CanvasRenderingContext2D, lane: PlacedLane) => void} */
  #drawLane(context, lane) {
    const { top, height } = lane;
    const [low, high] = rangeOf(lane, this.state.span);
    /** @type {(value: number) => number} */
    const yOf = (value) => top + height - 4 - ((value - low) / (high - low)) * (height - 8);
    context.save();
    context.fillStyle = COLOUR.line;
    context.fillRect(0, top, this.canvas.clientWidth, 1);
    context.fillStyle = lane.id === this.state.lane ? COLOUR.text : COLOUR.dim;
    context.fillText(`${lane.title.length > 20 ? `${lane.title.slice(0, 19)}…` : lane.title}  ${lane.unit}`, 10, top + height / 2, GUTTER - 50);
    [context.font, context.textAlign, context.fillStyle] = [SMALL_FONT, "right", COLOUR.dim];
    context.fillText(brief(high), GUTTER - 6, top + 8);
    if (height > 22) context.fillText(brief(low), GUTTER - 6, top + height - 6);
    context.clip(new Path2D(`M${GUTTER} ${top}h${this.width}v${height}h${-this.width}z`));
    context.fillStyle = COLOUR.line;
    if (low < 0 && high > 0) context.fillRect(GUTTER, yOf(0), this.width, 1);
    for (const series of lane.series.toSorted((a, b) => Number(a.chosen ?? 0) - Number(b.chosen ?? 0))) {
      if (series.style === "loss") this.#drawLoss(context, series, lane);
      else this.#drawLine(context, series, yOf, Boolean(lane.wraps));
    }
    context.restore();
  }

  /**
   * Draws the highest and lowest value of each pixel's samples, so that no spike is lost however many there are.
   * @type {(context: CanvasRenderingContext2D, series: Series, yOf: (value: number) => number, wraps: boolean) => void}
   */
  #drawLine(context, series, yOf, wraps) {
    const { times, values } = series;
    const [first, last] = indicesIn(series, this.state.span);
    context.beginPath();
    for (let i = first; i <= last; i++) {
      if (!Number.isFinite(values[i])) continue;
      const x = this.xOf(times[i]);
      const joined = i > first && Math.abs(values[i] - values[i - 1]) < (wraps ? 180 : Infinity);
      context[joined ? "lineTo" : "moveTo"](x, yOf(values[i]));
      let [low, high] = [values[i], values[i]];
      const start = i;
      for (; i < last && Number.isFinite(values[i + 1]) && this.xOf(times[i + 1]) < x + 0.7; i++) {
        [low, high] = [Math.min(low, values[i + 1]), Math.max(high, values[i + 1])];
      }
      if (i > start || !joined) for (const value of [low, high, values[i]]) context.lineTo(x + 0.5, yOf(value));
    }
    [context.strokeStyle, context.lineWidth] = [series.colour, series.chosen ? 1.7 : 1.1];
    context.setLineDash(series.style === "dashes" ? [4, 3] : []);
    context.stroke();
  }

  /** @type {(context: CanvasRenderingContext2D, series: Series, lane: PlacedLane) => void} */
  #drawLoss(context, series, { top, height }) {
    const { times, values } = series;
    const [first, last] = indicesIn(series, this.state.span);
    const width = clamp((this.xOf(times[last]) - this.xOf(times[first])) / (last - first) || 1, 1, 40);
    context.beginPath();
    for (let i = first; i <= last; i++) {
      const tall = values[i] && Math.max(2, (values[i] / 100) * (height - 4));
      if (tall) context.rect(this.xOf(times[i]) - width / 2, top + height - tall, width + 0.3, tall);
    }
    [context.fillStyle, context.globalAlpha] = [series.colour, 0.5];
    context.fill();
  }

  /** @type {(context: CanvasRenderingContext2D, height: number) => void} */
  #drawCursor(context, height) {
    const { time, span } = this.state;
    context.fillStyle = COLOUR.text;
    if (span[0] <= time && time <= span[1]) {
      context.fillRect(this.xOf(time) - 0.5, 14, 1, height);
      context.fill(new Path2D(`M${this.xOf(time) - 4} 13h8l-4 6z`));
    }
    for (const lane of this.lanes) {
      const room = 3 * Math.max(1, Math.floor(lane.height / 14));
      const shown = lane.series.toSorted((a, b) => Number(b.chosen ?? 0) - Number(a.chosen ?? 0)).slice(0, room);
      shown.forEach((series, i) => {
        const value = series.values[lastAtMost(series.times, time)] ?? NaN;
        const text = series.style === "loss" ? `${brief(value)}% lost` : brief(Math.abs(value) < 1e-3 && lane.id !== "error" ? 0 : value);
        const y = lane.top + lane.height / 2 + 14 * (Math.floor(i / 3) - (Math.ceil(shown.length / 3) - 1) / 2);
        context.fillStyle = series.style === "loss" && !value ? COLOUR.dim : series.colour;
        context.fillText(Number.isFinite(value) ? text : "–", GUTTER + this.width + 8 + 41 * (i % 3), y + 1, series.style === "loss" ? 80 : 38);
      });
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
  for (const series of lane.series.filter(({ style }) => style !== "loss")) {
    const [first, last] = indicesIn(series, span);
    for (let i = first; i <= last; i++) {
      const value = series.values[i];
      if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
  }
  if (low > high) return [0, 1];
  // An error is worth a look however small, but in the other lanes that would only magnify the rounding.
  if (high - low >= 1 || (lane.id === "error" && high > low)) return [low, high];
  return lane.fromZero ? [low, low + 1] : [low - 1, high + 1];
}
