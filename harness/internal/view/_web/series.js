// Works out what the plots show.

import { ARC_LOOK } from "./look.js";
import { pairedByMove } from "./match.js";
import { COLOUR } from "./theme.js";
import { distance, norm, wrapAngle } from "./vec.js";

/** @import { BandSample, Correction, Finding, Link } from "./data.js" */
/** @import { Look } from "./look.js" */
/** @import { Match } from "./match.js" */
/** @import { State } from "./state.js" */
/** @import { Track } from "./track.js" */

/**
 * @typedef {object} Series
 * @property {ArrayLike<number>} times
 * @property {ArrayLike<number>} values NaN leaves a gap
 * @property {Look} look
 * @property {boolean} [isLoss] whether it is the share of packets lost, in per cent, on a scale of its own
 * @property {boolean} [isExpected] whether it is what a rule wanted
 * @property {boolean} [chosen]
 */
/**
 * @typedef {object} Lane
 * @property {string} id
 * @property {string} title
 * @property {string} unit
 * @property {Series[]} series
 * @property {boolean} [fromZero] whether its scale takes in zero
 * @property {boolean} [wraps] whether its values are angles
 * @property {BandSample[]} [band] what a rule allowed, in rows that follow each other if within longestTick
 * @property {number} [longestTick]
 * @property {{time: number, value: number, limit: number}} [fault] the value that was outside the band
 * @property {{name: string, stretches: number[][]}[]} [strips] the rows that were passed over, by reason
 * @property {number[]} [blamed] when the packets were sent whose loss led to the chosen correction
 */
/** @typedef {{times: ArrayLike<number>, values: ArrayLike<number>}} Samples */
/** @typedef {(track: Track, match: Match) => Samples | undefined} Measure */

/** @type {(track: Track, valueAt: (row: number) => number) => Samples} */
const sample = (track, valueAt) => ({ times: track.times, values: track.times.map((_, row) => valueAt(row)) });

/** @type {Record<string, Measure>} */
const MEASURES = {
  speed(track) {
    const velocity = track.vectors("vel");
    if (track.has("vel.x")) return sample(track, (row) => (track.isBody ? norm(velocity(row)) : Math.hypot(...velocity(row).slice(0, 2))));
    return sample(track, (row) => {
      const [now, before] = [track.seen(row), track.seen(row - 1)];
      return Math.hypot(now[0] - before[0], now[1] - before[1]) / (track.times[row] - track.times[row - 1]);
    });
  },
  cap(track, { stage }) {
    if (track.has("cap")) return { times: track.times, values: track.numbers("cap") };
    return track.isBody || !stage.maxSpeed ? undefined : sample(track, () => stage.maxSpeed);
  },
  height: (track) => sample(track, (row) => track.seen(row)[2]),
  heading: (track) => (track.has("rot.w") || track.has("input.yaw") ? sample(track, (row) => track.heading(row)) : undefined),
  depth: (track) => (track.has("depth") ? sample(track, (row) => track.numbers("depth")[row] || 0) : undefined),
  error(track, match) {
    const truth = match.truthOf(track);
    if (truth && pairedByMove(track, truth)) return predictionError(track, truth);
    return truth && sample(track, (row) => distance(track.seen(row), truth.between(track.times[row])?.at ?? [NaN, 0, 0]));
  },
  turn(track, match) {
    const truth = match.truthOf(track);
    if (!truth || track.role === "autonomous" || !track.has("rot.w") || (track.isBody && !track.shape.box)) return undefined;
    return sample(track, (row) => wrapAngle(track.heading(row) - (truth.between(track.times[row])?.heading() ?? NaN)));
  },
};

/**
 * Returns how far each move's prediction was from what the server made of that move.
 * @type {(client: Track, server: Track) => Samples}
 */
function predictionError(client, server) {
  const [predicted, decided] = [client.vectors("pos"), server.vectors("pos")];
  /** @type {{times: number[], values: number[]}} */
  const samples = { times: [], values: [] };
  client.numbers("move").forEach((move, row) => {
    const same = server.rowOfMove(move);
    if (same < 0) return;
    samples.times.push(client.times[row]);
    samples.values.push(distance(predicted(row), decided(same)));
  });
  return samples;
}

/** @type {WeakMap<Track, Map<string, Samples | undefined>>} */
const measured = new WeakMap();

/** @type {(name: string, track: Track, match: Match) => Samples | undefined} */
function measure(name, track, match) {
  const known = measured.get(track) ?? new Map();
  if (!known.has(name)) measured.set(track, known.set(name, MEASURES[name](track, match)));
  return known.get(name);
}

/** @type {(name: string, track: Track, match: Match) => {time: number, value: number}} */
export function peakOf(name, track, match) {
  const { times = [], values = [] } = measure(name, track, match) ?? {};
  let peak = { time: match.start, value: 0 };
  for (let i = 0; i < values.length; i++) if (Math.abs(values[i]) > peak.value) peak = { time: times[i], value: Math.abs(values[i]) };
  return peak;
}

