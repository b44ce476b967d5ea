// Draws the level and the entities in 3D. Lines and words go on top, in overlay.js.

import { JUMPS, MARK } from "./data.js";
import { ballCorners, cubeCorners, Mesh, Program, quad } from "./gl.js";
import { castRay, extentOf, placeBox, trianglesNear } from "./level.js";
import { LEVEL_SHADER, SOLID_SHADER } from "./shaders.js";
import { COLOUR, rgba } from "./theme.js";
import { add, dot, finite, norm, rotate, scale, sub, UNTURNED } from "./vec.js";

/** @import { State } from "./state.js" */
/** @import { Solid } from "./track.js" */
/** @import { Vec } from "./vec.js" */

const NO_CUT = 1e30;
const NO_SURFACE = [0, 0, 0, 1];

export class Scene {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {State} state
   */
  constructor(gl, state) {
    const { corners, visited, unvisited, stage } = state.match;
    this.gl = gl;
    this.state = state;
    this.origin = state.track?.lastPlace(state.row) ?? extentOf(corners).centre;
    this.levelProgram = new Program(gl, LEVEL_SHADER);
    this.solidProgram = new Program(gl, SOLID_SHADER);
    this.level = new Mesh(gl, corners, this.origin);
    this.cube = new Mesh(gl, cubeCorners());
    this.ball = new Mesh(gl, ballCorners(), [0, 0, 0], true);
    /** @type {(middles: Vec[], half: number) => Mesh} */
    const squares = (middles, half) => new Mesh(gl, middles.flatMap((middle) => quad((u, v) => add(middle, [u * half, v * half, 4]))), this.origin);
    this.visited = squares(visited, (stage.audit?.square ?? 0) * 0.44);
    this.unvisited = squares(unvisited, (stage.audit?.square ?? 0) * 0.3);
  }

  draw() {
    const { gl } = this;
    const { camera, match } = this.state;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    const [red, green, blue] = rgba(COLOUR.back, 1);
    gl.clearColor(red, green, blue, 1);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.enable(gl.DEPTH_TEST);
    gl.depthFunc(gl.LEQUAL);
    gl.disable(gl.BLEND);
    const view = { camera: camera.matrix(), forward: camera.forward, range: camera.view === "orbit" ? camera.range : 0 };
    const cutHeight = this.state.cut && camera.view !== "side" ? this.state.cutHeight : NO_CUT;
    this.#drawLevel({ ...view, cutHeight });
    gl.depthMask(false);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    this.solidProgram.use({ ...view, cutHeight, surface: NO_SURFACE, rim: 0 });
    if (match.stage.audit) this.#drawAudit();
    this.#drawVolumes();
    this.solidProgram.use({ cutHeight: NO_CUT });
    // What is behind or inside the level shows through it, faintly.
    gl.depthFunc(gl.GREATER);
    this.#drawEntities(0.3);
    gl.depthFunc(gl.LEQUAL);
    this.#drawEntities(1);
    gl.disable(gl.DEPTH_TEST);
    this.#drawPenetrations();
  }

  /** @type {(view: Record<string, number | number[]>) => void} */
  #drawLevel(view) {
    const { camera, match, track, row } = this.state;
    const half = track?.solid(row).half ?? match.stage.pawn.half;
    const sliced = { clearance: 0, peephole: NO_CUT, feet: -NO_CUT };
    this.levelProgram.use({
      ...view,
      ...(camera.view === "side" ? sliced : { clearance: norm(half) * 1.1, peephole: this.#isHidden() ? norm(half) * 2 : -NO_CUT, feet: 25 - half[2] }),
      ...this.#still(),
      walkableZ: match.stage.walkableZ,
      gridShift: camera.target.map((x) => x % 100),
      haze: camera.range * 4 + 1000,
    });
    this.level.draw();
    for (const box of match.stage.boxes ?? []) {
      if (!box.kind) this.#drawSolid(this.levelProgram, placeBox(box, this.#boxTime()));
    }
  }

  /** Reports whether the level stands between the camera and the copy that it follows. */
  #isHidden() {
    const { camera, match, track, follow, cut, cutHeight } = this.state;
    if (!follow || !track || camera.view !== "orbit") return false;
    const back = scale(camera.forward, -1);
    const reach = cut && back[2] > 0 ? Math.min(camera.range, cutHeight / back[2]) : camera.range;
    return castRay(trianglesNear(match.corners, add(camera.target, back, reach / 2), reach / 2), camera.target, back) < reach;
  }

