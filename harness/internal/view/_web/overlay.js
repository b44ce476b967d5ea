// What is drawn over the scene: trails, jumps, sweeps, findings and names.

import { JUMPS, MARK } from "./data.js";
import { section, trianglesNear } from "./level.js";
import { ARC_LOOK } from "./look.js";
import { causeOf, headline, jumpSize } from "./match.js";
import { reachAlong } from "./scene.js";
import { brief, COLOUR } from "./theme.js";
import { add, DEGREE, distance, finite, lerp, rotate, UP } from "./vec.js";

/** @import { Pen } from "./pen.js" */
/** @import { State } from "./state.js" */
/** @import { Solid, Track } from "./track.js" */
/** @import { Vec } from "./vec.js" */

/** @type {(pen: Pen, state: State) => void} */
export function drawOverlay(pen, state) {
  const { match, track, time, row, copies } = state;
  if (!match.corners.length) drawGround(pen, state.camera.target);
  if (state.camera.view === "side") drawSection(pen, state);
  drawPlaces(pen, state);
  if (!track) return;
  const others = state.inScene.filter((t) => t.entity !== track.entity && t.rowAt(time) >= 0);
  for (const other of others.filter((t) => t.role === "authority").slice(0, 24)) {
    pen.lines(pathOf(other, time - 1, time), { colour: other.colour, width: 1, alpha: 0.5 });
    if (other.run === match.runs[0]) pen.label(topOf(other, other.rowAt(time)), other.entity, COLOUR.dim);
  }
  for (const copy of copies) drawTrail(pen, copy, time, copy === track);
  copies.forEach((copy, index) => drawMarkers(pen, copy, time, index / copies.length));
  drawArc(pen, state);
  const present = copies.filter((copy) => copy.rowAt(time) >= 0);
  for (const copy of present) {
    drawHeading(pen, copy, copy.rowAt(time));
    if (copy.shape.box) pen.lines(edgesOf(copy.solid(copy.rowAt(time))), { ...copy.look, width: copy === track ? 2 : 1 });
  }
  if (state.showSweeps) drawSweeps(pen, state);
  drawJumps(pen, state, track);
  drawDepth(pen, track, row);
  drawNames(pen, present.toSorted((a, b) => Number(b === track) - Number(a === track)), time);
  for (const finding of state.findings) pen.label(topOf(track, row), headline(finding), COLOUR.fault, { loud: true, lift: 44 });
}

/**
 * Names the copies that stand apart. Of those in one place, the first is named, and the rest are known by their colours.
 * @type {(pen: Pen, copies: Track[], time: number) => void}
 */
function drawNames(pen, copies, time) {
  const apart = 24 / pen.camera.magnification;
  /** @type {Vec[]} */
  const named = [];
  for (const copy of copies) {
    const top = topOf(copy, copy.rowAt(time));
    if (named.length === 10 || named.some((other) => distance(other, top) < apart)) continue;
    named.push(top);
    pen.label(top, copy.label === copy.node ? `on ${copy.node}` : copy.label, copy.colour);
  }
}

/** @type {(track: Track, row: number) => Vec} */
function topOf(track, row) {
  const solid = track.solid(row, track.lastPlace(row));
  return add(solid.centre, UP, reachAlong(solid, UP));
}

/**
 * Returns the path between two times, in pieces that end at each jump.
 * @type {(track: Track, from: number, to: number) => Vec[][]}
 */
function pathOf(track, from, to) {
  const mostPoints = 600;
  const [first, last] = [track.nearestRow(from), track.nearestRow(to)];
  const stride = Math.ceil((last - first + 1) / mostPoints);
  /** @type {Vec[][]} */
  const pieces = [[]];
  for (let row = first; row <= last; row++) {
    if (track.marks[row] & JUMPS) pieces.push([]);
    if (row % stride === 0 || row === last) pieces[pieces.length - 1].push(track.seen(row));
  }
  return pieces;
}

