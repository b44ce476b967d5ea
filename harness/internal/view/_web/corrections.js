// The list of every player's corrections, with the size and the cause that explain gives.

import { button, byId, element } from "./dom.js";
import { causeOf } from "./match.js";
import { brief, counted } from "./theme.js";

/** @import { Correction } from "./data.js" */
/** @import { State } from "./state.js" */

/** @type {(c: Correction) => string} */
function storyOf(c) {
  const [from, to] = (c.seen ?? []).map((time) => time.toFixed(3));
  const cause = c.seen ? `The server saw its cause ${from === to ? `at ${from} s` : `from ${from} to ${to} s`}. ` : "";
  const applied = c.node === "server" ? "No client's row shows it" : `The client applied it at ${c.shown.toFixed(3)} s`;
  return `${cause}Issued at the server's tick ${c.tick} (${c.time.toFixed(3)} s), after move ${c.move}. ${applied}.`;
}

export class Corrections {
  #story = element("p", "dim");
  /** @type {HTMLElement | undefined} */
  #marked;

  /**
   * @param {State} state
   * @param {() => void} changed
   */
  constructor(state, changed) {
    const { corrections } = state.match;
    this.state = state;
    this.lines = corrections.map((c, index) => {
      const cells = [`${c.entity} #${c.number}`, `${c.shown.toFixed(2)} s`, `${brief(c.size)} cm`, causeOf(c)];
      const line = button("", () => (state.visitCorrection(c), changed()), ...cells.map((text) => element("span", "", text)));
      // Tab stops at one line only, since there may be thousands. The keys c and C go through them.
      return Object.assign(line, { title: causeOf(c), tabIndex: index ? -1 : 0 });
    });
    if (!corrections.length) return;
    const heading = element("h2", "", counted(corrections.length, "correction"), element("span", "keys", element("kbd", "", "c"), " next"));
    byId("corrections").replaceChildren(heading, element("div", "", ...this.lines), this.#story);
  }

  draw() {
    const { correction, match } = this.state;
    const line = correction && this.lines[match.corrections.indexOf(correction)];
    if (line === this.#marked) return;
    if (this.#marked) this.#marked.ariaPressed = "false";
    this.#marked = line;
    this.#story.textContent = correction ? storyOf(correction) : "";
    if (!line) return;
    line.ariaPressed = "true";
    line.scrollIntoView({ block: "nearest" });
  }
}
