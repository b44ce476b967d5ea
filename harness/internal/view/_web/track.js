// One node's copy of one entity, and what can be read from its rows.

import { readColumn } from "./data.js";
import { roleLook } from "./look.js";
import { add, clamp, DEGREE, finite, lastAtMost, lerp, rotate, UNTURNED, UP, wrapAngle } from "./vec.js";

/** @import { Run, Shape, TrackData, Values } from "./data.js" */
/** @import { Quat, Vec } from "./vec.js" */

/** @typedef {{centre: Vec, half: Vec, turn: Quat, box: boolean}} Solid A box, or else an upright capsule. */

export class Track {
  /** @type {Map<string, Values>} */
  #decoded = new Map();

  /**
   * @param {TrackData} data
   * @param {{run: Run, shape: Shape, rows: Uint8Array, strings: string[]}} context
   */
  constructor(data, context) {
    this.node = data.node;
    this.entity = data.entity;
    this.role = data.role;
    this.rows = data.rows;
    this.columns = data.columns;
    this.run = context.run;
    this.shape = context.shape;
    this.look = roleLook(data.role);
    /** Names it among the copies of its entity. */
    this.label = data.node;
    this.context = context;
    this.isBody = Boolean(context.shape.name);
    this.hidden = false;
    this.times = this.numbers("time");
    this.marks = this.numbers("marks");
  }

  get colour() {
    return this.look.colour;
  }

  /** @type {(name: string, text: boolean) => Values} */
  #values(name, text) {
    const key = text ? `"${name}` : name;
    let found = this.#decoded.get(key);
    if (!found) {
      const column = this.columns.find((c) => c.name === name && Boolean(c.text) === text);
      found = readColumn(this.context.rows, column ?? { name, scale: 1, offset: 0, size: 0 }, this.rows);
      this.#decoded.set(key, found);
    }
    return found;
  }

  /** @type {(name: string) => boolean} */
  has(name) {
    return this.columns.some((c) => c.name === name);
  }

  /** @type {(name: string) => Float64Array} */
  numbers(name) {
    return this.#values(name, false).values;
  }

  /** @type {(name: string, row: number) => number | string | undefined} */
  value(name, row) {
    const [number, text] = [false, true].map((isText) =>
      this.columns.some((c) => c.name === name && Boolean(c.text) === isText) ? this.#values(name, isText) : undefined,
    );
    if (number?.present[row]) return number.values[row];
    return text?.present[row] ? this.context.strings[text.values[row]] : undefined;
  }

  /** @type {(group: string) => (row: number) => Vec} */
  vectors(group) {
    const [x, y, z] = ["x", "y", "z"].map((axis) => this.numbers(`${group}.${axis}`));
    return (row) => [x[row], y[row], z[row]];
  }

  /** @type {((row: number) => Vec) | undefined} */
  #seen;

  /**
   * Returns where a player would see it.
   * @type {(row: number) => Vec}
   */
  seen(row) {
    if (!this.#seen) {
      const [shown, pos] = [this.vectors("shown"), this.vectors("pos")];
      const smoothed = this.#values("shown.x", false).present;
      this.#seen = (at) => (smoothed[at] ? shown(at) : pos(at));
    }
    return this.#seen(row);
  }

  /** @type {(row: number) => Quat} */
  turn(row) {
    const w = this.numbers("rot.w")[row];
    return Number.isFinite(w) ? [this.numbers("rot.x")[row], this.numbers("rot.y")[row], this.numbers("rot.z")[row], w] : UNTURNED;
  }

  /** @type {(row: number) => number} */
  heading(row) {
    if (Number.isNaN(this.numbers("rot.w")[row])) return this.numbers("input.yaw")[row];
    const [x, y] = rotate(this.turn(row), [1, 0, 0]);
    return Math.atan2(y, x) / DEGREE;
  }

  /** @type {(row: number, at?: Vec) => Solid} */
  solid(row, at = this.seen(row)) {
    const { box, half } = this.shape;
    if (this.isBody) return { centre: at, half, box, turn: box ? this.turn(row) : UNTURNED };
    const halfHeight = this.numbers("height")[row] / 2 || half[2];
    return { centre: add(at, UP, halfHeight), half: [half[0], half[1], halfHeight], box, turn: UNTURNED };
  }

  /**
   * Returns the latest row at a time, or -1 if the entity is not there then.
   * @type {(time: number) => number}
   */
  rowAt(time) {
    const [first, last] = [this.times[0], this.times[this.rows - 1]];
    const grace = Math.max(0.1, (2 * (last - first)) / this.rows);
    return time < first - grace || time > last + grace ? -1 : this.nearestRow(time);
  }

  /** @type {(time: number) => number} */
  nearestRow(time) {
    return Math.max(0, lastAtMost(this.times, time));
  }

  /**
   * Returns the latest place that can be drawn, since a fault may leave it with none.
   * @type {(row: number) => Vec}
   */
  lastPlace(row) {
    for (let at = row; at >= 0; at--) if (finite(this.seen(at))) return this.seen(at);
    return [0, 0, 0];
  }

  /**
   * Returns its place and heading between two rows, or nothing outside them all.
   * @type {(time: number) => {at: Vec, heading: () => number} | undefined}
   */
  between(time) {
    const row = lastAtMost(this.times, time);
    if (row < 0 || time > this.times[this.rows - 1]) return undefined;
    const next = Math.min(row + 1, this.rows - 1);
    const share = clamp((time - this.times[row]) / (this.times[next] - this.times[row]) || 0, 0, 1);
    return {
      at: lerp(this.seen(row), this.seen(next), share),
      heading: () => this.heading(row) + share * wrapAngle(this.heading(next) - this.heading(row)),
    };
  }

  /**
   * Returns the first row after which just so many moves had been made, or -1.
   * @type {(move: number) => number}
   */
  rowOfMove(move) {
    const moves = this.numbers("move");
    const row = lastAtMost(moves, move - 1) + 1;
    return moves[row] === move ? row : -1;
  }
}
