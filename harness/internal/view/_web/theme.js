// The colours of what is drawn on canvases. Those of the rest are in style.css.

export const COLOUR = {
  back: "#12161c",
  panel: "#191e26",
  line: "#2d3542",
  text: "#dfe5ee",
  dim: "#8f9bad",
  fault: "#ff5c74",
  correction: "#ffe066",
  snap: "#ff8fe0",
  mode: "#8f9bad",
  outage: "#a8566a",
  sweep: "#6fe3f0",
  walkable: "#62766c",
  steep: "#96744a",
  wall: "#545e76",
  water: "#3d8fd6",
  trigger: "#c9b84a",
  visited: "#3fc48d",
  unvisited: "#b79cff",
  authority: "#62adff",
  autonomous: "#4fdca4",
  simulated: "#ffa94d",
  cause: "#ff9f6b",
  allowed: "#e8edf5",
  skipped: "#6b7a92",
};

export const FONT = "12px system-ui, 'Segoe UI', 'Liberation Sans', sans-serif";
export const SMALL_FONT = FONT.replace("12px", "10px");

/** @type {(colour: string, alpha: number) => number[]} */
export const rgba = (colour, alpha) => [...[1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16) / 255), alpha];

/**
 * Writes a number to about three digits, and a whole one in full.
 * @type {(x: number) => string}
 */
export function brief(x) {
  const size = Math.abs(x);
  if (size >= 1e9 || (size > 0 && size < 1e-3)) return x.toExponential(1);
  return String(size >= 100 ? Math.round(x) : Number(x.toPrecision(3)));
}

/** @type {(n: number) => string} */
export const grouped = (n) => String(n).replace(/\B(?=(\d{3})+$)/g, ",");

/** @type {(n: number, noun: string) => string} */
export const counted = (n, noun) => `${grouped(n)} ${noun}${n === 1 ? "" : "s"}`;
