// A stand-in for your game: a box that walks, steps up and jumps among boxes, in metres with Y up. It knows nothing of retick.

/** @typedef {[number, number, number]} Vector */
/** @typedef {{min: Vector, max: Vector}} Solid */
/** @typedef {{pos: Vector, vel: Vector, grounded: boolean, jumpHeld: boolean}} Walker */

export const radius = 0.3;
export const height = 1.8;
export const gravity = 9.8;
export const terminalSpeed = 40;
export const jumpSpeed = 4.2;
export const maxStep = 0.3;
/** The room that a walker keeps from every surface. */
export const skin = 0.001;

const up = 1;
const rounding = 1e-8;
/** How far the shape reaches from the feet, along each axis. */
const below = [radius, 0, radius];
const above = [radius, height, radius];

/** @type {(pos: Vector, solid: Solid, axis: number) => boolean} */
function overlaps(pos, solid, axis) {
  return pos[axis] - below[axis] < solid.max[axis] - rounding && pos[axis] + above[axis] > solid.min[axis] + rounding;
}

/**
 * Moves pos along one axis, and returns whether it was blocked.
 * @type {(solids: Solid[], pos: Vector, axis: number, distance: number) => boolean}
 */
function sweep(solids, pos, axis, distance) {
  let room = Math.abs(distance);
  for (const solid of solids) {
    if (!overlaps(pos, solid, (axis + 1) % 3) || !overlaps(pos, solid, (axis + 2) % 3)) continue;
    const gap = distance > 0 ? solid.min[axis] - (pos[axis] + above[axis]) : pos[axis] - below[axis] - solid.max[axis];
    if (gap > -2 * rounding) room = Math.min(room, Math.max(0, gap - skin));
  }
  pos[axis] += Math.sign(distance) * room;
  return room < Math.abs(distance);
}

/**
 * Returns a walker on top of whatever its place is inside.
 * @type {(solids: Solid[], at: Vector) => Walker}
 */
export function spawn(solids, at) {
  /** @type {Vector} */
  const pos = [...at];
  for (;;) {
    const around = solids.find((solid) => [0, 1, 2].every((axis) => overlaps(pos, solid, axis)));
    if (!around) return { pos, vel: [0, 0, 0], grounded: false, jumpHeld: false };
    pos[up] = around.max[up] + skin;
  }
}

/**
 * Moves along a horizontal axis. Where that is blocked, a walker on the ground tries it one step higher.
 * @type {(solids: Solid[], walker: Walker, axis: number, distance: number) => void}
 */
function walk(solids, walker, axis, distance) {
  /** @type {Vector} */
  const raised = [...walker.pos];
  if (!sweep(solids, walker.pos, axis, distance)) return;
  if (walker.grounded) {
    sweep(solids, raised, up, maxStep);
    sweep(solids, raised, axis, distance);
    const lands = sweep(solids, raised, up, walker.pos[up] - raised[up] - skin);
    if (lands && Math.abs(raised[axis] - walker.pos[axis]) > rounding && (raised[axis] - walker.pos[axis]) * distance > 0) {
      walker.pos = raised;
      return;
    }
  }
  walker.vel[axis] = 0;
}

/** @type {(solids: Solid[], walker: Walker, dt: number) => void} */
function fall(solids, walker, dt) {
  const end = Math.max(walker.vel[up] - gravity * dt, -terminalSpeed);
  // The mean speed makes a jump as high at any frame rate.
  const distance = ((walker.vel[up] + end) / 2) * dt;
  walker.vel[up] = end;
  if (!sweep(solids, walker.pos, up, distance)) return;
  walker.grounded = distance < 0;
  walker.vel[up] = walker.grounded ? 0 : Math.min(end, 0);
}

/** @type {(solids: Solid[], walker: Walker, wish: Vector, speed: number, jump: boolean, dt: number) => void} */
export function step(solids, walker, wish, speed, jump, dt) {
  if (walker.grounded && jump && !walker.jumpHeld) {
    walker.vel[up] = jumpSpeed;
    walker.grounded = false;
  }
  walker.jumpHeld = jump;
  for (const axis of [0, 2]) {
    walker.vel[axis] = wish[axis] * speed;
    walk(solids, walker, axis, walker.vel[axis] * dt);
  }
  if (!walker.grounded) return fall(solids, walker, dt);
  /** @type {Vector} */
  const lowered = [...walker.pos];
  walker.grounded = sweep(solids, lowered, up, -maxStep - skin);
  if (walker.grounded) walker.pos = lowered;
}
