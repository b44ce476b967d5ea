// Jolt's CharacterVirtual as a mover: retick --mover 'node adapters/jolt.js'

import { readFileSync } from "node:fs";
import initJolt from "jolt-physics";
import { serve } from "./serve.js";
import { describe, hitCeiling, velocityFor } from "./walker.js";

/** @import JoltTypes from "jolt-physics" */
/** @import {Level, Move, Pawn, Point, World} from "./serve.js" */

const Jolt = await initJolt();

/** The character's padding, in metres. Its capsule sits this far above its position. */
const padding = 0.02;
/** Everything is in one object layer, and one of the broad phase. */
const layer = 0;

// The bindings collect no garbage, so vectors that are only arguments are reused.
const vector = new Jolt.Vec3();
const place = new Jolt.RVec3();
const upright = new Jolt.Quat(0, 0, 0, 1);

/** @type {(x: number, y: number, z: number) => JoltTypes.Vec3} */
function vec(x, y, z) {
  vector.Set(x, y, z);
  return vector;
}

/** @param {number} bodies */
function newPhysics(bodies) {
  const settings = new Jolt.JoltSettings();
  const pairs = new Jolt.ObjectLayerPairFilterTable(1);
  pairs.EnableCollision(layer, layer);
  const broad = new Jolt.BroadPhaseLayerInterfaceTable(1, 1);
  const broadLayer = new Jolt.BroadPhaseLayer(layer);
  broad.MapObjectToBroadPhaseLayer(layer, broadLayer);
  settings.mMaxBodies = Math.max(bodies, 64);
  settings.mObjectLayerPairFilter = pairs;
  settings.mBroadPhaseLayerInterface = broad;
  settings.mObjectVsBroadPhaseLayerFilter = new Jolt.ObjectVsBroadPhaseLayerFilterTable(broad, 1, pairs, 1);
  const physics = new Jolt.JoltInterface(settings);
  destroy(settings, broadLayer);
  return physics;
}

/**
 * Returns nothing if no triangle has an area.
 * @param {number[]} numbers nine for each triangle
 */
function meshShape(numbers) {
  const list = new Jolt.TriangleList();
  list.resize(numbers.length / 9);
  for (let i = 0; i < numbers.length; i += 3) {
    const corner = list.at(Math.floor(i / 9)).get_mV((i / 3) % 3);
    [corner.x, corner.y, corner.z] = numbers.slice(i, i + 3);
  }
  const settings = new Jolt.MeshShapeSettings(list);
  const result = settings.Create();
  const shape = result.IsValid() ? result.Get() : undefined;
  shape?.AddRef();
  result.Clear();
  destroy(settings, list);
  return shape;
}

/** @param {object[]} objects */
function destroy(...objects) {
  for (const object of objects) Jolt.destroy(object);
}

/**
 * Each level gets a new physics system. Saved contacts name bodies by id, so the ids must be the same in every process.
 * @implements {World}
 */
class JoltWorld {
  /** @param {Level} level */
  constructor({ settings, triangles, boxes }) {
    this.settings = settings;
    this.physics = newPhysics(boxes.length + 1);
    this.system = this.physics.GetPhysicsSystem();
    const mesh = meshShape(triangles);
    if (mesh) {
      this.add(mesh, 0, 0, 0);
      mesh.Release();
    }
    for (const { min, max } of boxes) {
      const [x, y, z] = min.map((low, i) => (low + max[i]) / 2);
      // No convex radius: the level's edges are sharp.
      this.add(new Jolt.BoxShape(vec(x - min[0], y - min[1], z - min[2]), 0), x, y, z);
    }
    this.system.OptimizeBroadPhase();

    this.update = new Jolt.ExtendedUpdateSettings();
    this.update.mWalkStairsStepUp = vec(0, settings.max_step, 0);
    this.update.mStickToFloorStepDown = vec(0, -settings.max_step, 0);
    this.filters = /** @type {const} */ ([
      new Jolt.DefaultBroadPhaseLayerFilter(this.physics.GetObjectVsBroadPhaseLayerFilter(), layer),
      new Jolt.DefaultObjectLayerFilter(this.physics.GetObjectLayerPairFilter(), layer),
      new Jolt.BodyFilter(),
      new Jolt.ShapeFilter(),
    ]);
  }

