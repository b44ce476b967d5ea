// The little of WebGL that the scene needs: programs, meshes and two shapes.

import { normalOf } from "./level.js";
import { VERTEX_SHADER } from "./shaders.js";
import { sub } from "./vec.js";

/** @import { Vec } from "./vec.js" */

export class Program {
  /** @type {Map<string, WebGLUniformLocation | null>} */
  #uniforms = new Map();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {string} fragmentShader
   */
  constructor(gl, fragmentShader) {
    this.gl = gl;
    this.program = gl.createProgram();
    for (const [kind, text] of /** @type {const} */ ([[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, fragmentShader]])) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, text);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader) ?? "a shader failed");
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
  }

  /**
   * Makes it the current program, and sets uniforms by name.
   * @type {(values: Record<string, number | number[]>) => void}
   */
  use(values) {
    const { gl } = this;
    gl.useProgram(this.program);
    for (const [name, value] of Object.entries(values)) {
      if (!this.#uniforms.has(name)) this.#uniforms.set(name, gl.getUniformLocation(this.program, name));
      const at = this.#uniforms.get(name) ?? null;
      if (typeof value === "number") gl.uniform1f(at, value);
      else if (value.length === 3) gl.uniform3fv(at, value);
      else if (value.length === 4) gl.uniform4fv(at, value);
      else gl.uniformMatrix4fv(at, true, value);
    }
  }
}

export class Mesh {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Vec[]} corners three for each triangle
   * @param {Vec} origin what they are stored relative to
   * @param {boolean} round whether it is a ball about the origin, and not flat faces
   */
  constructor(gl, corners, origin = [0, 0, 0], round = false) {
    const data = new Float32Array(corners.length * 6);
    for (let first = 0; first < corners.length; first += 3) {
      const normal = normalOf(corners, first);
      for (let i = first; i < first + 3; i++) {
        data.set(sub(corners[i], origin), i * 6);
        data.set(round ? corners[i] : normal, i * 6 + 3);
      }
    }
    this.gl = gl;
    this.count = corners.length;
    this.array = gl.createVertexArray();
    gl.bindVertexArray(this.array);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, data, gl.STATIC_DRAW);
    for (const attribute of [0, 1]) {
      gl.enableVertexAttribArray(attribute);
      gl.vertexAttribPointer(attribute, 3, gl.FLOAT, false, 24, attribute * 12);
    }
  }

  draw() {
    this.gl.bindVertexArray(this.array);
    this.gl.drawArrays(this.gl.TRIANGLES, 0, this.count);
  }
}

/** @type {(at: (u: number, v: number) => Vec) => Vec[]} */
export const quad = (at) => [at(-1, -1), at(1, -1), at(1, 1), at(-1, -1), at(1, 1), at(-1, 1)];

/** Returns the triangles of a cube from -1 to 1, facing out. */
export function cubeCorners() {
  return [-1, 1].flatMap((side) => [
    ...quad((u, v) => [side, u * side, v]),
    ...quad((u, v) => [v, side, u * side]),
    ...quad((u, v) => [u * side, v, side]),
  ]);
}

/** Returns the triangles of a ball of radius 1. A thin band at its equator becomes a capsule's side. */
export function ballCorners() {
  const segments = 32;
  const north = Array.from({ length: 9 }, (_, i) => 0.001 + (i / 8) * (Math.PI / 2 - 0.001));
  const latitudes = [...north.map((x) => -x).toReversed(), ...north];
  return latitudes.slice(1).flatMap((high, ring) =>
    Array.from({ length: segments }, (_, segment) =>
      quad((u, v) => {
        const [around, latitude] = [((segment + (u + 1) / 2) / segments) * 2 * Math.PI, v < 0 ? latitudes[ring] : high];
        return [Math.cos(around) * Math.cos(latitude), Math.sin(around) * Math.cos(latitude), Math.sin(latitude)];
      }),
    ).flat(),
  );
}
