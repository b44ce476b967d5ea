// Keeps the tick and the chosen copy in the address's fragment, so that a link shows the same moment.

import { lastAtMost } from "./vec.js";

/** @import { State } from "./state.js" */

/** @type {(state: State) => string} */
export function fragmentOf({ track, row, match }) {
  if (!track) return "";
  const keys = new URLSearchParams({ tick: String(track.numbers("tick")[row]), entity: track.entity, node: track.node });
  if (track.run !== match.runs[0]) keys.set("run", String(match.runs.indexOf(track.run)));
  return `#${keys}`;
}

/**
 * Goes to what a fragment names, and reports whether there is such a thing.
 * @type {(state: State, fragment: string) => boolean}
 */
export function visitFragment(state, fragment) {
  const keys = new URLSearchParams(fragment.slice(1));
  const { tracks, runs, findings } = state.match;
  const [entity, node, run] = [keys.get("entity"), keys.get("node"), runs[Number(keys.get("run"))]];
  const track = tracks.find((t) => t.run === run && t.entity === (entity ?? t.entity) && t.node === (node ?? t.node));
  if (!track || (!keys.has("tick") && !entity)) return false;
  const time = track.times[Math.max(0, lastAtMost(track.numbers("tick"), Number(keys.get("tick"))))];
  const finding = findings.find((f) => f.node && f.time === time && state.match.trackOf(f) === track);
  if (finding) state.visitFinding(finding);
  else state.visit(track, time);
  return true;
}
