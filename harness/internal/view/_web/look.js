// How each copy is drawn. A ghost or a variant has a colour, a dash and a marker of its own, so that it can be told from
// the others in grey too.

import { element } from "./dom.js";
import { COLOUR } from "./theme.js";

/** @typedef {{colour: string, dash: number[], marker?: string}} Look The marker is an SVG path about the origin. */

const GHOST_COLOURS = ["#d0b3ff", "#b5e35c", "#ff8fe0", "#6fe3f0", "#ff8a7a", "#ffe9b0", "#8fa0ff", "#c9a66b"];
const VARIANT_COLOURS = [COLOUR.simulated, ...GHOST_COLOURS];
const DASHES = [[7, 4], [2, 3], [10, 3, 2, 3], [4, 7], [14, 4], [2, 2, 2, 8], [8, 3, 2, 3, 2, 3], [1, 6]];
const MARKERS = [
  "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  "M-3.5-3.5h7v7h-7z",
  "M0-5l5 9h-10z",
  "M0-5.5l4.5 5.5l-4.5 5.5l-4.5-5.5z",
  "M-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",
  "M0 5l5-9h-10z",
  "M-5-4.5l10 9v-9l-10 9z",
  "M-4.5-5l9 10h-9l9-10z",
];

/** @type {Look} What a rule expected. */
export const ARC_LOOK = { colour: "#ffffff", dash: [5, 4] };

/** @type {(role: string) => Look} */
export const roleLook = (role) => ({ colour: role === "authority" || role === "autonomous" ? COLOUR[role] : COLOUR.simulated, dash: [] });

/**
 * Returns the look of one of an entity's ghosts. When the colours come round again, the markers have moved on.
 * @type {(index: number) => Look}
 */
export const ghostLook = (index) => ({
  colour: GHOST_COLOURS[index % GHOST_COLOURS.length],
  dash: DASHES[index % DASHES.length],
  marker: MARKERS[(index + Math.floor(index / GHOST_COLOURS.length)) % MARKERS.length],
});

/**
 * Returns the look of one of a variant's copies of an entity.
 * @type {(variant: number, copy: number) => Look}
 */
export const variantLook = (variant, copy) => ({
  colour: VARIANT_COLOURS[variant % VARIANT_COLOURS.length],
  dash: copy ? DASHES[(copy - 1) % DASHES.length] : [],
  marker: MARKERS[variant % MARKERS.length],
});

/** @type {(context: CanvasRenderingContext2D, look: Look, x: number, y: number) => void} */
export function drawMarker(context, { colour, marker }, x, y) {
  if (!marker) return;
  context.save();
  context.translate(x, y);
  [context.fillStyle, context.globalAlpha] = [colour, 1];
  context.fill(new Path2D(marker));
  context.restore();
}

/**
 * Returns a piece of line for a legend.
 * @type {(look: Look) => HTMLElement}
 */
export function legendLine(look) {
  const [width, height, sharpness] = [34, 12, 2];
  const canvas = Object.assign(element("canvas", "legend"), { width: width * sharpness, height: height * sharpness });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  context.scale(sharpness, sharpness);
  [context.strokeStyle, context.lineWidth] = [look.colour, 2];
  context.setLineDash(look.dash);
  context.stroke(new Path2D(`M0 ${height / 2}h${width}`));
  drawMarker(context, look, width - 6, height / 2);
  return canvas;
}
