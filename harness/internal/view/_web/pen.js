// Draws lines and labels at points in the scene.

import { drawMarker } from "./look.js";
import { COLOUR } from "./theme.js";
import { clamp, lerp } from "./vec.js";

/** @import { Camera } from "./camera.js" */
/** @import { Look } from "./look.js" */
/** @import { Vec } from "./vec.js" */

/** @typedef {{colour: string, width?: number, alpha?: number, dash?: number[]}} Ink */

export class Pen {
  /** @type {{x: number, y: number, width: number}[]} */
  #labels = [];

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Camera} camera
   * @param {{right: number, bottom: number}} legend the pixels at the top left that labels keep out of
   */
  constructor(context, camera, legend) {
    this.legend = legend;
    this.context = context;
    this.camera = camera;
  }

  /** @type {(ink: Ink) => CanvasRenderingContext2D} */
  #begin({ colour, width = 1.5, alpha = 1, dash = [] }) {
    const { context } = this;
    [context.strokeStyle, context.fillStyle, context.lineWidth, context.globalAlpha] = [colour, colour, width, alpha];
    context.setLineDash(dash);
    context.beginPath();
    return context;
  }

  /**
   * Draws each list of points as one line.
   * @type {(lines: Vec[][], ink: Ink) => void}
   */
  lines(lines, ink) {
    const context = this.#begin(ink);
    for (const points of lines) {
      let down = false;
      for (const point of points) {
        const at = this.camera.project(point);
        if (at) context[down ? "lineTo" : "moveTo"](...at);
        down = Boolean(at);
      }
    }
    context.stroke();
  }

  /** @type {(points: Vec[], radius: number, ink: Ink, filled?: boolean) => void} */
  dots(points, radius, ink, filled = true) {
    const context = this.#begin(ink);
    for (const at of points.map((point) => this.camera.project(point))) {
      if (!at) continue;
      context.moveTo(at[0] + radius, at[1]);
      context.arc(...at, radius, 0, 2 * Math.PI);
    }
    context[filled ? "fill" : "stroke"]();
  }

  /** @type {(points: Vec[], look: Look) => void} */
  markers(points, look) {
    for (const at of points.map((point) => this.camera.project(point))) if (at) drawMarker(this.context, look, ...at);
  }

  /** @type {(from: Vec, to: Vec, ink: Ink) => void} */
  arrow(from, to, ink) {
    this.lines([[from, to]], ink);
    const [tail, tip] = [lerp(from, to, 0.5), to].map((point) => this.camera.project(point));
    if (!tail || !tip) return;
    const angle = Math.atan2(tail[1] - tip[1], tail[0] - tip[0]);
    const size = Math.min(5 + 3 * (ink.width ?? 1.5), Math.hypot(tail[0] - tip[0], tail[1] - tip[1]) * 1.5);
    const context = this.#begin(ink);
    context.moveTo(tip[0] - Math.cos(angle) * 2, tip[1] - Math.sin(angle) * 2);
    for (const side of [-0.4, 0.4]) context.lineTo(tip[0] + size * Math.cos(angle + side), tip[1] + size * Math.sin(angle + side));
    context.fill();
  }

  /**
   * Writes a label some pixels above a point, or below it, and further off if another is there.
   * @type {(point: Vec, text: string, colour: string, options?: {lift?: number, loud?: boolean}) => void}
   */
  label(point, text, colour, { lift = 16, loud = false } = {}) {
    const [tall, longest] = [20, 90];
    const at = this.camera.project(point);
    if (!at || at[0] < 0 || at[0] > this.camera.width || at[1] < 0 || at[1] > this.camera.height) return;
    const shown = text.length > longest ? `${text.slice(0, longest)}…` : text;
    const width = this.context.measureText(shown).width + 12;
    let y = clamp(at[1] - lift, tall, this.camera.height - tall);
    const left = y - tall < this.legend.bottom ? this.legend.right + 4 : 4;
    const x = clamp(at[0] - width / 2, left, this.camera.width - width - 4);
    if (x + width > this.camera.width && shown.length > 4) {
      this.label(point, `${shown.slice(0, -4)}…`, colour, { lift, loud });
      return;
    }
    const overlaps = () => this.#labels.some((o) => x < o.x + o.width && o.x < x + width && Math.abs(o.y - y) < tall + 1);
    while (overlaps()) y -= Math.sign(lift) * 3;
    this.#labels.push({ x, y, width });
    let context = this.#begin({ colour, width: 1, alpha: 0.7 });
    context.moveTo(...at);
    context.lineTo(at[0], y + (Math.sign(lift) * tall) / 2);
    context.stroke();
    context = this.#begin({ colour: loud ? colour : COLOUR.back, alpha: loud ? 1 : 0.8 });
    context.roundRect(x, y - tall / 2, width, tall, 4);
    context.fill();
    this.#begin({ colour: loud ? COLOUR.back : colour }).fillText(shown, x + 6, y + 0.5);
  }
}
