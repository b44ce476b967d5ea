// Keys, buttons and the pointer.

import { button, byId, element, showDialog } from "./dom.js";
import { lanesOf } from "./series.js";
import { clamp, finite } from "./vec.js";

/** @import { Plots } from "./plots.js" */
/** @import { State } from "./state.js" */

/**
 * @typedef {object} Command
 * @property {string[]} keys the one that goes back, if there is one, then the one that goes on
 * @property {string} help
 * @property {(state: State, direction: number, shift: boolean) => void} run
 * @property {string} [hint] its name in the line at the foot of the page
 */

/** @type {Record<string, string>} */
const KEY_NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

/** @type {<T>(list: T[], item: T | undefined, direction: number) => T} */
function neighbour(list, item, direction) {
  const at = item === undefined ? -1 : list.indexOf(item);
  return list[at < 0 ? 0 : (at + direction + list.length) % list.length];
}

/** @type {Command["run"]} */
function visitFinding(state, direction) {
  const { findings, stage } = state.match;
  const places = [...(stage.audit?.failures?.keys() ?? [])];
  if (places.length) state.visitPlace(neighbour(places, state.place, direction));
  else if (findings.length) state.visitFinding(neighbour(findings, state.finding, direction));
}

/**
 * Returns what comes after the item last gone to, if the time is still its, so that none is missed of several at one
 * time. Otherwise it is the nearest in that direction.
 * @type {<T>(list: T[], timeOf: (item: T) => number, last: T | undefined, now: number, direction: number) => T | undefined}
 */
function nextInTime(list, timeOf, last, now, direction) {
  if (last && timeOf(last) === now) return neighbour(list, last, direction);
  return direction > 0 ? (list.find((item) => timeOf(item) >= now) ?? list[0]) : (list.findLast((item) => timeOf(item) <= now) ?? list.at(-1));
}

/** @type {Command["run"]} */
function visitJump(state, direction) {
  const jumps = state.match.marks.filter(({ kind, track }) => kind !== "mode" && !track.hidden);
  const next = nextInTime(jumps, ({ time }) => time, state.jump, state.time, direction);
  if (next) state.visitJump(next);
}

/** @type {Command["run"]} */
function visitCorrection(state, direction, shift) {
  const next = nextInTime(state.match.corrections, ({ shown }) => shown, state.correction, state.time, direction);
  if (next) state.visitCorrection(next);
  else visitJump(state, direction, shift);
}

/** @type {(state: State) => void} */
function togglePlay(state) {
  state.playing = !state.playing;
  if (state.playing && state.time >= state.match.end) state.seek(state.match.start);
}

/** @type {(state: State, view: State["camera"]["view"]) => void} */
function setView(state, view) {
  // A section tells most when it runs along the wall's normal or along the path.
  if (view === "side" && state.camera.view !== "side" && state.track) {
    const along = ["out", "vel"].map((name) => state.track?.vectors(name)(state.row)).find((v) => v && finite(v) && Math.hypot(v[0], v[1]) > 0.1);
    state.camera.yaw = 90 + (along ? (Math.atan2(along[1], along[0]) * 180) / Math.PI : state.track.heading(state.row) || 0);
  }
  state.camera.view = view;
}

/** @type {(state: State, direction: number) => void} */
function nextEntity(state, direction) {
  const { match, track } = state;
  state.choose(match.copiesOf(neighbour(match.entities, track?.entity, direction))[0]);
}