  /** @type {(shape: JoltTypes.Shape, x: number, y: number, z: number) => void} */
  add(shape, x, y, z) {
    place.Set(x, y, z);
    const body = new Jolt.BodyCreationSettings(shape, place, upright, Jolt.EMotionType_Static, layer);
    this.system.GetBodyInterface().CreateAndAddBody(body, Jolt.EActivation_DontActivate);
    destroy(body);
  }

  /** @param {Point} at */
  spawn(at) {
    return new JoltPawn(this, at);
  }

  free() {
    destroy(this.update, ...this.filters, this.physics);
  }
}

/** @implements {Pawn} */
class JoltPawn {
  /**
   * @param {JoltWorld} world
   * @param {Point} at
   */
  constructor(world, at) {
    const { radius, height, max_slope } = world.settings;
    const settings = new Jolt.CharacterVirtualSettings();
    const lowerCap = new Jolt.Plane(vec(0, 1, 0), -radius);
    settings.mShape = new Jolt.CapsuleShape(height / 2 - radius, radius);
    settings.mShapeOffset = vec(0, height / 2, 0);
    settings.mSupportingVolume = lowerCap;
    settings.mMaxSlopeAngle = (max_slope * Math.PI) / 180;
    settings.mCharacterPadding = padding;
    this.world = world;
    this.character = new Jolt.CharacterVirtual(settings, place, upright, world.system);
    destroy(settings, lowerCap);
    this.teleport(at);
  }

  /** @param {Point} at */
  teleport([x, y, z]) {
    place.Set(x, y - padding, z);
    this.character.SetPosition(place);
    this.character.RefreshContacts(...this.world.filters, this.world.physics.GetTempAllocator());
  }

  grounded() {
    return this.character.GetGroundState() === Jolt.EGroundState_OnGround && this.character.GetLinearVelocity().GetY() <= 0;
  }

  /** @param {Move} move */
  step(move) {
    const { character, world } = this;
    const [grounded, before] = [this.grounded(), character.GetPosition().GetY()];
    const [x, y, z] = velocityFor(world.settings, move, grounded, character.GetLinearVelocity().GetY());
    character.SetLinearVelocity(vec(x, y, z));
    const gravity = vec(0, -world.settings.gravity, 0);
    character.ExtendedUpdate(move.dt, gravity, world.update, ...world.filters, world.physics.GetTempAllocator());
    if (this.grounded() || hitCeiling(y * move.dt, character.GetPosition().GetY() - before)) {
      const v = character.GetLinearVelocity();
      character.SetLinearVelocity(vec(v.GetX(), 0, v.GetZ()));
    }
  }

  /** @type {Pawn["pose"]} */
  pose() {
    const p = this.character.GetPosition();
    const v = this.character.GetLinearVelocity();
    return {
      pos: [p.GetX(), p.GetY() + padding, p.GetZ()],
      vel: [v.GetX(), v.GetY(), v.GetZ()],
      mode: this.grounded() ? "walking" : "falling",
    };
  }

  /** The contacts are state too, so position and velocity would not be enough. */
  save() {
    /** @type {Uint8Array[]} */
    const parts = [];
    /** @type {(address: number, size: number) => void} */
    const write = (address, size) => parts.push(Jolt.HEAPU8.slice(address, address + size));
    recorder.WriteBytes = write;
    this.character.SaveState(recorder);
    return Buffer.concat(parts).toString("base64");
  }

  /** @param {string} saved */
  restore(saved) {
    let rest = Buffer.from(saved, "base64");
    /** @type {(address: number, size: number) => void} */
    const read = (address, size) => {
      if (size > rest.length) throw new Error("the saved state is cut short");
      Jolt.HEAPU8.set(rest.subarray(0, size), address);
      rest = rest.subarray(size);
    };
    recorder.ReadBytes = read;
    this.character.RestoreState(recorder);
  }

  free() {
    destroy(this.character);
  }
}

const recorder = new Jolt.StateRecorderJS();
recorder.IsEOF = () => false;
recorder.IsFailed = () => false;

const { version } = JSON.parse(readFileSync(new URL("../package.json", import.meta.resolve("jolt-physics")), "utf8"));
serve(describe("jolt", version, padding), (level) => new JoltWorld(level));