  /** Returns the uniforms of a mesh that stands still. */
  #still() {
    return { centre: sub(this.origin, this.state.camera.target), size: [1, 1, 1], turn: UNTURNED, stretch: 0 };
  }

  /** Returns the time at which moving boxes stood for the chosen copy. */
  #boxTime() {
    const time = this.state.track?.numbers("base_time")[this.state.row] ?? NaN;
    return Number.isNaN(time) ? this.state.time : time;
  }

  #drawAudit() {
    const { gl } = this;
    this.solidProgram.use({ ...this.#still(), colour: rgba(COLOUR.unvisited, 0.9) });
    this.unvisited.draw();
    this.solidProgram.use({ colour: rgba(COLOUR.visited, 0.7) });
    this.visited.draw();
    gl.depthFunc(gl.GREATER);
    this.solidProgram.use({ colour: rgba(COLOUR.visited, 0.22) });
    this.visited.draw();
    gl.depthFunc(gl.LEQUAL);
  }

  #drawVolumes() {
    for (const box of this.state.match.stage.boxes ?? []) {
      if (!box.kind) continue;
      this.solidProgram.use({ colour: rgba(box.kind === "water" ? COLOUR.water : COLOUR.trigger, 0.16) });
      this.#drawSolid(this.solidProgram, placeBox(box, this.#boxTime()));
    }
  }

  /** @type {(strength: number) => void} */
  #drawEntities(strength) {
    const { inScene, time, track: chosen } = this.state;
    // Where copies coincide, the last gives the colour, and it is these two that get the labels.
    const rank = (/** @type {typeof chosen} */ track) => (track === chosen ? 2 : Number(track?.role === "authority" && track.run.part !== "ghost"));
    for (const track of inScene.toSorted((a, b) => rank(a) - rank(b))) {
      const row = track.rowAt(time);
      if (row < 0 || !finite(track.seen(row))) continue;
      const opacity = track === chosen ? 0.6 : track.run.part === "ghost" ? 0.17 : track.entity === chosen?.entity ? 0.28 : 0.16;
      this.solidProgram.use({ rim: track.shape.box ? 0.05 : 1 });
      if (track === chosen && row > 0 && track.marks[row] & JUMPS) {
        this.solidProgram.use({ colour: rgba(track.marks[row] & MARK.snap ? COLOUR.snap : COLOUR.correction, 0.14 * strength) });
        this.#drawSolid(this.solidProgram, track.solid(row - 1));
      }
      this.solidProgram.use({ colour: rgba(track.colour, opacity * strength) });
      this.#drawSolid(this.solidProgram, track.solid(row));
    }
  }

  /** Draws, over everything, the part of each copy that is behind the level's surface. */
  #drawPenetrations() {
    const { copies, time, camera } = this.state;
    for (const track of copies) {
      const row = track.rowAt(time);
      const depth = track.numbers("depth")[row];
      if (!(depth > 0)) continue;
      const [solid, out] = [track.solid(row), track.vectors("out")(row)];
      const surface = [...out, dot(out, sub(solid.centre, camera.target)) - reachAlong(solid, out) + depth];
      this.solidProgram.use({ colour: rgba(COLOUR.fault, 0.92), surface, rim: 0 });
      this.#drawSolid(this.solidProgram, solid);
    }
  }

  /** @type {(program: Program, solid: Solid) => void} */
  #drawSolid(program, { centre, half, turn, box }) {
    const size = box ? half : [half[0], half[0], Math.min(half[0], half[2])];
    program.use({ centre: sub(centre, this.state.camera.target), size, turn, stretch: half[2] - size[2] });
    (box ? this.cube : this.ball).draw();
  }
}

/**
 * Returns how far a solid reaches from its centre in a direction.
 * @type {(solid: Solid, direction: Vec) => number}
 */
export function reachAlong({ half, turn, box }, direction) {
  if (!box) return half[0] + Math.abs(direction[2]) * Math.max(0, half[2] - half[0]);
  const local = rotate([-turn[0], -turn[1], -turn[2], turn[3]], direction);
  return half.reduce((sum, size, axis) => sum + size * Math.abs(local[axis]), 0);
}