/** @type {(link: Link, colour: string) => Series[]} */
function linkSeries({ start, width, buckets }, colour) {
  const used = buckets.map((bucket, i) => ({ bucket, time: start + (i + 0.5) * width })).filter(({ bucket }) => bucket[0] > 0);
  const times = used.map(({ time }) => time);
  return [
    { times, look: { colour, dash: [] }, values: used.map(({ bucket: [sent, lost, delay] }) => (lost < sent ? delay : NaN)) },
    { times, look: { colour: COLOUR.fault, dash: [] }, isLoss: true, values: used.map(({ bucket: [sent, lost] }) => (100 * lost) / sent) },
  ];
}

/**
 * Returns when the packets were sent that the server missed while it saw a correction's cause.
 * @type {(link: Link, correction?: Correction) => number[] | undefined}
 */
function blamedOn({ start, width, buckets }, correction) {
  if (correction?.reason !== "moves lost" || !correction.seen) return undefined;
  const longestDelay = Math.max(...buckets.map(([, , delay]) => delay)) / 1000;
  let first = Math.floor((correction.seen[0] - longestDelay - start) / width) - 1;
  // The server waits a while before it gives up on a move, so the losses may have begun earlier.
  while (buckets[first - 1]?.[1] > 0) first--;
  return [start + first * width, correction.seen[1]];
}

/**
 * Returns a lane for each direction of the link that the chosen copy depends on.
 * @type {(match: Match, track: Track, correction?: Correction) => Lane[]}
 */
function linkLanes({ links }, track, correction) {
  const player = [track.node, track.entity, ...links.map((link) => link.from)].find(
    (name) => name !== "server" && links.some((link) => link.from === name || link.to === name),
  );
  return [links.find((link) => link.from === player), links.find((link) => link.to === player)].flatMap((link, i) => {
    if (!link) return [];
    const blamed = link.from === player ? blamedOn(link, correction) : undefined;
    return [{ id: `link${i}`, title: `${link.from} → ${link.to}`, unit: "ms", fromZero: true, series: linkSeries(link, COLOUR.dim), blamed }];
  });
}

/**
 * Returns the value that a finding is about, in the band that its rule allowed.
 * @type {(track: Track, finding?: Finding) => Lane[]}
 */
function bandLanes(track, finding) {
  const band = finding?.expected?.band;
  if (!finding || !band) return [];
  const longestTick = 2.5 * (track.times[track.rows - 1] - track.times[0]) / track.rows;
  const samples = band.flatMap((s, i) => (i && s.time - band[i - 1].time > longestTick ? [{ time: s.time, got: NaN }, s] : [s]));
  const { got = NaN, low = -Infinity, high = Infinity } = band.find(({ time }) => time === finding.time) ?? {};
  const series = [{ times: samples.map((s) => s.time), values: samples.map((s) => s.got ?? NaN), look: track.look, chosen: true }];
  const limit = got > high ? high : low;
  const fault = Number.isFinite(got - limit) ? { time: finding.time, value: got, limit } : undefined;
  return [{ id: "expected", title: finding.field, unit: finding.unit ?? "", series, band, longestTick, fault }];
}

/** @type {(match: Match, track: Track) => Lane[]} */
function skippedLanes(match, track) {
  const strips = match.skippedOf(track).map(({ rules, reason, stretches }) => ({ name: `${rules.join(", ")}: ${reason}`, stretches }));
  return strips.length ? [{ id: "skipped", title: "passed over", unit: "", series: [], strips }] : [];
}

/** @type {(state: State) => Lane[]} */
export function lanesOf({ match, track, copies, correction, chosenFinding }) {
  if (!track) return [];
  /** @type {(name: string) => Series[]} */
  const of = (name) =>
    copies.slice(0, 17).flatMap((copy) => {
      const samples = measure(name, copy, match);
      return samples ? [{ ...samples, look: copy.look, chosen: copy === track }] : [];
    });
  const cap = measure("cap", track, match);
  /** @type {Series[]} */
  const limit = cap ? [{ ...cap, look: { colour: COLOUR.dim, dash: [4, 3] } }] : [];
  const points = chosenFinding?.expected?.arc;
  /** @type {Series[]} */
  const arc = points ? [{ times: points.map((p) => p.time), values: points.map((p) => p.pos[2]), look: ARC_LOOK, isExpected: true }] : [];
  /** @type {Lane[]} */
  const lanes = [
    { id: "speed", title: cap ? "speed, cap" : "speed", unit: "cm/s", fromZero: true, series: [...of("speed"), ...limit] },
    { id: "height", title: "height", unit: "cm", series: [...of("height"), ...arc] },
    { id: "error", title: "position error", unit: "cm", fromZero: true, series: of("error") },
    { id: "depth", title: "inside the level", unit: "cm", fromZero: true, series: of("depth") },
    { id: "heading", title: "heading", unit: "°", wraps: true, series: of("heading") },
    { id: "turn", title: "heading error", unit: "°", fromZero: true, wraps: true, series: track.isBody ? of("turn") : [] },
  ];
  const plotted = [...lanes, ...linkLanes(match, track, correction)].filter((lane) => lane.series.length);
  return [...bandLanes(track, chosenFinding), ...plotted, ...skippedLanes(match, track)];
}
