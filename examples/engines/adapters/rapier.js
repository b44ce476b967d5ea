// Rapier's KinematicCharacterController as a mover: retick --mover 'node adapters/rapier.js'

import RAPIER from "@dimforge/rapier3d-compat";
import { serve } from "../../../harness/sdk/js/retick.mjs";
import { atRest, describe, rise, settle } from "./walker.js";

/** @import {Event, Level, Move, Point, Pose} from "../../../harness/sdk/js/retick.mjs" */

/** The controller's offset, in metres, as in Rapier's guide. */
const skin = 0.01;
/** The controller calls a pawn grounded that is this much further from a floor than its offset. */
const groundReach = 0.05;
/** Snapping to the ground needs a move with a slight downward part. This is that, in metres. */
const press = 0.001;

class World {
  /** @param {Level} level */
  constructor({ settings, triangles, boxes }) {
    this.settings = settings;
    this.physics = new RAPIER.World({ x: 0, y: 0, z: 0 });
    if (triangles.length > 0) {
      const corners = Uint32Array.from({ length: triangles.length / 3 }, (_, i) => i);
      const flags = RAPIER.TriMeshFlags.FIX_INTERNAL_EDGES_TWO_SIDED;
      this.physics.createCollider(RAPIER.ColliderDesc.trimesh(new Float32Array(triangles), corners, flags));
    }
    for (const { min, max } of boxes) {
      const [x, y, z] = min.map((low, i) => (low + max[i]) / 2);
      this.physics.createCollider(RAPIER.ColliderDesc.cuboid(x - min[0], y - min[1], z - min[2]).setTranslation(x, y, z));
    }
    // Queries see only what was there at the last step. The capsule comes later, so it is never in its own way.
    this.physics.step();
    this.capsule = this.physics.createCollider(
      RAPIER.ColliderDesc.capsule(settings.height / 2 - settings.radius, settings.radius),
    );

    const slope = (settings.max_slope * Math.PI) / 180;
    this.controller = this.physics.createCharacterController(skin);
    this.controller.setMaxSlopeClimbAngle(slope);
    this.controller.setMinSlopeSlideAngle(slope);
    this.controller.setNormalNudgeFactor(settings.normal_nudge);
    // With a narrower tread the capsule would come down on the step's edge at too steep an angle, and be refused.
    this.controller.enableAutostep(settings.max_step, settings.radius / 2, false);
    this.controller.enableSnapToGround(settings.max_step);
  }
}

/** The controller remembers nothing between moves, so all pawns share it and its capsule. */
class Pawn {
  state = { centre: { x: 0, y: 0, z: 0 }, velX: 0, velZ: 0, ...atRest() };

  /**
   * @param {World} world
   * @param {Point} at
   */
  constructor(world, at) {
    this.world = world;
    this.apply({ kind: "teleport", at });
  }

  /** @param {Event} event */
  apply(event) {
    if (event.kind !== "teleport") return;
    const [x, y, z] = event.at;
    this.moveCentre(x, y + this.world.settings.height / 2, z);
    this.state.grounded = false;
  }

  /**
   * Keeps the centre as Rapier would hold it.
   * @type {(x: number, y: number, z: number) => void}
   */
  moveCentre(x, y, z) {
    this.state.centre = { x: Math.fround(x), y: Math.fround(y), z: Math.fround(z) };
  }

  /** @param {Move} move */
  step(move) {
    const { state } = this;
    const { controller, capsule, settings } = this.world;
    state.velX = move.wish[0] * settings.max_speed;
    state.velZ = move.wish[2] * settings.max_speed;
    const asked = { x: state.velX * move.dt, y: rise(state, settings, move) * move.dt, z: state.velZ * move.dt };
    // Pressing a pawn that stands still would only make it creep down slopes.
    if (state.grounded && (asked.x !== 0 || asked.z !== 0)) asked.y = -press;
    capsule.setTranslation(state.centre);
    controller.computeColliderMovement(capsule, asked);
    const moved = controller.computedMovement();
    this.moveCentre(state.centre.x + moved.x, state.centre.y + moved.y, state.centre.z + moved.z);
    settle(state, controller.computedGrounded(), asked.y, moved.y);
  }

  /** @returns {Pose} */
  pose() {
    const { centre, velX, velZ, rising, grounded } = this.state;
    const feet = centre.y - this.world.settings.height / 2;
    return { pos: [centre.x, feet, centre.z], vel: [velX, rising, velZ], mode: grounded ? "walking" : "falling" };
  }

  save() {
    return this.state;
  }

  /** @param {Pawn["state"]} state */
  restore(state) {
    this.state = state;
  }
}

await RAPIER.init();
const hello = describe("rapier", RAPIER.version(), { skin, floor_gap: skin + groundReach }, [
  { name: "normal_nudge", default: 1e-4, min: 1e-4, max: 0.01, doc: "the push away from a surface at each slide, in metres" },
]);
/** @type {World} */
let world;
await serve(hello, (_, at) => new Pawn(world, at), {
  load(level) {
    world?.physics.free();
    world = new World(level);
  },
});
