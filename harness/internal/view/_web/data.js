// Reads what the Go package wrote: see page.go and column.go.

/** @import { Vec } from "./vec.js" */

/** @typedef {{name: string, scale: number, text?: boolean, offset: number, size: number}} Column */
/** @typedef {{count: number, axes: Column[]}} Points */
/** @typedef {{name?: string, box: boolean, half: Vec}} Shape */
/** @typedef {{kind: string, centre: Vec, half: Vec, spin: number, path?: {time: number, offset: Vec}[]}} Box */
/** @typedef {{rule: string, signature: string, pos: Vec, count: number}} Failure */
/** @typedef {{visited: Points, unvisited: Points, square: number, share: number, failures?: Failure[]}} Audit */
/** @typedef {{corners: Points, walkableZ: number, maxSpeed: number, boxes?: Box[], pawn: Shape, bodies?: Shape[], audit?: Audit}} Stage */
/** @typedef {{name: string, part: "main" | "ghost" | "variant"}} Run */
/** @typedef {{run: number, node: string, entity: string, role: string, rows: number, columns: Column[], later?: boolean}} TrackData */
/** @typedef {{from: string, to: string, start: number, width: number, buckets: Vec[], outages?: [number, number][]}} Link */
/** @typedef {{from: Vec, to: Vec, end: Vec, shape?: string, point: Vec, normal: Vec}} Sweep */
/** @typedef {{step: string, text: string, values?: string, repeat?: boolean, sweep?: Sweep}} Step */
/** @typedef {{node: string, entity: string, tick: number, lines: Step[], more?: number}} TickSteps */
/** @typedef {{time: number, low?: number, high?: number, got?: number}} BandSample */
/** @typedef {{band?: BandSample[], arc?: {time: number, pos: Vec}[]}} Expected */
/** @typedef {{rule: string, status: string, reason?: string, rows: number, passed_over?: {reason: string, rows: number}[]}} Rule */
/** @typedef {{node: string, entity: string, rule: string, reason: string, stretches: number[][]}} Skipped */
/**
 * @typedef {object} Correction
 * @property {string} entity
 * @property {number} number
 * @property {number} tick the server's, as are the time and the move
 * @property {number} time
 * @property {number} move
 * @property {number} size
 * @property {string} reason
 * @property {string} [detail]
 * @property {number[]} [seen] from when to when the server saw the reason
 * @property {string} node the one that shows it best
 * @property {number} shown the time at which it does
 */
/**
 * @typedef {object} Finding
 * @property {string} signature
 * @property {string} rule
 * @property {string} message
 * @property {string} node
 * @property {string} role
 * @property {string} entity
 * @property {number} tick
 * @property {number} time
 * @property {string} field
 * @property {string} want
 * @property {string} got
 * @property {string} [cause]
 * @property {string} [then]
 * @property {string} [circumstance]
 * @property {string} [unit]
 * @property {string} [excess]
 * @property {Expected} [expected]
 */
/**
 * @typedef {object} Manifest
 * @property {string} title
 * @property {Stage} stage
 * @property {string[]} [notes]
 * @property {string[]} [warnings]
 * @property {string} [index]
 * @property {{word: string, basis: string, rules: Rule[]}} [verdict]
 * @property {{finding: Finding, want: string, got: string, excess?: string, expected?: Expected}[]} [findings]
 * @property {Correction[]} [corrections]
 * @property {Skipped[]} [skipped]
 * @property {string[][]} [table]
 * @property {Run[]} [runs]
 * @property {TrackData[]} [tracks]
 * @property {string[]} [strings]
 * @property {Link[]} [links]
 * @property {TickSteps[]} [steps]
 */
/** @typedef {{values: Float64Array, present: Uint8Array}} Values Those that are absent are NaN. */

/** The bits of the column "marks". */
export const MARK = { correction: 1, snap: 2, mode: 4 };
export const JUMPS = MARK.correction | MARK.snap;

const [CODE_ABSENT, CODE_FLOAT, CODE_STEPS] = [1, 2, 3];

/** @type {(name: string) => Promise<Uint8Array>} */
export async function readPart(name) {
  const holder = document.getElementById(`part-${name}`);
  const text = atob(holder?.textContent ?? "");
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Response(packed).body?.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @type {(part: Uint8Array, column: Column, rows: number) => Values} */
export function readColumn(part, column, rows) {
  const values = new Float64Array(rows).fill(NaN);
  const present = new Uint8Array(rows);
  const floats = new DataView(part.buffer, part.byteOffset);
  let [at, steps, value, has] = [column.offset, 0, NaN, 0];
  for (let row = 0; at < column.offset + column.size; row++) {
    let code = 0;
    for (let weight = 1, more = true; more; weight *= 128, at++) {
      code += (part[at] & 127) * weight;
      more = part[at] > 127;
    }
    if (code >= CODE_STEPS) {
      const zigzag = code - CODE_STEPS;
      steps += zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
      value = steps / column.scale;
    } else if (code === CODE_FLOAT) {
      value = floats.getFloat64(at, true);
      at += 8;
    }
    if (code) has = Number(code !== CODE_ABSENT);
    if (has) values[row] = value;
    present[row] = has;
  }
  return { values, present };
}

/** @type {(part: Uint8Array, points: Points) => Vec[]} */
export function readPoints(part, { count, axes }) {
  const [x, y, z] = axes.map((axis) => readColumn(part, axis, count).values);
  return Array.from(x, (_, i) => [x[i], y[i], z[i]]);
}
