// Every position in the shaders is an offset from the camera's target, which keeps far-off levels sharp.

import { COLOUR, rgba } from "./theme.js";

/** @type {(colour: string) => string} */
const glsl = (colour) => `vec3(${rgba(colour, 1).slice(0, 3).join()})`;

export const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 normal;
uniform mat4 camera;
uniform vec3 centre, size;
uniform vec4 turn;
// A capsule is a ball whose halves are moved this far apart.
uniform float stretch;
out vec3 place, facing;

vec3 turned(vec3 v) { return v + 2.0 * cross(turn.xyz, cross(turn.xyz, v) + turn.w * v); }

void main() {
  place = centre + turned(corner * size + vec3(0, 0, sign(normal.z) * stretch));
  facing = turned(normal);
  gl_Position = camera * vec4(place, 1);
}`;

const FRAGMENT_HEAD = `#version 300 es
precision highp float;
in vec3 place, facing;
uniform vec3 forward;
// The range is zero in a view with no perspective.
uniform float range, cutHeight;
out vec4 pixel;

vec3 sight() { return range > 0.0 ? normalize(place + forward * range) : forward; }
float light(vec3 n) { return 0.68 + 0.32 * dot(n, normalize(vec3(-0.55, -0.3, 0.78))); }
`;

export const LEVEL_SHADER = `${FRAGMENT_HEAD}
uniform vec3 gridShift;
// Faces nearer than clearance to the camera's side of the target are taken out within the peephole's radius.
uniform float walkableZ, clearance, peephole, feet, haze;

float grid(vec3 n, float cell) {
  vec3 at = (place + gridShift) / cell, width = fwidth(at) + 1e-6;
  vec3 line = (1.0 - min(abs(fract(at - 0.5) - 0.5) / width, 1.0)) * step(abs(n), vec3(0.9)) * (1.0 - smoothstep(0.03, 0.15, width));
  return max(line.x, max(line.y, line.z));
}

void main() {
  vec3 n = faceforward(facing, sight(), facing);
  float lines = grid(n, 100.0), rim = 2.0 * fwidth(place.z), depth = dot(place, forward);
  float aside = length(place - forward * depth) / (range > 0.0 ? 1.0 + depth / range : 1.0);
  float dither = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
  bool inTheWay = depth < -clearance && place.z > feet && aside < peephole * (0.85 + 0.15 * dither);
  if (place.z > cutHeight || inTheWay) discard;
  vec3 colour = n.z >= walkableZ ? ${glsl(COLOUR.walkable)} : n.z > 0.05 ? ${glsl(COLOUR.steep)} : ${glsl(COLOUR.wall)};
  // Higher is lighter, so that floors differ when seen from above.
  colour *= light(n) * (1.0 + 0.22 * lines) * (1.0 + 0.3 * clamp((place.z - feet) / 500.0, -1.0, 1.0));
  // The treads of a stair differ too, even where its risers face away.
  if (n.z > 0.999) colour *= 1.0 - 0.09 * sin((place.z + gridShift.z) * 0.12566371);
  if (place.z > cutHeight - rim) colour = ${glsl(COLOUR.dim)};
  pixel = vec4(mix(colour, ${glsl(COLOUR.back)}, 0.9 * smoothstep(0.0, haze, length(place))), 1);
}`;

export const SOLID_SHADER = `${FRAGMENT_HEAD}
uniform vec4 colour;
// Only what is behind this plane is drawn.
uniform vec4 surface;
uniform float rim;

void main() {
  vec3 n = normalize(facing);
  if (place.z > cutHeight || dot(surface.xyz, place) > surface.w || rim > 0.0 && dot(n, sight()) > 0.0) discard;
  float edge = rim * pow(1.0 - abs(dot(n, sight())), 2.5);
  pixel = vec4(colour.rgb * mix(rim > 0.0 ? light(n) : 1.0, 1.15, edge), min(1.0, colour.a * (1.0 + 3.0 * edge)));
}`;