/** @type {(pen: Pen, track: Track, time: number, chosen: boolean) => void} */
function drawTrail(pen, track, time, chosen) {
  const { look } = track;
  pen.lines(pathOf(track, time, time + 3), { ...look, width: 1, alpha: 0.45 });
  pen.lines(pathOf(track, time - 6, time - 1.5), { ...look, width: 1.5, alpha: 0.5 });
  const recent = pathOf(track, time - 1.5, time);
  pen.lines(recent, { ...look, width: chosen ? 2 : 1.5 });
  if (chosen) pen.dots(recent.flat().slice(-120), 2, { colour: look.colour });
}

/**
 * Marks a copy and its trail, from a phase of its own, so that trails which coincide show all their markers.
 * @type {(pen: Pen, track: Track, time: number, phase: number) => void}
 */
function drawMarkers(pen, track, time, phase) {
  const every = 0.4;
  if (!track.look.marker || track.rowAt(time) < 0) return;
  const latest = (Math.floor(time / every - phase) + phase) * every;
  const trail = [0, 1, 2, 3].map((i) => track.seen(track.nearestRow(latest - i * every)));
  const { centre, half } = track.solid(track.rowAt(time));
  pen.markers([...trail, add(centre, UP, half[2] * (0.8 - 1.2 * phase))], track.look);
}

/**
 * Draws the flight that the chosen finding's rule expected, and the one that happened.
 * @type {(pen: Pen, state: State) => void}
 */
function drawArc(pen, { chosenFinding, track }) {
  const points = chosenFinding?.expected?.arc;
  if (!points || !track) return;
  const arc = points.map(({ pos }) => pos);
  pen.lines(pathOf(track, points[0].time, points[points.length - 1].time), { ...track.look, width: 2 });
  pen.lines([arc], { ...ARC_LOOK, width: 2 });
  const inSight = arc.filter((at) => distance(at, pen.camera.target) < pen.camera.range / 2.5);
  pen.label(inSight[Math.floor(inSight.length * 0.8)] ?? arc[0], "expected", ARC_LOOK.colour, { lift: 30 });
}

/** @type {(box: Solid) => Vec[][]} */
function edgesOf({ centre, half, turn }) {
  /** @type {(x: number, y: number, z: number) => Vec} */
  const corner = (x, y, z) => add(centre, rotate(turn, [x * half[0], y * half[1], z * half[2]]));
  const around = [[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]];
  return [...[-1, 1].map((z) => around.map(([x, y]) => corner(x, y, z))), ...around.map(([x, y]) => [corner(x, y, -1), corner(x, y, 1)])];
}

/** @type {(pen: Pen, track: Track, row: number) => void} */
function drawHeading(pen, track, row) {
  const { centre, half } = track.solid(row);
  const yaw = track.heading(row) * DEGREE;
  if (track.isBody && !track.shape.box) return;
  /** @type {Vec} */
  const front = track.isBody ? rotate(track.turn(row), [1, 0, 0]) : [Math.cos(yaw), Math.sin(yaw), 0];
  pen.arrow(add(centre, front, half[0]), add(centre, front, half[0] * 1.8), { colour: track.colour, alpha: 0.9 });
}

/**
 * Draws the corrections and snaps of the last second.
 * @type {(pen: Pen, state: State, track: Track) => void}
 */
function drawJumps(pen, { match, row: now }, track) {
  const time = track.times[now];
  const listed = match.corrections.find((c) => c.shown === time && match.trackOf(c) === track);
  for (let row = Math.max(1, track.nearestRow(time - 1)); row <= now; row++) {
    if (!(track.marks[row] & JUMPS)) continue;
    const kind = track.marks[row] & MARK.snap ? "snap" : "correction";
    const ends = [row - 1, row].map((at) => (row === now ? track.solid(at).centre : track.seen(at)));
    pen.arrow(ends[0], ends[1], { colour: COLOUR[kind], width: row === now ? 3.5 : 1.5 });
    if (row !== now) continue;
    const text = listed ? `corrected by ${brief(listed.size)} cm · ${causeOf(listed)}` : `${kind}: ${brief(jumpSize(track, row))} cm`;
    pen.label(add(lerp(ends[0], ends[1], 0.5), UP, -track.shape.half[2]), text, COLOUR[kind], { loud: true, lift: -40 });
    if (distance(ends[0], ends[1]) > track.shape.half[0] * 2) pen.label(topOf(track, row - 1), "a tick ago", COLOUR[kind]);
  }
}