/** @type {Command[]} */
const COMMANDS = [
  { keys: [" "], hint: "play", help: "play or pause", run: togglePlay },
  { keys: ["ArrowLeft", "ArrowRight"], hint: "tick", help: "step a tick; ten with Shift", run: (s, way, shift) => s.step(way * (shift ? 10 : 1)) },
  { keys: ["Home", "End"], help: "go to the start or the end", run: (s, way) => s.step(way * Infinity) },
  { keys: [",", "."], help: "play slower or faster", run: (s, way) => (s.rate = clamp(s.rate * 2 ** way, 1 / 32, 16)) },
  { keys: ["p", "n"], hint: "finding", help: "go to the previous or next finding", run: visitFinding },
  { keys: ["C", "c"], hint: "correction", help: "go to the previous or next correction, of any player", run: visitCorrection },
  { keys: ["J", "j"], help: "go to the previous or next jump of any copy: a correction or a snap", run: visitJump },
  { keys: ["ArrowUp", "ArrowDown"], hint: "copy", help: "choose another copy", run: (s, way) => s.choose(neighbour(s.copies, s.track, way)) },
  { keys: ["E", "e"], hint: "entity", help: "choose another entity", run: nextEntity },
  { keys: ["-", "+"], hint: "zoom time", help: "zoom the timeline out or in", run: (s, way) => s.zoomSpan(2 ** -way) },
  { keys: ["0"], help: "show the whole timeline", run: (s) => s.showSpan(s.match.start, Infinity) },
  { keys: ["L", "l"], help: "make another plot tall", run: (s, way) => (s.lane = neighbour(lanesOf(s).map(({ id }) => id), s.lane, way)) },
  { keys: ["O", "o"], hint: "turn", help: "turn the camera left or right", run: (s, way) => s.camera.orbit(40 * way, 0) },
  { keys: ["T", "t"], help: "tilt it up or down", run: (s, way) => s.camera.orbit(0, 25 * way) },
  { keys: ["Z", "z"], hint: "zoom", help: "zoom the scene out or in", run: (s, way) => s.camera.zoom(1.3 ** -way) },
  { keys: ["1"], help: "orbit view", run: (s) => setView(s, "orbit") },
  { keys: ["2"], help: "top view", run: (s) => setView(s, "top") },
  { keys: ["3"], help: "side view: a section through the entity", run: (s) => setView(s, "side") },
  { keys: ["f"], help: "follow the chosen copy, or stop", run: (s) => (s.follow = !s.follow) },
  { keys: ["r"], help: "bring the camera back to it", run: (s) => s.frame() },
  { keys: ["a"], help: "show the whole level", run: (s) => s.frameAll() },
  { keys: ["x"], help: "cut away what is overhead, or put it back", run: (s) => (s.cut = !s.cut) },
  { keys: ["[", "]"], help: "lower or raise that cut", run: (s, way) => ([s.cut, s.cutHeight] = [true, s.cutHeight + way * Math.max(25, s.camera.range / 60)]) },
  { keys: ["U", "u"], hint: "storey", help: "show the storey of an audit below, or above", run: (s, way) => s.showStorey(s.storey + way) },
  { keys: ["v"], help: "show what each rule judged and passed over", run: () => showDialog("rules") },
  { keys: ["s"], help: "show or hide sweeps and normals", run: (s) => (s.showSweeps = !s.showSweeps) },
  { keys: ["?"], hint: "all keys", help: "show this help", run: () => showDialog("help") },
];

const GESTURES = [
  ["drag the scene", "orbit; pan with Shift or the right button"],
  ["click an entity", "choose it"],
  ["wheel", "zoom the scene or the timeline; move along the timeline with Shift"],
  ["click a plot's name", "make it tall"],
];

/** @type {{bar: string, key: string, text: (state: State) => string, pressed?: (state: State) => boolean}[]} */
const BUTTONS = [
  { bar: "controls", key: "ArrowLeft", text: () => "−1" },
  { bar: "controls", key: " ", text: (s) => (s.playing ? "Pause" : "Play") },
  { bar: "controls", key: "ArrowRight", text: () => "+1" },
  { bar: "controls", key: ",", text: () => "Slower" },
  { bar: "controls", key: ".", text: (s) => (s.rate === 1 ? "Faster" : `Faster (${s.rate < 1 ? `1/${1 / s.rate}` : s.rate}×)`) },
  { bar: "tools", key: "1", text: () => "Orbit", pressed: (s) => s.camera.view === "orbit" },
  { bar: "tools", key: "2", text: () => "Top", pressed: (s) => s.camera.view === "top" },
  { bar: "tools", key: "3", text: () => "Side", pressed: (s) => s.camera.view === "side" },
  { bar: "tools", key: "f", text: () => "Follow", pressed: (s) => s.follow },
  { bar: "tools", key: "x", text: () => "Cut roofs", pressed: (s) => Boolean(s.cut) },
  { bar: "tools", key: "a", text: () => "Whole level" },
  { bar: "tools", key: "?", text: () => "?" },
];

/** @type {(command: Command) => HTMLElement[]} */
const keycaps = ({ keys }) => keys.map((key) => element("kbd", "", KEY_NAMES[key] ?? key));

/** @type {(key: string) => Command | undefined} */
const commandOf = (key) => COMMANDS.find(({ keys }) => keys.includes(key));

export class Controls {
  /**
   * @param {State} state
   * @param {Plots} plots
   * @param {() => void} changed
   */
  constructor(state, plots, changed) {
    this.state = state;
    this.changed = changed;
    this.buttons = BUTTONS.map(({ bar, key }) => {
      const made = byId(bar).appendChild(button("", () => this.press(key, false)));
      made.title = `${commandOf(key)?.help} (${KEY_NAMES[key] ?? key})`;
      return made;
    });
    addEventListener("keydown", (event) => this.#onKey(event));
    // A button that kept the focus after a click would take the space bar.
    addEventListener("click", (event) => event.detail && /** @type {HTMLElement | null} */ (document.querySelector(":is(button, input):focus"))?.blur());
    this.#watchScene(byId("overlay"));
    this.#watchPlots(byId("cursor"), plots);
    fillHelp(state.match.stage.audit ? ["n", "u", "o", "z", "?"] : [" ", "ArrowRight", "n", "c", "ArrowDown", "e", "+", "?"]);
  }

  /** @type {(key: string, shift: boolean) => void} */
  press(key, shift) {
    const command = commandOf(key);
    command?.run(this.state, key === command.keys.at(-1) ? 1 : -1, shift);
    this.changed();
  }

  draw() {
    BUTTONS.forEach(({ text, pressed }, i) => {
      const made = this.buttons[i];
      if (made.textContent !== text(this.state)) made.textContent = text(this.state);
      if (pressed) made.ariaPressed = String(pressed(this.state));
    });
  }

  /** @type {(event: KeyboardEvent) => void} */
  #onKey(event) {
    const key = event.key === "=" ? "+" : event.key;
    const taken = event.target instanceof Element && event.target.closest(key === " " ? "dialog, select, button, input" : "dialog, select");
    if (taken || event.ctrlKey || event.metaKey || event.altKey || !commandOf(key)) return;
    event.preventDefault();
    this.press(key, event.shiftKey);
  }

