// Questions about the level's geometry.

import { add, cross, dot, lerp, sub, unit, yawQuat } from "./vec.js";

/** @import { Box } from "./data.js" */
/** @import { Solid } from "./track.js" */
/** @import { Vec } from "./vec.js" */

/**
 * Returns how far a ray goes before it meets a triangle, of which each has three corners in a row.
 * @type {(corners: Vec[], from: Vec, direction: Vec) => number}
 */
export function castRay(corners, from, direction) {
  let nearest = Infinity;
  for (let i = 0; i < corners.length; i += 3) {
    const [first, second] = [sub(corners[i + 1], corners[i]), sub(corners[i + 2], corners[i])];
    const side = cross(direction, second);
    const offset = sub(from, corners[i]);
    const size = dot(first, side);
    const u = dot(offset, side) / size;
    if (!(u >= 0 && u <= 1)) continue;
    const across = cross(offset, first);
    const [v, length] = [dot(direction, across) / size, dot(second, across) / size];
    if (v >= 0 && u + v <= 1 && length > 0) nearest = Math.min(nearest, length);
  }
  return nearest;
}

/**
 * Returns the triangles whose bounds come within reach of a point.
 * @type {(corners: Vec[], point: Vec, reach: number) => Vec[]}
 */
export function trianglesNear(corners, point, reach) {
  const near = [];
  for (let i = 0; i < corners.length; i += 3) {
    const [a, b, c] = [corners[i], corners[i + 1], corners[i + 2]];
    let within = true;
    for (let k = 0; within && k < 3; k++) {
      within = Math.min(a[k], b[k], c[k]) <= point[k] + reach && Math.max(a[k], b[k], c[k]) >= point[k] - reach;
    }
    if (within) near.push(a, b, c);
  }
  return near;
}

/**
 * Returns the lines in which a plane cuts the triangles, each with the height of its face's normal.
 * @type {(corners: Vec[], point: Vec, normal: Vec) => {ends: Vec[], flatness: number}[]}
 */
export function section(corners, point, normal) {
  const lines = [];
  const level = dot(point, normal);
  for (let i = 0; i < corners.length; i += 3) {
    const sides = [0, 1, 2].map((k) => dot(corners[i + k], normal) - level);
    const ends = [];
    for (let k = 0; k < 3; k++) {
      const next = (k + 1) % 3;
      if (sides[k] < 0 !== sides[next] < 0) ends.push(lerp(corners[i + k], corners[i + next], sides[k] / (sides[k] - sides[next])));
    }
    if (ends.length) lines.push({ ends, flatness: Math.abs(normalOf(corners, i)[2]) });
  }
  return lines;
}

/** @type {(corners: Vec[], first: number) => Vec} */
export const normalOf = (corners, first) => unit(cross(sub(corners[first + 1], corners[first]), sub(corners[first + 2], corners[first])));

/** @type {(points: Vec[]) => {centre: Vec, radius: number}} */
export function extentOf(points) {
  /** @type {[Vec, Vec]} */
  const [low, high] = points.length ? [[...points[0]], [...points[0]]] : [[-500, -500, 0], [500, 500, 0]];
  for (const point of points) {
    for (let k = 0; k < 3; k++) [low[k], high[k]] = [Math.min(low[k], point[k]), Math.max(high[k], point[k])];
  }
  return { centre: lerp(low, high, 0.5), radius: Math.hypot(...sub(high, low)) / 2 };
}

/**
 * Returns where a box is at a time, as sim.Box.At does.
 * @type {(box: Box, time: number) => Solid}
 */
export function placeBox({ centre, half, spin, path = [] }, time) {
  return { centre: add(centre, offsetAt(path, time)), half, turn: yawQuat(spin * time), box: true };
}

/** @type {(path: {time: number, offset: Vec}[], time: number) => Vec} */
function offsetAt(path, time) {
  const last = path.at(-1);
  if (!last || last.time <= 0) return last?.offset ?? [0, 0, 0];
  const phase = time % last.time;
  const next = path.findIndex((point) => point.time > phase);
  if (next <= 0) return path[0].offset;
  const [from, to] = [path[next - 1], path[next]];
  return lerp(from.offset, to.offset, (phase - from.time) / (to.time - from.time));
}
