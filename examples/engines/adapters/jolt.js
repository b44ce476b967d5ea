// Jolt's CharacterVirtual as a mover: retick --mover 'node adapters/jolt.js'

import { readFileSync } from "node:fs";
import initJolt from "jolt-physics";
import { serve } from "../../../harness/sdk/js/retick.mjs";
import { atRest, describe, rise, settle } from "./walker.js";

/** @import JoltTypes from "jolt-physics" */
/** @import {Event, Level, Move, Point, Pose} from "../../../harness/sdk/js/retick.mjs" */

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

function newPhysics() {
  const settings = new Jolt.JoltSettings();
  const pairs = new Jolt.ObjectLayerPairFilterTable(1);
  pairs.EnableCollision(layer, layer);
  const broad = new Jolt.BroadPhaseLayerInterfaceTable(1, 1);
  const broadLayer = new Jolt.BroadPhaseLayer(layer);
  broad.MapObjectToBroadPhaseLayer(layer, broadLayer);
  settings.mMaxBodies = 64;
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
  const shape = shapeOf(new Jolt.MeshShapeSettings(list));
  destroy(list);
  return shape;
}

/**
 * Destroys the settings, and returns their shape with a reference for the caller to release.
 * @param {JoltTypes.ShapeSettings} settings
 */
function shapeOf(settings) {
  const result = settings.Create();
  const shape = result.IsValid() ? result.Get() : undefined;
  shape?.AddRef();
  result.Clear();
  destroy(settings);
  return shape;
}

/** @param {object[]} objects */
function destroy(...objects) {
  for (const object of objects) Jolt.destroy(object);
}

/**
 * Returns the whole level as one shape, or nothing if it is empty. Jolt removes the ghost contacts at seams only among the
 * parts of one body.
 * @param {Level} level
 */
function levelShape({ settings, triangles, boxes }) {
  const compound = new Jolt.StaticCompoundShapeSettings();
  const mesh = meshShape(triangles);
  if (mesh) compound.AddShapeShape(vec(0, 0, 0), upright, mesh, 0);
  mesh?.Release();
  for (const { min, max } of boxes) {
    const [x, y, z] = min.map((low, i) => (low + max[i]) / 2);
    const half = /** @type {const} */ ([x - min[0], y - min[1], z - min[2]]);
    const box = new Jolt.BoxShape(vec(...half), Math.min(settings.convex_radius, ...half));
    compound.AddShapeShape(vec(x, y, z), upright, box, 0);
  }
  return shapeOf(compound);
}

/** Each level gets a new physics system. Saved contacts name bodies by id, so the ids must be the same in every process. */
class World {
  /** @param {Level} level */
  constructor(level) {
    const { settings } = level;
    this.settings = settings;
    this.physics = newPhysics();
    this.system = this.physics.GetPhysicsSystem();
    const shape = levelShape(level);
    if (shape) {
      place.Set(0, 0, 0);
      const body = new Jolt.BodyCreationSettings(shape, place, upright, Jolt.EMotionType_Static, layer);
      this.system.GetBodyInterface().CreateAndAddBody(body, Jolt.EActivation_DontActivate);
      destroy(body);
      shape.Release();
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

  free() {
    destroy(this.update, ...this.filters, this.physics);
  }
}

/** As in Jolt's sample, gravity presses a walker on its floor, and this keeps one that has no input from sliding down. */
const holdStill = new Jolt.CharacterContactListenerJS();
holdStill.OnContactValidate = holdStill.OnCharacterContactValidate = () => true;
holdStill.OnAdjustBodyVelocity = holdStill.OnContactAdded = holdStill.OnContactPersisted = holdStill.OnContactRemoved = () => {};
/** @type {(...addresses: number[]) => void} */
holdStill.OnContactSolve = (character, _body, _part, _at, normal, _velocity, _material, _before, after) => {
  const steep = Jolt.wrapPointer(character, Jolt.CharacterVirtual).IsSlopeTooSteep(Jolt.wrapPointer(normal, Jolt.Vec3));
  if (standing && !steep) Jolt.wrapPointer(after, Jolt.Vec3).Set(0, 0, 0);
};
/** Whether the pawn that is being moved is on the ground with no input. */
let standing = false;

class Pawn {
  vertical = atRest();

  /**
   * @param {World} world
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
    settings.mEnhancedInternalEdgeRemoval = true;
    this.world = world;
    this.character = new Jolt.CharacterVirtual(settings, place, upright, world.system);
    destroy(settings, lowerCap);
    this.character.SetListener(holdStill);
    this.apply({ kind: "teleport", at });
  }

  /** @param {Event} event */
  apply(event) {
    if (event.kind !== "teleport") return;
    const [x, y, z] = event.at;
    place.Set(x, y - padding, z);
    this.character.SetPosition(place);
    this.character.RefreshContacts(...this.world.filters, this.world.physics.GetTempAllocator());
    this.vertical.grounded = this.supported() && this.vertical.rising <= 0;
    if (this.vertical.grounded) this.vertical.rising = 0;
  }

  supported() {
    return this.character.GetGroundState() === Jolt.EGroundState_OnGround;
  }

  /** @param {Move} move */
  step(move) {
    const { character, world, vertical } = this;
    const { gravity, max_speed } = world.settings;
    const [x, , z] = move.wish;
    const up = rise(vertical, world.settings, move);
    const before = character.GetPosition().GetY();
    standing = vertical.grounded && x === 0 && z === 0;
    character.SetLinearVelocity(vec(x * max_speed, vertical.grounded ? (-gravity * move.dt) / 2 : up, z * max_speed));
    character.ExtendedUpdate(move.dt, vec(0, -gravity, 0), world.update, ...world.filters, world.physics.GetTempAllocator());
    if (vertical.grounded) vertical.rising = -gravity * move.dt; // one that has left its floor has begun to fall
    settle(vertical, this.supported(), up * move.dt, character.GetPosition().GetY() - before);
  }

  /** @returns {Pose} */
  pose() {
    const p = this.character.GetPosition();
    const v = this.character.GetLinearVelocity();
    return {
      pos: [p.GetX(), p.GetY() + padding, p.GetZ()],
      vel: [v.GetX(), this.vertical.rising, v.GetZ()],
      mode: this.vertical.grounded ? "walking" : "falling",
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
    return { vertical: this.vertical, engine: Buffer.concat(parts).toString("base64") };
  }

  /** @param {ReturnType<Pawn["save"]>} saved */
  restore({ vertical, engine }) {
    this.vertical = vertical;
    let rest = Buffer.from(engine, "base64");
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
const hello = describe("jolt", version, { skin: padding, floor_gap: padding }, [
  { name: "convex_radius", default: 0, min: 0, max: 0.05, doc: "how far the edges of boxes are rounded, in metres" },
]);
/** @type {World} */
let world;
await serve(hello, (_, at) => new Pawn(world, at), {
  load(level) {
    world?.free();
    world = new World(level);
  },
});
