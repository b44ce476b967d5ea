// Keeps the tick and the chosen copy in the address's fragment, so that a link shows the same moment.

import { lastAtMost } from "./vec.js";

/** @import { State } from "./state.js" */

/** @type {(state: State) => string} */
export function fragmentOf({ track, row, match, finding, findings }) {
  if (!track) return "";
  const keys = new URLSearchParams({ tick: String(track.numbers("tick")[row]), entity: track.entity, node: track.node });
  if (track.run !== match.runs[0]) keys.set("run", String(match.runs.indexOf(track.run)));
  if (finding && findings.length > 1 && findings.includes(finding)) keys.set("finding", finding.signature);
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
  const named = findings.find((f) => f.signature === keys.get("finding") && String(f.tick) === keys.get("tick") && f.node === node && f.entity === entity);
  if (named) {
    state.visitFinding(named);
    return true;
  }
  const track = tracks.find((t) => t.run === run && t.entity === (entity ?? t.entity) && t.node === (node ?? t.node));
  if (!track || (!keys.has("tick") && !entity)) return false;
  const time = track.times[Math.max(0, lastAtMost(track.numbers("tick"), Number(keys.get("tick"))))];
  const correction = state.match.corrections.find((c) => c.shown === time && state.match.trackOf(c) === track);
  const finding = findings.find((f) => f.node && f.time === time && state.match.trackOf(f) === track);
  if (finding) state.visitFinding(finding);
  else if (correction) state.visitCorrection(correction);
  else state.visit(track, time);
  return true;
}
