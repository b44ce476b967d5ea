// The ruler and the marks at the top of the plots, and the bands that run down through them.

import { causeOf } from "./match.js";
import { brief, COLOUR, FONT, SMALL_FONT } from "./theme.js";

/** @import { Correction } from "./data.js" */
/** @import { Plots } from "./plots.js" */

/** Where the marks start and end, and the height of the row of causes under them, in pixels. */
const [MARKS_TOP, MARKS_END, CAUSES] = [16, 44, 20];

export class Timeline {
  /**
   * @param {Plots} plots
   * @param {CanvasRenderingContext2D} context
   */
  constructor(plots, context) {
    this.plots = plots;
    this.context = context;
    this.state = plots.state;
    /** The height of all the plots, and its own. */
    this.depth = plots.canvas.clientHeight;
    this.height = MARKS_END + (this.state.match.corrections.length ? CAUSES : 0);
  }

  draw() {
    const { context } = this;
    const { match, span } = this.state;
    this.#band(COLOUR.back, 1, span, MARKS_TOP, this.depth);
    this.#drawRuler();
    this.#drawOutages();
    this.#drawMarks();
    this.#drawCauses();
    for (const { time } of match.findings.filter((f) => f.node && span[0] <= f.time && f.time <= span[1])) {
      this.#band(COLOUR.fault, 0.45, [time, time], MARKS_TOP, this.depth);
      context.globalAlpha = 1;
      context.fill(new Path2D(`M${this.plots.xOf(time) - 7} 17h14l-7 13z`));
    }
    [context.globalAlpha, context.fillStyle, context.textAlign] = [1, COLOUR.dim, "left"];
    const whole = span[0] <= match.start && span[1] >= match.end;
    context.fillText(whole ? "whole match" : `${brief(span[1] - span[0])} s of ${brief(match.end - match.start)} s`, 10, 29);
    if (this.height > MARKS_END) context.fillText("why corrected", 10, MARKS_END + CAUSES / 2);
  }

  /** @type {(colour: string, alpha: number, times: number[], top: number, tall: number) => void} */
  #band(colour, alpha, [from, to], top, tall) {
    const { context, plots } = this;
    const { span } = this.state;
    if (to < span[0] || from > span[1]) return;
    const [left, right] = [plots.xOf(Math.max(from, span[0])), plots.xOf(Math.min(to, span[1]))];
    [context.fillStyle, context.globalAlpha] = [colour, alpha];
    context.fillRect(left - 1, top, right - left + 2, tall);
  }

  #drawRuler() {
    const { context, plots } = this;
    const [from, to] = this.state.span;
    const least = ((to - from) * 70) / plots.width;
    const step = [1, 2, 5, 10].map((x) => x * 10 ** Math.floor(Math.log10(least))).find((x) => x >= least) ?? 1;
    [context.font, context.textAlign] = [SMALL_FONT, "center"];
    for (let i = 0, first = Math.ceil(from / step); i < 100 && (first + i) * step <= to; i++) {
      const time = (first + i) * step;
      context.fillStyle = COLOUR.dim;
      context.fillText(`${Number(time.toFixed(4))} s`, plots.xOf(time), 8);
      context.fillStyle = "#1f2530";
      context.fillRect(Math.round(plots.xOf(time)), MARKS_TOP, 1, this.depth);
    }
    [context.font, context.textAlign] = [FONT, "left"];
  }

  #drawOutages() {
    const { match, track } = this.state;
    for (const link of match.links) {
      const own = [link.from, link.to].some((name) => name !== "server" && (name === track?.node || name === track?.entity));
      for (const outage of link.outages ?? []) {
        this.#band(COLOUR.outage, own ? 1 : 0.2, outage, 37, 5);
        if (own) this.#band(COLOUR.outage, 0.1, outage, MARKS_END, this.depth);
      }
    }
  }

  #drawMarks() {
    const { match, span, track } = this.state;
    const drawn = new Set();
    for (const mark of match.marks) {
      const own = mark.track.entity === track?.entity;
      if (mark.time < span[0] || mark.time > span[1] || (mark.kind === "mode" && mark.track !== track)) continue;
      const spot = `${Math.round(this.plots.xOf(mark.time))}${mark.kind}${own}`;
      if (drawn.has(spot)) continue;
      drawn.add(spot);
      const [top, tall] = mark.kind === "mode" ? [31, 5] : [19, 11];
      this.#band(COLOUR[mark.kind], own ? 1 : 0.3, [mark.time, mark.time], top, tall);
    }
  }

  /** Joins each correction of the chosen entity to the event or the lost moves behind it. */
  #drawCauses() {
    const { match, track, correction } = this.state;
    const middle = MARKS_END + CAUSES / 2;
    for (const c of match.corrections.filter(({ entity }) => entity === track?.entity)) {
      const alpha = !correction || c === correction ? 1 : 0.35;
      this.#band(COLOUR.correction, alpha, [c.seen?.[0] ?? c.time, c.shown], middle, 1);
      this.#band(COLOUR.correction, alpha, [c.shown, c.shown], middle - 5, 11);
      if (c.seen) this.#band(COLOUR.cause, alpha, c.seen, middle - 5, 11);
    }
    if (correction) this.#nameCause(correction, middle);
  }

  /** @type {(correction: Correction, y: number) => void} */
  #nameCause(correction, y) {
    const { context, plots } = this;
    const { seen, time, shown } = correction;
    if (seen) this.#band(COLOUR.cause, seen[0] === seen[1] ? 0.6 : 0.16, seen, this.height, this.depth);
    const text = causeOf(correction);
    const width = context.measureText(text).width + 10;
    const left = plots.xOf(seen?.[0] ?? time) - width - 4;
    const x = left >= plots.xOf(this.state.span[0]) ? left : Math.min(plots.xOf(shown) + 5, plots.canvas.clientWidth - width);
    [context.fillStyle, context.globalAlpha] = [COLOUR.back, 0.85];
    context.fillRect(x, y - 8, width, 16);
    [context.fillStyle, context.globalAlpha] = [COLOUR.cause, 1];
    context.fillText(text, x + 5, y + 1);
  }
}