  /** @type {(target: HTMLElement, onMove: (event: PointerEvent, right: number, down: number) => void) => void} */
  #onDrag(target, onMove) {
    let [x, y] = [0, 0];
    target.addEventListener("pointerdown", (event) => {
      target.setPointerCapture(event.pointerId);
      [x, y] = [event.clientX, event.clientY];
      onMove(event, 0, 0);
      this.changed();
    });
    target.addEventListener("pointermove", (event) => {
      if (!target.hasPointerCapture(event.pointerId)) return;
      onMove(event, event.clientX - x, event.clientY - y);
      [x, y] = [event.clientX, event.clientY];
      this.changed();
    });
  }

  /** @type {(target: HTMLElement, onWheel: (event: WheelEvent, times: number) => void) => void} */
  #onWheel(target, onWheel) {
    const listener = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      onWheel(event, 2 ** clamp((event.deltaY * (event.deltaMode ? 30 : 1)) / 400, -1, 1));
      this.changed();
    };
    target.addEventListener("wheel", listener, { passive: false });
  }

  /** @type {(scene: HTMLElement) => void} */
  #watchScene(scene) {
    const { state } = this;
    let moved = 0;
    this.#onDrag(scene, (event, right, down) => {
      moved = event.type === "pointerdown" ? 0 : moved + Math.hypot(right, down);
      if (moved < 3) return;
      if (event.buttons === 1 && !event.shiftKey && state.camera.view !== "top") return state.camera.orbit(right, down);
      state.follow = false;
      state.camera.pan(right, down);
    });
    scene.addEventListener("click", (event) => moved < 3 && this.#pick(event.offsetX, event.offsetY));
    scene.addEventListener("contextmenu", (event) => event.preventDefault());
    this.#onWheel(scene, (_, times) => state.camera.zoom(times));
  }

  /** @type {(x: number, y: number) => void} */
  #pick(x, y) {
    const { inScene, camera, time } = this.state;
    const near = inScene.flatMap((track) => {
      const at = camera.project(track.solid(track.rowAt(time)).centre);
      const gap = at ? Math.hypot(at[0] - x, at[1] - y) : Infinity;
      return gap < Math.max(20, track.shape.half[2] * camera.magnification) ? [{ track, gap }] : [];
    });
    this.state.choose(near.toSorted((a, b) => a.gap - b.gap)[0]?.track);
    this.changed();
  }

  /** @type {(canvas: HTMLElement, plots: Plots) => void} */
  #watchPlots(canvas, plots) {
    const { state } = this;
    let scrubbing = false;
    this.#onDrag(canvas, ({ type, offsetX, offsetY }) => {
      if (type === "pointerdown") {
        const lane = plots.nameAt(offsetX, offsetY);
        [scrubbing, state.lane] = [!lane, lane?.id ?? state.lane];
      }
      if (!scrubbing) return;
      const hit = state.match.findings.find((f) => f.node && offsetY < 34 && Math.abs(plots.xOf(f.time) - offsetX) < 7);
      if (hit && type === "pointerdown") return state.visitFinding(hit);
      state.seek(plots.timeAt(offsetX));
      state.step(0);
    });
    this.#onWheel(canvas, (event, times) => {
      const [from, to] = state.span;
      const along = event.shiftKey ? event.deltaX + event.deltaY : Math.abs(event.deltaX) > Math.abs(event.deltaY) ? event.deltaX : 0;
      if (along) state.showSpan(from + (along / plots.width) * (to - from), to - from);
      else state.zoomSpan(times, plots.timeAt(event.offsetX));
    });
  }
}

/** @type {(what: (HTMLElement | string)[], help: string) => HTMLElement} */
const helpLine = (what, help) => element("tr", "", element("td", "", ...what), element("td", "dim", help));

/** @type {(hinted: string[]) => void} */
function fillHelp(hinted) {
  const lines = [...COMMANDS.map((command) => helpLine(keycaps(command), command.help)), ...GESTURES.map(([what, help]) => helpLine([what], help))];
  byId("help").replaceChildren(element("h2", "", "Keys"), element("table", "", ...lines));
  for (const dialog of document.querySelectorAll("dialog")) dialog.addEventListener("click", () => dialog.close());
  const hints = hinted.flatMap((key) => commandOf(key) ?? []).map((command) => element("span", "", ...keycaps(command), ` ${command.hint}`));
  byId("hints").replaceChildren(...hints, element("span", "mouse", "drag to orbit · Shift-drag to pan · wheel to zoom"));
}
