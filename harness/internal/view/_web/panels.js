// The lists and keys around the scene: findings, places, measures and copies.

import { button, byId, element, menu, refill, swatch } from "./dom.js";
import { ARC_LOOK, legendLine, variantLook } from "./look.js";
import { headline, jumpSize } from "./match.js";
import { brief, COLOUR, counted } from "./theme.js";
import { drawHead } from "./verdict.js";

/** @import { Finding } from "./data.js" */
/** @import { State } from "./state.js" */
/** @import { Track } from "./track.js" */

/** @type {(id: string, entries: Record<string, string>) => void} */
function fillKey(id, entries) {
  byId(id).replaceChildren(...Object.entries(entries).map(([name, colour]) => element("span", "", swatch(colour), name)));
}

/** @type {(finding: Finding) => HTMLElement[]} */
function describe(f) {
  const who = f.entity ? `, ${f.role} "${f.entity}"` : "";
  return [
    element("b", "", headline(f)),
    element("span", "dim", f.node ? `tick ${f.tick} (${f.time.toFixed(3)} s) on ${f.node}${who}` : ""),
    ...(f.field ? [element("span", "values detail", `${f.field}: want ${f.want}, got ${f.got}`)] : []),
    ...[["size", f.excess], ["when", f.circumstance], ["cause", f.cause], ["then", f.then]].flatMap(([name, text]) =>
      text ? [element("span", f.node ? "detail" : "", element("span", "dim", `${name} `), text)] : [],
    ),
  ];
}

export class Panels {
  /** @type {{card: HTMLElement, active: () => boolean}[]} */
  #cards = [];
  #version = -1;