/** @type {(pen: Pen, track: Track, row: number) => void} */
function drawDepth(pen, track, row) {
  const [depth, out] = [track.numbers("depth")[row], track.vectors("out")(row)];
  if (!(depth > 0) || !finite(out)) return;
  const solid = track.solid(row);
  const deepest = add(solid.centre, out, -reachAlong(solid, out));
  pen.arrow(deepest, add(deepest, out, depth), { colour: "#ffffff", width: 2 });
  pen.label(deepest, `${brief(depth)} cm inside`, COLOUR.fault, { lift: -30 });
}

/**
 * Draws each sweep as far as it got, dashed beyond, and the normal of what stopped it under the step's number.
 * @type {(pen: Pen, state: State) => void}
 */
function drawSweeps(pen, { match, track, row, camera }) {
  const colour = COLOUR.sweep;
  const lines = (track && match.stepsOf(track, row)?.lines) ?? [];
  /** @type {Map<string, {tip: Vec, steps: number[]}>} */
  const contacts = new Map();
  lines.forEach(({ sweep, repeat }, index) => {
    if (!sweep) return;
    pen.lines([[sweep.from, sweep.end]], { colour, width: 2, alpha: repeat ? 0.35 : 1 });
    if (!sweep.shape || repeat) return;
    pen.lines([[sweep.end, sweep.to]], { colour, width: 1, dash: [4, 4] });
    const tip = add(sweep.point, sweep.normal, 44 / camera.magnification);
    pen.dots([sweep.point], 3, { colour });
    pen.arrow(sweep.point, tip, { colour });
    const spot = String(camera.project(tip)?.map((x) => Math.round(x / 24)));
    contacts.set(spot, { tip, steps: [...(contacts.get(spot)?.steps ?? []), index + 1] });
  });
  for (const { tip, steps } of [...contacts.values()].slice(0, 6)) {
    pen.label(tip, `step ${steps.slice(0, 4).join(", ")}${steps.length > 4 ? "…" : ""}`, colour, { lift: 12 });
  }
}

/** @type {(pen: Pen, state: State) => void} */
function drawSection(pen, { match, camera }) {
  const reach = Math.max(camera.width, camera.height) / camera.magnification;
  const lines = section(trianglesNear(match.corners, camera.target, reach), camera.target, camera.forward);
  /** @type {(low: number, high: number) => Vec[][]} */
  const between = (low, high) => lines.filter(({ flatness }) => low <= flatness && flatness < high).map(({ ends }) => ends);
  pen.lines(between(0, 0.05), { colour: "#aab6d0", width: 2 });
  pen.lines(between(0.05, match.stage.walkableZ), { colour: "#e0ac69", width: 2 });
  pen.lines(between(match.stage.walkableZ, 2), { colour: "#9cc4b0", width: 2 });
}

/**
 * Stands in for a level, with a line for each metre at height zero.
 * @type {(pen: Pen, target: Vec) => void}
 */
function drawGround(pen, target) {
  const [x, y] = target.map((value) => Math.round(value / 100) * 100);
  const offsets = Array.from({ length: 21 }, (_, i) => (i - 10) * 100);
  /** @type {Vec[][]} */
  const lines = offsets.map((a) => offsets.map((b) => [x + a, y + b, 0]));
  pen.lines([...lines, ...offsets.map((_, i) => lines.map((line) => line[i]))], { colour: COLOUR.line, width: 1 });
}

/** @type {(pen: Pen, state: State) => void} */
function drawPlaces(pen, { match, place }) {
  const failures = match.stage.audit?.failures ?? [];
  const places = failures.map(({ pos }) => pos);
  pen.dots(places, 8, { colour: COLOUR.back, alpha: 0.8 });
  pen.dots(places, 6, { colour: COLOUR.fault });
  failures.forEach(({ pos, rule }, index) => {
    if (index === place || (place < 0 && index < 12)) pen.label(pos, rule, COLOUR.fault, { loud: index === place, lift: 24 });
  });
}
