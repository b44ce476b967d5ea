// The timeline and the plots under it, which share one axis of time.

import { freshContext } from "./dom.js";
import { LanePainter } from "./lanes.js";
import { lanesOf } from "./series.js";
import { brief, COLOUR, FONT, SMALL_FONT } from "./theme.js";
import { Timeline } from "./timeline.js";
import { clamp, lastAtMost } from "./vec.js";

/** @import { Lane } from "./series.js" */
/** @import { State } from "./state.js" */

/** @typedef {Lane & {top: number, height: number}} PlacedLane */

/** The room for names at the left and values at the right, in pixels. */
const [GUTTER, READOUT] = [168, 132];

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
    const wanted = [this.state.version, this.state.lane, this.state.correction?.number, clientWidth, clientHeight, devicePixelRatio].join();
    if (wanted !== this.#drawn) {
      [this.#drawn, this.width] = [wanted, clientWidth - GUTTER - READOUT];
      const context = freshContext(this.canvas, FONT);
      const timeline = new Timeline(this, context);
      this.#place(lanesOf(this.state), timeline.height, clientHeight - 2);
      timeline.draw();
      for (const lane of this.lanes) this.#drawLane(context, lane);
    }
    this.#drawCursor(freshContext(this.cursor, FONT), clientHeight);
  }

  /** @type {(lanes: Lane[], first: number, last: number) => void} */
  #place(lanes, first, last) {
    const weights = lanes.map(({ id }) => (id === this.state.lane ? 3.4 : /^(link|skipped)/.test(id) ? 0.8 : 1));
    const total = weights.reduce((sum, weight) => sum + weight, 0);
    let top = first;
    this.lanes = lanes.map((lane, i) => {
      const height = Math.floor(((last - first) * weights[i]) / total);
      top += height;
      return { ...lane, top: top - height, height };
    });
  }

  /** @type {(context: CanvasRenderingContext2D, lane: PlacedLane) => void} */
  #drawLane(context, lane) {
    const { top, height, title, unit } = lane;
    const painter = new LanePainter(this, context, lane);
    context.save();
    context.fillStyle = COLOUR.line;
    context.fillRect(0, top, this.canvas.clientWidth, 1);
    context.fillStyle = lane.id === this.state.lane ? COLOUR.text : COLOUR.dim;
    const middle = top + height / 2 - (lane.band && height > 40 ? 8 : 0);
    context.fillText(`${title.length > 20 ? `${title.slice(0, 19)}…` : title}  ${unit}`, 10, middle, GUTTER - 50);
    context.fillStyle = COLOUR.allowed;
    if (lane.band && height > 40) context.fillText("▬ allowed", 10, middle + 16);
    [context.font, context.textAlign, context.fillStyle] = [SMALL_FONT, "right", COLOUR.dim];
    if (!lane.strips) context.fillText(brief(painter.range[1]), GUTTER - 6, top + 8);
    if (!lane.strips && height > 22) context.fillText(brief(painter.range[0]), GUTTER - 6, top + height - 6);
    context.clip(new Path2D(`M${GUTTER} ${top}h${this.width}v${height}h${-this.width}z`));
    painter.draw();
    context.restore();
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
      const shown = lane.series.filter(({ isExpected }) => !isExpected).toSorted((a, b) => Number(b.chosen ?? 0) - Number(a.chosen ?? 0)).slice(0, room);
      shown.forEach((series, i) => {
        const ended = lane.band && time > series.times[series.times.length - 1];
        const value = ended ? NaN : (series.values[lastAtMost(series.times, time)] ?? NaN);
        const text = series.isLoss ? `${brief(value)}% lost` : brief(Math.abs(value) < 1e-3 && lane.id !== "error" ? 0 : value);
        const y = lane.top + lane.height / 2 + 14 * (Math.floor(i / 3) - (Math.ceil(shown.length / 3) - 1) / 2);
        context.fillStyle = series.isLoss && !value ? COLOUR.dim : series.look.colour;
        context.fillText(Number.isFinite(value) ? text : "–", GUTTER + this.width + 8 + 41 * (i % 3), y + 1, series.isLoss ? 80 : 38);
      });
    }
  }
}
