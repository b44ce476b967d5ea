// An orbiting camera. The top and side views have no perspective.

import { add, clamp, cross, DEGREE, dot, scale, sub } from "./vec.js";

/** @import { Vec } from "./vec.js" */

/** @typedef {"orbit" | "top" | "side"} View */

/** The tangent of half the vertical field of view. */
const HALF_FIELD = 0.36;

export class Camera {
  /** @type {View} */
  view = "orbit";
  /** @type {Vec} */
  target = [0, 0, 0];
  /** The direction that it looks in, and how far down, in degrees. */
  yaw = 60;
  pitch = 28;
  range = 800;
  width = 1;
  height = 1;

  /** @type {Vec} */
  forward = [1, 0, 0];
  /** @type {Vec} */
  right = [0, -1, 0];
  /** @type {Vec} */
  up = [0, 0, 1];

  /**
   * Works out the axes, before drawing at a size.
   * @type {(width: number, height: number) => void}
   */
  aim(width, height) {
    const yaw = (this.view === "top" ? 90 : this.yaw) * DEGREE;
    const pitch = { orbit: this.pitch, top: 90, side: 0 }[this.view] * DEGREE;
    this.forward = [Math.cos(yaw) * Math.cos(pitch), Math.sin(yaw) * Math.cos(pitch), -Math.sin(pitch)];
    this.right = [Math.sin(yaw), -Math.cos(yaw), 0];
    this.up = cross(this.right, this.forward);
    [this.width, this.height] = [width, height];
  }

  /** Pixels to a centimetre, at the target. */
  get magnification() {
    return this.height / (2 * HALF_FIELD * this.range);
  }

  /**
   * Returns a point's pixel, or nothing if it is behind the camera or not finite.
   * @type {(point: Vec) => [number, number] | undefined}
   */
  project(point) {
    const offset = sub(point, this.target);
    const depth = this.view === "orbit" ? 1 + dot(offset, this.forward) / this.range : 1;
    const [x, y] = [this.right, this.up].map((axis) => (dot(offset, axis) * this.magnification) / depth);
    return depth > 0.05 && Number.isFinite(x + y) ? [this.width / 2 + x, this.height / 2 - y] : undefined;
  }

  /** Returns the matrix, row by row, that takes an offset from the target to clip space. */
  matrix() {
    const across = [...scale(this.right, (2 * this.magnification) / this.width), 0];
    const upward = [...scale(this.up, (2 * this.magnification) / this.height), 0];
    const reach = this.range * 100 + 1e5;
    if (this.view !== "orbit") return [...across, ...upward, ...scale(this.forward, 1 / reach), 0, 0, 0, 0, 1];
    const [near, far] = [0.05, reach / this.range];
    const depth = scale(this.forward, 1 / this.range);
    const stretch = (far + near) / (far - near);
    return [...across, ...upward, ...scale(depth, stretch), stretch - (2 * far * near) / (far - near), ...depth, 1];
  }

  /** @type {(right: number, down: number) => void} */
  orbit(right, down) {
    this.yaw -= right * 0.4;
    if (this.view === "orbit") this.pitch = clamp(this.pitch + down * 0.4, -85, 89);
  }

  /** @type {(right: number, down: number) => void} */
  pan(right, down) {
    this.target = add(add(this.target, this.right, -right / this.magnification), this.up, down / this.magnification);
  }

  /** @type {(times: number) => void} */
  zoom(times) {
    this.range = clamp(this.range * times, 5, 1e7);
  }

  /**
   * Goes back far enough to show a ball around the target.
   * @type {(radius: number) => void}
   */
  fit(radius) {
    this.range = clamp((radius / HALF_FIELD) * Math.max(1, this.height / this.width), 5, 1e7);
  }
}