  /**
   * @param {State} state
   * @param {() => void} changed
   */
  constructor(state, changed) {
    const { manifest, stage, corrections, findings } = state.match;
    this.state = state;
    this.changed = changed;
    drawHead(manifest);
    const floor = stage.audit && { "visited (large)": COLOUR.visited, "not visited (small)": COLOUR.unvisited, failed: COLOUR.fault };
    const sweeps = manifest.steps && { "sweeps, normals": COLOUR.sweep };
    fillKey("key", { walkable: COLOUR.walkable, "too steep": COLOUR.steep, wall: COLOUR.wall, ...floor, ...sweeps });
    if (findings.some((f) => f.expected?.arc)) byId("key").append(element("span", "", legendLine(ARC_LOOK), "expected"));
    const cause = corrections.length ? { "its cause": COLOUR.cause } : undefined;
    fillKey("marks", { finding: COLOUR.fault, correction: COLOUR.correction, ...cause, snap: COLOUR.snap, mode: COLOUR.mode, outage: COLOUR.outage });
    if (manifest.table) byId("findings").replaceChildren(...measuresOf(manifest.table, state.match.runs.length));
    else byId("findings").replaceChildren(...(stage.audit ? [...this.#storeys(), ...this.#places()] : this.#findings()));
  }

  /** @type {(className: string, visit: () => void, active: () => boolean, children: HTMLElement[]) => HTMLElement} */
  #card(className, visit, active, children) {
    const card = button(className, () => (visit(), this.changed()), ...children);
    this.#cards.push({ card, active });
    return card;
  }

  #findings() {
    const { state } = this;
    const { findings, marks } = state.match;
    if (findings.length) {
      const cards = findings.map((f) =>
        this.#card("card", () => state.visitFinding(f), () => findings.length === 1 || state.finding === f, describe(f)),
      );
      return [element("h2", "", counted(findings.length, "finding")), ...cards];
    }
    if (state.match.corrections.length) return [element("h2", "", "No findings")];
    const jumps = marks.filter(({ kind }) => kind !== "mode").map((mark) => ({ mark, size: jumpSize(mark.track, mark.row) }));
    const largest = jumps.toSorted((a, b) => b.size - a.size).slice(0, 3);
    const cards = largest.map(({ mark, size }) => {
      const place = element("span", "dim", `at ${mark.time.toFixed(3)} s, "${mark.track.entity}" on ${mark.track.node}`);
      return this.#card("card mild", () => state.visitJump(mark), () => false, [element("span", "", `${mark.kind} of ${brief(size)} cm `, place)]);
    });
    return [element("h2", "", jumps.length ? `No findings · largest of ${counted(jumps.length, "jump")}` : "No findings"), ...cards];
  }

  #storeys() {
    const { state } = this;
    const cards = state.match.storeys.map(({ floor, squares, visited }, index) =>
      this.#card(visited ? "card seen" : "card unseen", () => state.showStorey(index), () => state.storey === index, [
        element("b", "", `Storey ${index + 1}, from z = ${Math.round(floor)}`),
        element("span", "dim", `${visited || "none"} of ${counted(squares.length, "square")} visited`),
      ]),
    );
    return [element("h2", "", `${(100 * (state.match.stage.audit?.share ?? 0)).toFixed(1)}% of the floor visited`), ...cards.toReversed()];
  }

  #places() {
    const { state } = this;
    const { failures = [] } = state.match.stage.audit ?? {};
    byId("findings").style.maxHeight = "100%";
    const cards = failures.map(({ signature, pos, count }, index) =>
      this.#card("card", () => state.visitPlace(index), () => state.place === index, [
        element("b", "", signature),
        element("span", "dim", `at [${pos.map(Math.round).join(", ")}], in ${counted(count, "case")}`),
      ]),
    );
    return [element("h2", "", `${counted(failures.length, "place")} failed`), ...cards];
  }

  draw() {
    const { track, match, version, time, row } = this.state;
    for (const { card, active } of this.#cards) {
      if (card.ariaPressed === String(active())) continue;
      card.ariaPressed = String(active());
      if (active()) card.scrollIntoView({ block: "nearest" });
    }
    if (!track) return;
    byId("clock").textContent = `tick ${track.numbers("tick")[row]} · ${time.toFixed(3)} s`;
    if (this.#version === version) return;
    this.#version = version;
    const entities = menu("Entity", match.entities, match.entities.indexOf(track.entity), (index) => {
      this.state.choose(match.copiesOf(match.entities[index])[0]);
      this.changed();
    });
    const ghost = match.runs.find(({ part }) => part === "ghost");
    const whose = ghost ? [element("p", "dim", `ghost: ${ghost.name}`)] : [];
    refill(byId("copies"), entities, ...match.copiesOf(track.entity).map((copy) => this.#copyLine(copy)), ...whose);
  }

  /** @type {(copy: Track) => HTMLElement} */
  #copyLine(copy) {
    const { state } = this;
    const role = element("span", "dim", copy.label === copy.node ? copy.role : "");
    const name = button("", () => (state.choose(copy), this.changed()), legendLine(copy.look), copy.label, role);
    name.ariaPressed = String(copy === state.track);
    const shown = Object.assign(element("input"), { type: "checkbox", checked: !copy.hidden, ariaLabel: `Show ${copy.label}` });
    shown.addEventListener("change", () => {
      copy.hidden = !shown.checked;
      state.version++;
      this.changed();
    });
    return element("div", "", shown, name);
  }
}

/**
 * Returns a comparison's table, with a line for each variant. It scrolls sideways.
 * @type {(table: string[][], drawn: number) => HTMLElement[]}
 */
function measuresOf([headings, ...variants], drawn) {
  const lines = variants.map(([name, ...cells], index) => {
    const first = element("td", "", index < drawn ? legendLine(variantLook(index, 0)) : "", name);
    return element("tr", "", first, ...cells.map((cell) => element("td", "", cell)));
  });
  const head = element("tr", "", ...headings.map((heading) => element("th", "", heading)));
  return [element("h2", "", counted(variants.length, "variant")), element("table", "measures", head, ...lines)];
}
