// Everything on the page, and how its parts relate.

import { MARK, readPart, readPoints } from "./data.js";
import { ghostLook, variantLook } from "./look.js";
import { storeysOf } from "./storeys.js";
import { Track } from "./track.js";
import { distance, norm } from "./vec.js";

/** @import { Correction, Finding, Manifest, TickSteps } from "./data.js" */

/** @typedef {{track: Track, row: number, time: number, kind: "correction" | "snap" | "mode"}} Mark */

const ROLE_ORDER = ["authority", "autonomous", "simulated"];

/** @type {(a: Track, b: Track) => boolean} */
const goTogether = (a, b) => a.rows === b.rows && a.times.every((_, row) => distance(a.seen(row), b.seen(row)) === 0);

export class Match {
  /** @type {Track[]} */
  tracks = [];
  /** @type {Track[]} Those that can be chosen. */
  listed = [];

  static async read() {
    const [manifest, level, rows] = await Promise.all(["manifest", "level", "rows"].map(readPart));
    return new Match(JSON.parse(new TextDecoder().decode(manifest)), level, rows);
  }

  /**
   * @param {Manifest} manifest
   * @param {Uint8Array} level
   * @param {Uint8Array} rows
   */
  constructor(manifest, level, rows) {
    const { stage, runs = [] } = manifest;
    this.manifest = manifest;
    this.stage = stage;
    this.runs = runs;
    this.links = manifest.links ?? [];
    /** @type {Finding[]} */
    this.findings = (manifest.findings ?? []).map(({ finding, ...shown }) => Object.assign(finding, shown));
    this.corrections = manifest.corrections ?? [];
    this.corners = readPoints(level, stage.corners);
    this.visited = stage.audit ? readPoints(level, stage.audit.visited) : [];
    this.unvisited = stage.audit ? readPoints(level, stage.audit.unvisited) : [];
    this.storeys = storeysOf(this.visited, this.unvisited, 2 * stage.pawn.half[2]);
    this.#addTracks(rows, false);
    this.entities = [...new Set(this.tracks.map((t) => t.entity))];
    const ends = [...this.tracks.flatMap((t) => [t.times[0], t.times[t.rows - 1]]), ...this.findings.filter((f) => f.node).map((f) => f.time)];
    this.start = ends.length ? Math.min(...ends) : 0;
    this.end = Math.max(this.start + 0.001, ...ends);
    /** @type {Map<string, TickSteps>} */
    this.steps = new Map(manifest.steps?.map((s) => [JSON.stringify([s.node, s.entity, s.tick]), s]));
  }

  /** Adds the proxies that a large match opens without. */
  async readRest() {
    if (this.manifest.tracks?.some(({ later }) => later)) this.#addTracks(await readPart("later"), true);
  }

  /** @type {(rows: Uint8Array, later: boolean) => void} */
  #addTracks(rows, later) {
    const { runs, stage } = this;
    const { tracks = [], strings = [] } = this.manifest;
    for (const data of tracks.filter((t) => t.rows > 0 && Boolean(t.later) === later)) {
      const shape = stage.bodies?.find((body) => body.name === data.entity) ?? stage.pawn;
      this.tracks.push(new Track(data, { run: runs[data.run], shape, rows, strings }));
    }
    this.tracks.sort((a, b) => runs.indexOf(a.run) - runs.indexOf(b.run) || ROLE_ORDER.indexOf(a.role) - ROLE_ORDER.indexOf(b.role));
    this.listed = this.tracks.filter((t) => t.run === runs[0] || !this.#isCommon(t));
    this.#giveLooks();
    this.#marks = undefined;
  }

