// What is being looked at: the time, the chosen copy, and the camera.

import { Camera } from "./camera.js";
import { JUMPS } from "./data.js";
import { castRay, extentOf, trianglesNear } from "./level.js";
import { highestOpen } from "./storeys.js";
import { add, clamp, DEGREE, distance, finite, norm, scale, sub, UP } from "./vec.js";

/** @import { Correction, Finding } from "./data.js" */
/** @import { Mark, Match } from "./match.js" */
/** @import { Track } from "./track.js" */
/** @import { Vec } from "./vec.js" */

/** The lane that tells most about a rule. */
const LANE_OF_RULE = new Map([
  ["no-penetration", "depth"],
  ["speed-cap", "speed"],
  ["progress", "speed"],
  ["rest", "speed"],
  ["climb-limit", "height"],
  ["no-hole", "height"],
]);

export class State {
  camera = new Camera();
  /** @type {Track | undefined} */
  track;
  /** @type {Track | undefined} The copy that the inspector compares with, once one is chosen. */
  other;
  /** @type {Finding | undefined} The finding that was last gone to. */
  finding;
  /** @type {Correction | undefined} */
  #correction;
  /** @type {Mark | undefined} The jump that was last gone to. */
  jump;
  playing = false;
  rate = 1;
  follow = true;
  showSweeps = true;
  /** @type {boolean | undefined} Whether what is overhead is cut away. Until it is set, the first roof sets it. */
  cut;
  /** How far above the target that cut is. */
  cutHeight = 130;
  /** The lane that is drawn tall. */
  lane = "speed";
  /** The place of an audit that the camera went to. */
  place = -1;
  /** The storey of an audit over which all is cut away. */
  storey = -1;
  /** Counts the changes that the plots must be drawn again for. */
  version = 0;

  /** @param {Match} match */
  constructor(match) {
    this.match = match;
    this.track = match.listed[0];
    this.time = match.start;
    /** The stretch that the timeline shows. */
    this.span = [match.start, match.end];
  }

  get row() {
    return this.track?.nearestRow(this.time) ?? 0;
  }

  /** The copies of the chosen entity that are not hidden. */
  get copies() {
    return this.match.copiesOf(this.track?.entity ?? "").filter((t) => !t.hidden);
  }

  /** The copies that are drawn: all of the chosen entity's, and of the others the server's and those on the same node. */
  get inScene() {
    const { track } = this;
    return this.match.listed.filter((t) => !t.hidden && (t.entity === track?.entity || t.role === "authority" || t.node === track?.node));
  }

  /** The correction that was last gone to, for as long as its player stays chosen. */
  get correction() {
    return this.#correction?.entity === this.track?.entity ? this.#correction : undefined;
  }

  /** The finding that was last gone to, for as long as its copy stays chosen. */
  get chosenFinding() {
    return this.finding && this.match.trackOf(this.finding) === this.track ? this.finding : undefined;
  }

  /** The findings at this time, on the chosen copy. */
  get findings() {
    return this.match.findings.filter((f) => f.node && f.time === this.time && this.match.trackOf(f) === this.track);
  }

  /** @type {(time: number) => void} */
  seek(time) {
    this.time = clamp(time, this.match.start, this.match.end);
    const [from, to] = this.span;
    if (this.time < from || this.time > to) this.showSpan(this.time - (to - from) * (this.playing ? 0.05 : 0.5), to - from);
  }

  /** @type {(from: number, length: number) => void} */
  showSpan(from, length) {
    const { start, end } = this.match;
    const shown = Math.min(Math.max(length, 0.05), end - start);
    const first = clamp(from, start, end - shown);
    this.span = [first, shown === end - start ? end : first + shown];
    this.version++;
  }

  /** @type {(times: number, about?: number) => void} */
  zoomSpan(times, about = this.time) {
    const [from, to] = this.span;
    this.showSpan(about - (about - from) * times, (to - from) * times);
  }

  /** @type {(rows: number) => void} */
  step(rows) {
    this.playing = false;
    if (this.track) this.seek(this.track.times[clamp(this.row + rows, 0, this.track.rows - 1)]);
  }

  /** @type {(track: Track | undefined) => void} */
  choose(track) {
    if (!track) return;
    if (track !== this.track) this.other = undefined;
    [this.track, track.hidden, this.follow] = [track, false, true];
    this.version++;
  }

  /**
   * Goes to a moment of one copy, with the camera on it.
   * @type {(track: Track | undefined, time: number) => void}
   */
  visit(track, time) {
    const longestSpan = 20;
    this.playing = false;
    this.choose(track);
    if (this.span[1] - this.span[0] > longestSpan * 1.5) this.showSpan(time - longestSpan / 2, longestSpan);
    this.seek(time);
    this.frame();
  }

  /** @type {(jump: Mark) => void} */
  visitJump(jump) {
    [this.jump, this.lane] = [jump, "error"];
    this.visit(jump.track, jump.time);
  }

  /** @type {(correction: Correction) => void} */
  visitCorrection(correction) {
    [this.#correction, this.finding, this.lane] = [correction, undefined, "error"];
    this.#closeIn(correction.seen?.[0] ?? correction.time, correction.shown, 2);
    this.visit(this.match.trackOf(correction), correction.shown);
  }

  /**
   * Shows a stretch with some seconds around it, unless it is in sight and large enough as it is.
   * @type {(from: number, to: number, around: number) => void}
   */
  #closeIn(from, to, around) {
    const length = to - from + 2 * around;
    if (this.span[1] - this.span[0] > 1.5 * length || from < this.span[0] || to > this.span[1]) this.showSpan(from - around, length);
  }

