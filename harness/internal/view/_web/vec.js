// Vectors and quaternions, as plain arrays.

/** @typedef {[number, number, number]} Vec */
/** @typedef {[number, number, number, number]} Quat x, y, z, w */

/** @type {Vec} */
export const UP = [0, 0, 1];
/** @type {Quat} */
export const UNTURNED = [0, 0, 0, 1];
export const DEGREE = Math.PI / 180;

/** @type {(a: Vec, b: Vec, times?: number) => Vec} */
export const add = (a, b, times = 1) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];
/** @type {(a: Vec, b: Vec) => Vec} */
export const sub = (a, b) => add(a, b, -1);
/** @type {(a: Vec, times: number) => Vec} */
export const scale = (a, times) => [a[0] * times, a[1] * times, a[2] * times];
/** @type {(a: Vec, b: Vec) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Vec, b: Vec) => Vec} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(a: Vec) => number} */
export const norm = (a) => Math.sqrt(dot(a, a));
/** @type {(a: Vec, b: Vec) => number} */
export const distance = (a, b) => norm(sub(a, b));
/** @type {(a: Vec) => Vec} */
export const unit = (a) => scale(a, 1 / (norm(a) || 1));
/** @type {(a: Vec, b: Vec, share: number) => Vec} */
export const lerp = (a, b, share) => add(a, sub(b, a), share);
/** @type {(a: Vec) => boolean} */
export const finite = (a) => Number.isFinite(dot(a, a));
/** @type {(x: number, low: number, high: number) => number} */
export const clamp = (x, low, high) => Math.max(low, Math.min(x, high));
/** @type {(degrees: number) => number} */
export const wrapAngle = (degrees) => degrees - 360 * Math.round(degrees / 360);
/** @type {(degrees: number) => Quat} */
export const yawQuat = (degrees) => [0, 0, Math.sin((degrees * DEGREE) / 2), Math.cos((degrees * DEGREE) / 2)];

/** @type {(q: Quat, v: Vec) => Vec} */
export function rotate([x, y, z, w], v) {
  const twice = scale(cross([x, y, z], v), 2);
  return add(add(v, twice, w), cross([x, y, z], twice));
}

/**
 * Returns the last index whose value is at most x, or -1.
 * @type {(ascending: ArrayLike<number>, x: number) => number}
 */
export function lastAtMost(ascending, x) {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (ascending[middle] <= x) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
