// Reads the page's data, and draws whenever something has changed.

import { fragmentOf, visitFragment } from "./address.js";
import { Controls } from "./controls.js";
import { Corrections } from "./corrections.js";
import { byId, canvasById, fitCanvas, freshContext } from "./dom.js";
import { Inspector } from "./inspector.js";
import { Match } from "./match.js";
import { drawOverlay } from "./overlay.js";
import { Panels } from "./panels.js";
import { Pen } from "./pen.js";
import { Plots } from "./plots.js";
import { Scene } from "./scene.js";
import { peakOf } from "./series.js";
import { State } from "./state.js";
import { FONT } from "./theme.js";

class Viewer {
  #pending = false;
  /** @type {number | undefined} When the last frame was drawn, while playing. */
  #playedAt;
  #addressTimer = 0;
  /** @type {Scene | undefined} */
  #scene;

  /** @param {State} state */
  constructor(state) {
    const changed = () => this.changed();
    this.state = state;
    this.plots = new Plots(canvasById("plots"), canvasById("cursor"), state);
    this.parts = [new Panels(state, changed), new Corrections(state, changed), new Inspector(state, changed), new Controls(state, this.plots, changed)];
    this.#makeScene();
    byId("scene").addEventListener("webglcontextlost", (event) => event.preventDefault());
    byId("scene").addEventListener("webglcontextrestored", () => (this.#makeScene(), changed()));
    addEventListener("resize", changed);
    // By the time that the event comes, the page may have written its own address again.
    addEventListener("hashchange", ({ newURL }) => visitFragment(state, new URL(newURL).hash) && changed());
  }

  #makeScene() {
    // The buffer is kept so that the picture can be copied.
    const gl = canvasById("scene").getContext("webgl2", { alpha: false, preserveDrawingBuffer: true });
    if (gl) this.#scene = new Scene(gl, this.state);
    else byId("notes").append(" This browser has no WebGL2, so the level and the shapes are not drawn.");
  }

  async readRest() {
    const { match } = this.state;
    const before = match.tracks.length;
    await match.readRest();
    if (match.tracks.length === before) return;
    this.state.version++;
    this.changed();
  }

  changed() {
    if (!this.#pending) requestAnimationFrame((now) => this.#onFrame(now));
    this.#pending = true;
  }

  /** @type {(now: number) => void} */
  #onFrame(now) {
    const { state } = this;
    this.#pending = false;
    if (state.playing) {
      state.seek(state.time + (Math.min(now - (this.#playedAt ?? now), 500) / 1000) * state.rate);
      state.playing = state.time < state.match.end;
      this.changed();
    }
    this.#playedAt = state.playing ? now : undefined;
    this.draw();
    // Browsers refuse an address that changes at every frame.
    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => state.track && history.replaceState(null, "", fragmentOf(state)), 150);
  }

  draw() {
    const { state } = this;
    const overlay = canvasById("overlay");
    state.keepUp();
    for (const part of this.parts) part.draw();
    if (state.track) this.plots.draw();
    state.camera.aim(overlay.clientWidth, overlay.clientHeight);
    fitCanvas(canvasById("scene"));
    this.#scene?.draw();
    const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = byId("copies");
    drawOverlay(new Pen(freshContext(overlay, FONT), state.camera, { right: offsetLeft + offsetWidth, bottom: offsetTop + offsetHeight }), state);
  }
}

/**
 * Opens at the first finding. With none, a copy that others should follow opens where it is followed worst.
 * @type {(state: State) => void}
 */
function openAtBest(state) {
  const { match } = state;
  const finding = match.findings.find(({ node }) => node);
  if (finding) return state.visitFinding(finding);
  const followers = match.listed.filter((t) => t.role === "simulated" && (t.isBody || (match.manifest.table && !match.stage.bodies)));
  const peaks = followers.slice(0, 16).map((track) => ({ track, error: peakOf("error", track, match), turn: peakOf("turn", track, match) }));
  // The median copy is taken, since the very worst would put the rest out of the picture.
  const typical = peaks.toSorted((a, b) => a.error.value - b.error.value)[peaks.length >> 1];
  if (!typical) return state.frame();
  state.lane = typical.turn.value > 1 ? "turn" : "error";
  return state.visit(typical.track, (state.lane === "turn" ? typical.turn : typical.error).time);
}

try {
  const match = await Match.read();
  const state = new State(match);
  // An address may name any copy, unless it is that of a finding.
  const needsAll = location.hash.includes("node=") && !location.hash.includes("finding=");
  if (needsAll) await match.readRest();
  byId("time").hidden = !state.track;
  state.camera.aim(byId("stage").clientWidth, byId("stage").clientHeight);
  if (!visitFragment(state, location.hash)) openAtBest(state);
  const viewer = new Viewer(state);
  viewer.draw();
  performance.mark("usable");
  document.body.dataset.ready = "true";
  if (!needsAll) requestAnimationFrame(() => setTimeout(() => viewer.readRest(), 100));
} catch (error) {
  byId("title").textContent = `This page could not be shown: ${error}`;
  throw error;
}
