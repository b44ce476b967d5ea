// Everything on the page, and how its parts relate.

import { MARK, readPart, readPoints } from "./data.js";
import { COLOUR, VARIANT_COLOURS } from "./theme.js";
import { Track } from "./track.js";
import { distance, norm } from "./vec.js";

/** @import { Finding, Manifest, Run, TickSteps } from "./data.js" */

/** @typedef {{track: Track, row: number, time: number, kind: "correction" | "snap" | "mode"}} Mark */

const ROLE_ORDER = ["authority", "autonomous", "simulated"];

/** @type {(run: Run, index: number, role: string) => string} */
function colourOf(run, index, role) {
  if (run.part === "ghost") return COLOUR.ghost;
  if (role === "authority" || role === "autonomous") return COLOUR[role];
  return run.part === "variant" ? VARIANT_COLOURS[index % VARIANT_COLOURS.length] : COLOUR.simulated;
}

export class Match {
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
    const { stage, runs = [], strings = [] } = manifest;
    this.manifest = manifest;
    this.stage = stage;
    this.runs = runs;
    this.links = manifest.links ?? [];
    /** @type {Finding[]} */
    this.findings = (manifest.findings ?? []).map(({ finding, want, got }) => Object.assign(finding, { want, got }));
    this.corners = readPoints(level, stage.corners);
    this.visited = stage.audit ? readPoints(level, stage.audit.visited) : [];
    this.unvisited = stage.audit ? readPoints(level, stage.audit.unvisited) : [];
    this.tracks = (manifest.tracks ?? [])
      .filter((data) => data.rows > 0)
      .toSorted((a, b) => a.run - b.run || ROLE_ORDER.indexOf(a.role) - ROLE_ORDER.indexOf(b.role))
      .map((data) => {
        const run = runs[data.run];
        const shape = stage.bodies?.find((body) => body.name === data.entity) ?? stage.pawn;
        return new Track(data, { run, shape, colour: colourOf(run, data.run, data.role), rows, strings });
      });
    // Variants differ in what their clients make of the others. The rest would only be drawn over itself.
    this.listed = this.tracks.filter((t) => t.run.part !== "variant" || t.run === runs[0] || t.role === "simulated");
    this.entities = [...new Set(this.tracks.map((t) => t.entity))];
    const ends = [...this.tracks.flatMap((t) => [t.times[0], t.times[t.rows - 1]]), ...this.findings.filter((f) => f.node).map((f) => f.time)];
    this.start = ends.length ? Math.min(...ends) : 0;
    this.end = Math.max(this.start + 0.001, ...ends);
    /** @type {Map<string, TickSteps>} */
    this.steps = new Map(manifest.steps?.map((s) => [JSON.stringify([s.node, s.entity, s.tick]), s]));
  }

  /** @type {(entity: string) => Track[]} */
  copiesOf(entity) {
    return this.listed.filter((t) => t.entity === entity);
  }

  /** @type {(finding: Finding) => Track | undefined} */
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
