// The mover's side of retick's protocol, for any controller that fits the types below.

import { createInterface } from "node:readline";

/** @typedef {[number, number, number]} Point */
/** @typedef {{pos: Point, vel: Point, mode: "walking" | "falling"}} Pose */
/** @typedef {{pawn: string, dt: number, wish: Point, jump: boolean}} Move */
/** @typedef {{settings: Record<string, number>, triangles: number[], boxes: {min: Point, max: Point}[]}} Level */

/**
 * @typedef {object} Pawn
 * @property {(move: Move) => void} step
 * @property {(at: Point) => void} teleport
 * @property {() => Pose} pose
 * @property {() => string} save
 * @property {(state: string) => void} restore
 * @property {() => void} free
 */

/** @typedef {{spawn: (at: Point) => Pawn, free: () => void}} World */

/**
 * Answers requests until standard input ends. An exception ends the process, which retick reports as a crash.
 * @param {object} hello what the mover says of itself
 * @param {(level: Level) => World} build
 */
export function serve(hello, build) {
  /** @type {World} */
  let world;
  /** @type {Map<string, Pawn>} */
  const pawns = new Map();

  /** @type {(name: string, change: (pawn: Pawn) => void) => Pose} */
  const poseAfter = (name, change) => {
    const pawn = /** @type {Pawn} */ (pawns.get(name));
    change(pawn);
    return pawn.pose();
  };

  const handlers = {
    hello: () => ({ protocol: 1, ...hello }),
    /** @param {Level} level */
    level(level) {
      world?.free();
      world = build(level);
    },
    /** @param {{pawn: string, at: Point}} request */
    spawn({ pawn: name, at }) {
      pawns.get(name)?.free();
      const pawn = world.spawn(at);
      pawns.set(name, pawn);
      return { pose: pawn.pose() };
    },
    /** @param {{moves: Move[]}} request */
    step: ({ moves }) => ({ poses: moves.map((move) => poseAfter(move.pawn, (p) => p.step(move))) }),
    /** @param {{pawn: string, at: Point}} request */
    event: ({ pawn, at }) => ({ pose: poseAfter(pawn, (p) => p.teleport(at)) }),
    /** @param {{pawn: string}} request */
    save: ({ pawn }) => ({ state: pawns.get(pawn)?.save() }),
    /** @param {{pawn: string, state: string}} request */
    restore: ({ pawn, state }) => ({ pose: poseAfter(pawn, (p) => p.restore(state)) }),
    reset() {
      for (const pawn of pawns.values()) pawn.free();
      pawns.clear();
    },
  };

  createInterface({ input: process.stdin }).on("line", (line) => {
    const request = JSON.parse(line);
    const answer = handlers[/** @type {keyof typeof handlers} */ (request.op)](request) ?? {};
    process.stdout.write(`${JSON.stringify({ reply: request.id, ...answer })}\n`);
  });
}