  /** @type {(finding: Finding) => void} */
  visitFinding(finding) {
    [this.finding, this.#correction] = [finding, undefined];
    if (!finding.node) return;
    if (finding.expected?.band) this.#closeIn(finding.time, finding.time, 1);
    const byField = finding.field.endsWith("z") ? "height" : /^(vel|speed)/.test(finding.field) ? "speed" : "error";
    this.lane = LANE_OF_RULE.get(finding.rule) ?? byField;
    if (finding.expected?.arc) this.lane = "height";
    if ((finding.expected?.band?.length ?? 0) > 1) this.lane = "expected";
    this.visit(this.match.trackOf(finding), finding.time);
  }

  /** @type {(index: number) => void} */
  visitPlace(index) {
    const failure = this.match.stage.audit?.failures?.[index];
    if (!failure) return;
    [this.place, this.storey, this.cutHeight, this.camera.target] = [index, -1, 130, add(failure.pos, UP, this.match.stage.pawn.half[2])];
    this.camera.fit(600);
  }

  /** Keeps the camera on the chosen copy, if it follows. */
  keepUp() {
    if (this.follow && this.track) this.camera.target = this.track.solid(this.row, this.track.lastPlace(this.row)).centre;
    if (this.cut !== undefined || !this.track || distance(this.camera.target, this.#roofless) < 100) return;
    this.#roofless = this.camera.target;
    if (castRay(trianglesNear(this.match.corners, this.camera.target, 1500), this.camera.target, UP) < Infinity) this.cut = true;
  }

  /** @type {Vec} */
  #roofless = [Infinity, 0, 0];

  /** Shows the whole level, or as much of an audit's floor as can be seen at once. */
  frameAll() {
    const { corners, visited, unvisited, storeys, stage } = this.match;
    const extent = extentOf(storeys.length ? [...visited, ...unvisited] : corners);
    [this.follow, this.camera.target, this.camera.pitch, this.place] = [false, extent.centre, 55, -1];
    this.camera.fit(Math.max(extent.radius * 1.1, 500));
    if (stage.audit && storeys.length) this.showStorey(highestOpen(storeys, visited, stage.audit.square));
  }

  /**
   * Cuts away all that is over one storey of an audit.
   * @type {(index: number) => void}
   */
  showStorey(index) {
    const { camera, match } = this;
    const storey = match.storeys[clamp(index, 0, match.storeys.length - 1)];
    if (!storey) return;
    camera.target = [camera.target[0], camera.target[1], storey.floor];
    [this.storey, this.cut, this.cutHeight] = [match.storeys.indexOf(storey), true, storey.ceiling - storey.floor];
  }

  /** Looks at the chosen copy from where what happens to it shows best. */
  frame() {
    const { track, row, camera } = this;
    if (!track) {
      this.frameAll();
      return;
    }
    this.follow = true;
    this.keepUp();
    const size = norm(track.solid(row).half);
    const others = this.copies.map((t) => t.seen(t.nearestRow(this.time)));
    const jumped = track.marks[row] & JUMPS && row > 0;
    const arc = (this.findings[0]?.expected?.arc ?? []).map(({ pos }) => pos).filter((at) => distance(at, track.seen(row)) < 330);
    const spread = [...(jumped ? [track.seen(row - 1)] : []), ...others, ...arc].map((at) => distance(at, track.seen(row))).filter((d) => d < 3000);
    const inside = track.numbers("depth")[row] > 0;
    camera.fit(Math.max(size * 2.1, inside ? 0 : 220, ...spread.map((d) => Math.min(d * 0.75 + size * 1.5, inside ? size * 5 : Infinity))));
    const { yaw, pitch, turns } = viewpoint(track, row);
    camera.pitch = this.cut ? Math.max(pitch, 40) : pitch;
    camera.yaw = clearestYaw(this.match.corners, camera, turns.map((turn) => yaw + turn));
  }
}

/**
 * Returns a direction to look across, and the turns from it that do so: a wall that was entered, a jump, or else the path.
 * @type {(track: Track, row: number) => {yaw: number, pitch: number, turns: number[]}}
 */
function viewpoint(track, row) {
  const out = track.vectors("out")(row);
  if (finite(out) && Math.abs(out[2]) < 0.9) return { yaw: Math.atan2(out[1], out[0]) / DEGREE, pitch: 24, turns: [114, -114] };
  const way = sub(track.lastPlace(Math.max(0, row - 1)), track.lastPlace(track.nearestRow(track.times[row] - 0.5)));
  const jump = sub(track.seen(row), track.seen(row - 1));
  if (track.marks[row] & JUMPS && Math.hypot(jump[0], jump[1]) > Math.abs(jump[2])) {
    const side = Math.sign(jump[0] * way[1] - jump[1] * way[0]) || 1;
    return { yaw: Math.atan2(jump[1], jump[0]) / DEGREE, pitch: 26, turns: [62 * side, 118 * side, -62 * side, -118 * side] };
  }
  const yaw = Math.hypot(way[0], way[1]) > 1 ? Math.atan2(way[1], way[0]) / DEGREE : track.heading(row) || 0;
  return { yaw, pitch: finite(out) ? 12 : track.isBody && track.shape.box ? 50 : 26, turns: [70, -70, 110, -110, 25, -25] };
}

/**
 * Returns the first of the yaws from which the least of the way to the target is behind something.
 * @type {(corners: Vec[], camera: Camera, yaws: number[]) => number}
 */
function clearestYaw(corners, camera, yaws) {
  const near = trianglesNear(corners, camera.target, camera.range);
  const room = yaws.map((yaw) => {
    camera.yaw = yaw;
    camera.aim(camera.width, camera.height);
    return Math.min(camera.range, castRay(near, camera.target, scale(camera.forward, -1)));
  });
  return yaws[room.indexOf(Math.max(...room))];
}
