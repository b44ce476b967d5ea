// The glue between retick and the game's movement, which here is walker.mjs.

import { serve } from "./retick.mjs";
import * as game from "./walker.mjs";

/** @type {import("./retick.mjs").Hello} */
const hello = {
  name: "walker",
  space: { unit: 100, up: "y" },
  shape: "box",
  limits: {
    radius: game.radius,
    height: game.height,
    gravity: game.gravity,
    terminal_speed: game.terminalSpeed,
    jump_speed: game.jumpSpeed,
    max_step: game.maxStep,
    floor_gap: game.skin,
    skin: game.skin,
  },
  settings: [{ name: "max_speed", default: 6, min: 2, max: 10, doc: "in m/s" }],
};

await serve(hello, (level, at) => {
  let walker = game.spawn(level.boxes, at);
  return {
    step: (move) => game.step(level.boxes, walker, move.wish, level.settings.max_speed, move.jump, move.dt),
    pose: () => ({ pos: walker.pos, vel: walker.vel, mode: walker.grounded ? "walking" : "falling" }),
    save: () => walker,
    restore: (saved) => {
      walker = saved;
    },
  };
});
