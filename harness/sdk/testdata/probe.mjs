// See README.md. It is in metres with Y up.

import { openSync, writeSync } from "node:fs";
import { boxOffset, Move, MoveLog, serve } from "../js/retick.mjs";

/** @import {Event, Hello, Level, Point} from "../js/retick.mjs" */

const [radius, height, gravity, jumpSpeed] = [0.3, 1.8, 9.8, 4.2];
const plantAfter = Number(process.env.PLANT_AFTER ?? Infinity);

/** @type {Hello} */
const hello = {
  name: "probe",
  space: { unit: 100, up: "y" },
  shape: "box",
  limits: { radius, height, gravity, jump_speed: jumpSpeed, max_step: 0.3 },
  accepts: ["moving_boxes", "water", "triggers", "solid_pawns"],
  settings: [{ name: "max_speed", default: 4.1, min: 1, max: 9 }],
  inputs: [{ name: "brake", default: false }],
  events: ["teleport"],
};

class Probe {
  /** @param {Level} level @param {Point} at */
  constructor(level, at) {
    this.level = level;
    this.state = { pos: at, vel: /** @type {Point} */ ([0, 0, 0]), mode: "falling", base: "", touching: "", steps: 0 };
  }

  /** @param {Move} move */
  step(move) {
    const s = this.state;
    const boxes = this.level.boxes.map((box) => {
      const offset = boxOffset(box, move.time);
      return { ...box, min: box.min.map((x, i) => x + offset[i]), max: box.max.map((x, i) => x + offset[i]) };
    });
    for (const { pawn, pos, height } of move.others) {
      const [x, y, z] = pos;
      boxes.push({ name: pawn, kind: "solid", min: [x - radius, y, z - radius], max: [x + radius, y + height, z + radius] });
    }
    /** @type {(kind: string, lift: number) => (typeof boxes)[0] | undefined} */
    const inside = (kind, lift) => {
      const [x, y, z] = s.pos;
      const [low, high] = [
        [x - radius, y + lift, z - radius],
        [x + radius, y + height, z + radius],
      ];
      return boxes.find((b) => b.kind === kind && low.every((_, i) => low[i] < b.max[i] && high[i] > b.min[i]));
    };
    const speed = move.inputs.brake ? 0 : this.level.settings.max_speed * (move.time > plantAfter ? 1 + 1e-9 : 1);
    for (const axis of [0, 2]) {
      const from = s.pos[axis];
      s.vel[axis] = move.wish[axis] * speed;
      s.pos[axis] += s.vel[axis] * move.dt;
      if (inside("solid", 0.3)) [s.pos[axis], s.vel[axis]] = [from, 0];
    }
    s.vel[1] = (s.mode === "walking" && move.jump ? jumpSpeed : s.vel[1]) - gravity * move.dt;
    s.pos[1] += s.vel[1] * move.dt;
    const floor = s.vel[1] < 0 ? inside("solid", -0.05) : undefined;
    if (floor) [s.pos[1], s.vel[1]] = [floor.max[1], 0];
    s.base = floor?.name ?? "";
    s.mode = inside("water", height / 2) ? "swimming" : floor ? "walking" : "falling";
    const touching = inside("trigger", 0)?.name ?? "";
    if (touching !== s.touching)
      move.notices.push({ kind: touching ? "begin-touch" : "end-touch", other: touching || s.touching });
    s.touching = touching;
    s.steps++;
    move.trace?.push({ step: "probe", text: s.mode });
  }

  pose() {
    const { pos, vel, mode, base, steps } = this.state;
    return { pos, vel, mode, base, extra: { steps } };
  }

  save() {
    return this.state;
  }

  /** @param {Probe["state"]} state */
  restore(state) {
    this.state = state;
  }

  /** @param {Event} event */
  apply(event) {
    if (event.kind === "teleport") this.state.pos = event.at;
  }
}

/** @param {string} path */
function play(path) {
  const [far, file] = [400 / 3, openSync(path, "w")];
  /** @type {Level} */
  const level = {
    settings: { max_speed: 13 / 3 },
    triangles: [],
    boxes: [
      { name: "floor", kind: "solid", min: [-far, -1, -far], max: [far, 1 / 71, far] },
      { name: "gate", kind: "trigger", min: [1, 0, -far], max: [2, 3, far] },
    ],
  };
  const log = new MoveLog((line) => writeSync(file, line), hello, level);
  const pawn = new Probe(level, [0, 1, 0]);
  for (let i = 0, time = 0; time < 60; i++) {
    const dt = 1 / (41 + ((i * 37) % 101));
    time += dt;
    if (i === 2000) pawn.state.pos = [-3, 2, 1 / 3];
    const wish = /** @type {Point} */ ([(((i % 400) - 150) / 400) * 0.9, 0, 1 / 3]);
    log.step("hero", pawn, new Move({ dt, time, wish, jump: i % 97 === 0, inputs: { brake: i % 500 > 490 } }));
  }
  log.leave("hero");
}

const [command, file] = process.argv.slice(2);
if (command === "play") play(file);
else await serve(hello, (level, at) => new Probe(level, at), { attach: file });
