// What Jolt and Rapier leave to the game: the walker's settings, and its velocity.

/** @import {Move, Point} from "./serve.js" */

const terminalSpeed = 55;

/**
 * Returns the reply to hello.
 * @param {string} name
 * @param {string} version
 * @param {number} skin the room, in metres, that the engine keeps round the capsule
 */
export function describe(name, version, skin) {
  const settings = [
    { name: "max_speed", default: 6, min: 0.1, max: 100, doc: "speed at full input, in m/s" },
    { name: "jump_speed", default: 5, min: 1, max: 20, doc: "upward speed at the start of a jump, in m/s" },
    { name: "gravity", default: 9.81, min: 1, max: 50, doc: "in m/s²" },
    { name: "max_step", default: 0.3, min: 0.05, max: 0.6, doc: "the highest step, in metres" },
    { name: "max_slope", default: 45, min: 10, max: 80, doc: "the steepest floor, in degrees" },
    { name: "radius", default: 0.35, min: 0.1, max: 0.6, doc: "of the capsule, in metres" },
    { name: "height", default: 1.8, min: 1.3, max: 3, doc: "of the whole capsule, in metres" },
  ];
  // Each setting is also the limit of the same name.
  const limits = Object.fromEntries(settings.map((s) => [s.name, s.name]));
  return {
    name,
    version,
    space: { unit: 100, up: "y" },
    settings,
    limits: { ...limits, terminal_speed: terminalSpeed, floor_gap: skin, skin },
    accepts: ["triangles"],
    events: ["teleport"],
    save: true,
  };
}

/**
 * Returns the velocity for a move. Input sets the horizontal part at once, in the air too.
 * @param {Record<string, number>} settings
 * @param {Move} move
 * @param {boolean} grounded
 * @param {number} rising the upward speed so far
 * @returns {Point}
 */
export function velocityFor(settings, move, grounded, rising) {
  const start = grounded ? settings.jump_speed : rising;
  // The engines keep a walker on its floor. Gravity would only slide it down slopes, and press it into its skin.
  const up = grounded && !move.jump ? 0 : Math.max(start - settings.gravity * move.dt, -terminalSpeed);
  return [move.wish[0] * settings.max_speed, up, move.wish[2] * settings.max_speed];
}

/**
 * Reports whether a ceiling stopped a move. Neither engine changes a velocity for that.
 * @param {number} asked the rise that was asked for
 * @param {number} got
 */
export function hitCeiling(asked, got) {
  const rounding = 1e-4;
  return asked > 0 && got < asked / 2 - rounding;
}