  /**
   * Says whether a variant's copy is the same in all of them, as the server's is when only the clients' code differs. It
   * would only be drawn over itself.
   * @type {(track: Track) => boolean}
   */
  #isCommon(track) {
    if (track.run.part !== "variant" || track.role === "simulated") return false;
    return this.tracks.every((t) => t.entity !== track.entity || t.node !== track.node || goTogether(t, track));
  }

  #giveLooks() {
    const others = this.listed.filter((t) => t.run.part !== "main" && !this.#isCommon(t));
    others.forEach((track, at) => {
      const index = others.slice(0, at).filter((t) => t.entity === track.entity && t.run === track.run).length;
      track.look = track.run.part === "ghost" ? ghostLook(index) : variantLook(this.runs.indexOf(track.run), index);
      track.label = `${track.run.part === "ghost" ? "ghost" : track.run.name} on ${track.node}`;
    });
  }

  /**
   * Returns the rows of a copy that were passed over, with the rules that share them and a reason together.
   * @type {(track: Track) => {rules: string[], reason: string, stretches: number[][]}[]}
   */
  skippedOf(track) {
    const own = (this.manifest.skipped ?? []).filter((s) => track.run === this.runs[0] && s.node === track.node && s.entity === track.entity);
    /** @type {Map<string, {rules: string[], reason: string, stretches: number[][]}>} */
    const alike = new Map();
    for (const { rule, reason, stretches } of own) {
      const key = reason + stretches;
      alike.set(key, { rules: [...(alike.get(key)?.rules ?? []), rule], reason, stretches });
    }
    return [...alike.values()];
  }

  /** @type {(entity: string) => Track[]} */
  copiesOf(entity) {
    return this.listed.filter((t) => t.entity === entity);
  }

  /** @type {(place: {node: string, entity: string}) => Track | undefined} */
  trackOf({ node, entity }) {
    return this.tracks.find((t) => t.node === node && (!entity || t.entity === entity)) ?? this.tracks.find((t) => t.entity === entity);
  }

  /**
   * Returns the same copy in the ghost's run, or a ghost's in the main one.
   * @type {(track: Track) => Track | undefined}
   */
  twinOf(track) {
    if (track.run.part === "variant") return undefined;
    return this.tracks.find((t) => t.run !== track.run && t.entity === track.entity && t.node === track.node);
  }

  /**
   * Returns the copy that this one should agree with, if any.
   * @type {(track: Track) => Track | undefined}
   */
  truthOf(track) {
    if (track.run.part === "ghost") return this.twinOf(track);
    return this.tracks.find((t) => t !== track && t.run === track.run && t.entity === track.entity && t.role === "authority");
  }

  /** @type {(track: Track, row: number) => TickSteps | undefined} */
  stepsOf(track, row) {
    if (track.run !== this.runs[0]) return undefined;
    return this.steps.get(JSON.stringify([track.node, track.entity, track.numbers("tick")[row]]));
  }

  /** @type {Mark[] | undefined} */
  #marks;

  /** All marks but the ghost's, in order of time. */
  get marks() {
    this.#marks ??= this.listed.filter((t) => t.run.part !== "ghost").flatMap(marksOf).toSorted((a, b) => a.time - b.time);
    return this.#marks;
  }
}

/** @type {(track: Track) => Mark[]} */
function marksOf(track) {
  /** @type {Mark[]} */
  const marks = [];
  track.marks.forEach((bits, row) => {
    if (!bits) return;
    for (const kind of /** @type {const} */ (["correction", "snap", "mode"])) {
      if (bits & MARK[kind]) marks.push({ track, row, time: track.times[row], kind });
    }
  });
  return marks;
}

/**
 * Returns how far off a correction found the client, or how far a snap moved the entity.
 * @type {(track: Track, row: number) => number}
 */
export function jumpSize(track, row) {
  const error = norm(track.vectors("correction.error")(row));
  return Number.isNaN(error) ? distance(track.seen(row), track.seen(Math.max(0, row - 1))) : error;
}

/**
 * Says whether two copies are compared after the same move. A client runs ahead of the server by design, so at the same
 * time they would always differ.
 * @type {(a: Track, b: Track) => boolean}
 */
export function pairedByMove(a, b) {
  return a.run === b.run && [a.role, b.role].toSorted().join() === "authority,autonomous" && a.has("move") && b.has("move");
}

/**
 * Returns a finding's message, after its rule where the message doesn't name that.
 * @type {(finding: Finding) => string}
 */
export const headline = ({ rule, message }) => (message.startsWith("differs from") ? message : `${rule}: ${message}`);

/** @type {(correction: Correction) => string} */
export const causeOf = ({ reason, detail }) => (detail ? `${reason}: ${detail}` : reason);
