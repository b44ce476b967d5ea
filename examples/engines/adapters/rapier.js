// Rapier's KinematicCharacterController as a mover: retick --mover 'node adapters/rapier.js'

import RAPIER from "@dimforge/rapier3d-compat";
import { serve } from "./serve.js";
import { describe, hitCeiling, velocityFor } from "./walker.js";

/** @import {Level, Move, Pawn, Point, World} from "./serve.js" */

/** The controller's offset, in metres. */
const skin = 0.01;

/** @implements {World} */
class RapierWorld {
  /** @param {Level} level */
  constructor({ settings, triangles, boxes }) {
    this.settings = settings;
    this.physics = new RAPIER.World({ x: 0, y: 0, z: 0 });
    if (triangles.length > 0) {
      const corners = Uint32Array.from({ length: triangles.length / 3 }, (_, i) => i);
      const flags = RAPIER.TriMeshFlags.MERGE_DUPLICATE_VERTICES;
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
    // With a narrower tread the capsule would come down on the step's edge at too steep an angle, and be refused.
    this.controller.enableAutostep(settings.max_step, settings.radius / 2, false);
    this.controller.enableSnapToGround(settings.max_step);
  }

  /** @param {Point} at */
  spawn(at) {
    return new RapierPawn(this, at);
  }

  free() {
    this.physics.free();
  }
}

/**
 * The controller remembers nothing between moves, so all pawns share it and its capsule.
 * @implements {Pawn}
 */
class RapierPawn {
  state = { centre: { x: 0, y: 0, z: 0 }, vel: /** @type {Point} */ ([0, 0, 0]), grounded: false };

  /**
   * @param {RapierWorld} world
   * @param {Point} at
   */
  constructor(world, at) {
    this.world = world;
    this.teleport(at);
  }

  /** @param {Point} at */
  teleport([x, y, z]) {
    this.moveCentre(x, y + this.world.settings.height / 2, z);
    this.state.grounded = false;
  }

  /**
   * Keeps the centre as Rapier would hold it. Adding 0 turns −0, which JSON loses, into 0.
   * @type {(x: number, y: number, z: number) => void}
   */
  moveCentre(x, y, z) {
    this.state.centre = { x: Math.fround(x) + 0, y: Math.fround(y) + 0, z: Math.fround(z) + 0 };
  }

  /** @param {Move} move */
  step(move) {
    const { controller, capsule, settings } = this.world;
    const { centre, grounded } = this.state;
    const vel = velocityFor(settings, move, grounded, this.state.vel[1]);
    const [x, y, z] = vel.map((v) => v * move.dt);
    capsule.setTranslation(centre);
    controller.computeColliderMovement(capsule, { x, y, z });
    const moved = controller.computedMovement();
    this.moveCentre(centre.x + moved.x, centre.y + moved.y, centre.z + moved.z);
    // Rapier also calls a pawn grounded that is rising just over a floor.
    this.state.grounded = controller.computedGrounded() && y <= 0;
    if (this.state.grounded || hitCeiling(y, moved.y)) vel[1] = 0;
    this.state.vel = vel;
  }

  /** @type {Pawn["pose"]} */
  pose() {
    const { centre, vel, grounded } = this.state;
    return { pos: [centre.x, centre.y - this.world.settings.height / 2, centre.z], vel, mode: grounded ? "walking" : "falling" };
  }

  save() {
    return JSON.stringify(this.state);
  }

  /** @param {string} saved */
  restore(saved) {
    this.state = JSON.parse(saved);
  }

  free() {}
}

await RAPIER.init();
serve(describe("rapier", RAPIER.version(), skin), (level) => new RapierWorld(level));
