// What Jolt and Rapier leave to the game: the walker's settings, its jump and its fall.

/** @import {Hello, Move, Setting} from "../../../harness/sdk/js/retick.mjs" */

const terminalSpeed = 55;

/**
 * @param {string} name
 * @param {string} version
 * @param {{skin: number, floor_gap: number}} gaps in metres: the room that the engine keeps round the capsule, and how far
 *   below it a floor still counts
 * @param {Setting[]} own the engine's own settings
 * @returns {Hello}
 */
export function describe(name, version, gaps, own) {
  return {
    name,
    version,
    space: { unit: 100, up: "y" },
    settings: [
      { name: "max_speed", default: 6, min: 0.1, max: 100, doc: "speed at full input, in m/s" },
      { name: "jump_speed", default: 5, min: 1, max: 20, doc: "upward speed at the start of a jump, in m/s" },
      { name: "gravity", default: 9.81, min: 1, max: 50, doc: "in m/s²" },
      { name: "max_step", default: 0.3, min: 0.05, max: 0.6, doc: "the highest step, in metres" },
      { name: "max_slope", default: 45, min: 10, max: 80, doc: "the steepest floor, in degrees" },
      { name: "radius", default: 0.35, min: 0.1, max: 0.6, doc: "of the capsule, in metres" },
      { name: "height", default: 1.8, min: 1.3, max: 3, doc: "of the whole capsule, in metres" },
      ...own,
    ],
    limits: { terminal_speed: terminalSpeed, ...gaps },
    accepts: ["triangles"],
    events: ["teleport"],
  };
}

/** @typedef {{rising: number, grounded: boolean, jumpHeld: boolean}} Vertical */

/** @returns {Vertical} */
export const atRest = () => ({ rising: 0, grounded: false, jumpHeld: false });

/**
 * Starts a jump on a fresh press, and applies gravity in the air. It returns the mean upward speed during the move, with
 * which a jump is as high at any frame rate.
 * @type {(vertical: Vertical, settings: Record<string, number>, move: Move) => number}
 */
export function rise(vertical, settings, move) {
  if (vertical.grounded && move.jump && !vertical.jumpHeld) {
    vertical.grounded = false;
    vertical.rising = settings.jump_speed;
  }
  vertical.jumpHeld = move.jump;
  if (vertical.grounded) return 0;
  const start = vertical.rising;
  vertical.rising = Math.max(start - settings.gravity * move.dt, -terminalSpeed);
  return (start + vertical.rising) / 2;
}

/**
 * Takes in what the engine made of a move. Neither engine ends a rise at a ceiling, and both may call a pawn grounded that
 * is rising just over a floor.
 * @type {(vertical: Vertical, supported: boolean, asked: number, got: number) => void} asked and got are the rise
 */
export function settle(vertical, supported, asked, got) {
  const rounding = 1e-4;
  vertical.grounded = supported && asked <= 0;
  if (vertical.grounded) vertical.rising = 0;
  else if (asked > 0 && got < asked - rounding && vertical.rising > 0) vertical.rising *= Math.max(0, got / asked);
}
