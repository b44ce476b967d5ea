// The state and the steps of the chosen copy at this tick, beside another copy's.

import { byId, element, menu, refill, swatch } from "./dom.js";
import { pairedByMove } from "./match.js";
import { brief } from "./theme.js";

/** @import { Step } from "./data.js" */
/** @import { State } from "./state.js" */
/** @import { Track } from "./track.js" */

/** @typedef {number | string | undefined} Value */

/** The columns that are the page's own, and no field of a row. */
const DERIVED = /^(marks|depth|out\.[xyz])$/;
/** Fields that are left out while they are empty or zero on both sides. */
const QUIET = /^(rot\.[xy]|spin\.[xy]|input\.(pitch|jump|crouch|walk)|base|cut|events|via|correction|dropped|error_time)$/;
/** Fields in which two machines differ as a matter of course. */
const OWN_TO_A_NODE = /^(tick|time|ran|dt|cut|via|base_time|sync|error_time)$/;

/** The groups of fields, in the order shown. A field is in the last that it matches. */
const GROUPS = [/^(tick|time)$/, /^(?!tick$|time$)/, /^input\./, /^(move|ran|dropped|dt|correction|cut|events|via)/, /^extra\./];

/** @type {(name: string) => number} */
const groupOf = (name) => GROUPS.findLastIndex((group) => group.test(name));

/**
 * Writes values to three decimals or, for an exact comparison, in as many digits as show their difference.
 * @type {(values: Value[], exact: boolean) => string[]}
 */
function contrast(values, exact) {
  const short = values.map((v) => (typeof v === "number" && Math.abs(v) < 1e15 ? String(Number(v.toFixed(3))) : String(v ?? "")));
  const hides = exact && short[0] === short[1] && !Object.is(values[0], values[1]);
  if (!hides) return short;
  const rough = values.map((v) => (typeof v === "number" ? String(Number(v.toPrecision(4))) : ""));
  return rough[0] === rough[1] ? values.map((v) => (Object.is(v, -0) ? "-0" : String(v ?? ""))) : rough;
}

export class Inspector {
  #body = element("tbody");
  #note = element("p", "dim");
  #skipped = element("div", "skipped");
  #version = -1;
  #shown = "";

  /**
   * @param {State} state
   * @param {() => void} changed
   */
  constructor(state, changed) {
    this.state = state;
    this.changed = changed;
  }

  draw() {
    const { track, row, time, version, match } = this.state;
    if (!track || this.#shown === `${version} ${time}`) return;
    this.#shown = `${version} ${time}`;
    const others = match.copiesOf(track.entity).filter((copy) => copy !== track);
    const other = this.state.other ?? match.twinOf(track) ?? match.truthOf(track) ?? others[0];
    if (this.#version !== version) this.#drawHead(track, other, others);
    this.#version = version;
    const sameMove = other && pairedByMove(track, other) ? other.rowOfMove(track.numbers("move")[row]) : -1;
    this.#drawFields(track, other, sameMove >= 0 ? sameMove : (other?.rowAt(time) ?? -1), sameMove >= 0);
    this.#note.textContent = other ? `Compared ${sameMove >= 0 ? "after the same move" : other.node === track.node ? "at the same tick" : "at the same time, to three decimals"}.` : "";
    this.#drawSkipped(track, track.times[row]);
    this.#drawSteps(track, row);
  }

  /** @type {(track: Track, other: Track | undefined, others: Track[]) => void} */
  #drawHead(track, other, others) {
    const options = other && !others.includes(other) ? [other, ...others] : others;
    const head = element("tr", "", element("th"), element("th", "", swatch(track.colour), track.label));
    const choose = (/** @type {number} */ index) => {
      this.state.other = options[index];
      this.state.version++;
      this.changed();
    };
    if (other) head.append(element("th", "", menu("Compare with", options.map((t) => t.label), options.indexOf(other), choose)));
    const table = element("table", "", element("thead", "", head), this.#body);
    refill(byId("inspector"), element("h2", "", "Input and state"), this.#skipped, table, this.#note);
  }

  /** @type {(track: Track, other: Track | undefined, otherRow: number, sameMove: boolean) => void} */
  #drawFields(track, other, otherRow, sameMove) {
    const names = new Set([...track.columns, ...(other?.columns ?? [])].map(({ name }) => name));
    const blamed = this.state.findings.map(({ field }) => field);
    const lines = [];
    const twins = other?.node === track.node;
    const exact = twins || sameMove;
    let group = -1;
    for (const name of [...names].toSorted((a, b) => groupOf(a) - groupOf(b))) {
      const values = [track.value(name, this.state.row), ...(other ? [other.value(name, otherRow)] : [])];
      if (DERIVED.test(name) || values.every((v) => v === undefined || (QUIET.test(name) && (v === 0 || v === "")))) continue;
      const comparable = other && otherRow >= 0 && (twins || (!OWN_TO_A_NODE.test(name) && !values.includes(undefined)));
      const texts = contrast(values, Boolean(comparable) && exact);
      const cells = texts.map((text, i) =>
        Object.assign(element("td", typeof values[i] === "string" ? "text" : "", text), { title: String(values[i] ?? "") }),
      );
      const line = element("tr", "", element("td", "", name), ...cells);
      line.dataset.field = name;
      line.classList.toggle("differs", Boolean(comparable) && texts[0] !== texts[1]);
      line.classList.toggle("blamed", blamed.some((field) => name === field || name.startsWith(`${field}.`)));
      line.classList.toggle("group", group !== groupOf(name));
      group = groupOf(name);
      lines.push(line);
    }
    this.#body.replaceChildren(...lines);
  }

  /** @type {(track: Track, time: number) => void} */
  #drawSkipped(track, time) {
    /** @type {Map<string, string[]>} */
    const byReason = new Map();
    for (const { rules, reason, stretches } of this.state.match.skippedOf(track)) {
      if (stretches.some(([from, to]) => from <= time && time <= to)) byReason.set(reason, [...(byReason.get(reason) ?? []), ...rules]);
    }
    this.#skipped.replaceChildren(...[...byReason].map(([reason, rules]) => element("p", "", `Passed over by ${rules.join(", ")}: ${reason}.`)));
  }

  /** @type {(track: Track, row: number) => void} */
  #drawSteps(track, row) {
    const steps = this.state.match.stepsOf(track, row);
    if (!steps) return byId("steps").replaceChildren();
    const more = steps.more ? [element("p", "dim", `and ${steps.more} more`)] : [];
    return byId("steps").replaceChildren(element("h2", "", "Steps of this tick"), element("ol", "", ...steps.lines.map(stepItem)), ...more);
  }
}

/** @type {(step: Step) => HTMLElement} */
function stepItem({ step, text, values, repeat, sweep }) {
  const detail = sweep?.shape ? `hit ${sweep.shape}, normal ${sweep.normal.map(brief).join(" ")}` : values;
  const name = element("span", "dim", `${step}${repeat ? " (replayed)" : ""}: `);
  return element("li", sweep?.shape ? "hit" : "", name, text, element("code", "", detail ?? ""));
}
