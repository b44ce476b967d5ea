// Filters the triage page, keeps the filters in the address, and copies texts. Without it the page shows everything.

import { byId } from "./dom.js";

/** @typedef {{element: HTMLElement, words: string, rank: number}} Item */

const SIZES = ["tiny", "small", "medium", "large"];
/** A group shows so many of its cases until it is asked for the rest. */
const FIRST_FEW = 3;

/** @type {(root: ParentNode, selector: string) => HTMLElement[]} */
const all = (root, selector) => [.../** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll(selector))];

/** @type {(element: HTMLElement) => Item} */
function itemOf(element) {
  const heading = element.closest(".group")?.querySelector("h3");
  const parts = element.matches("article") ? all(element, "p:not(.actions)") : [element];
  const words = [heading?.title, heading?.textContent, ...parts.map((part) => part.textContent)].join(" ").toLowerCase();
  return { element, words, rank: SIZES.indexOf(element.dataset.size ?? "") };
}

class Filters {
  /** @type {Set<Element>} The groups that show all their cases. */
  #unfolded = new Set();
  #items = all(document, "[data-status]").map(itemOf);
  #addressTimer = 0;

  /** @param {HTMLElement} bar */
  constructor(bar) {
    this.fields = /** @type {HTMLInputElement[]} */ (all(bar, "[name]"));
    bar.hidden = false;
    bar.addEventListener("input", () => this.#changed());
    addEventListener("hashchange", () => this.#readAddress());
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      this.fields[0].focus();
    });
    for (const more of all(document, ".more")) more.addEventListener("click", () => this.#unfold(more));
  }

  start() {
    this.#readAddress();
  }

  #readAddress() {
    const keys = new URLSearchParams(location.hash.slice(1));
    for (const field of this.fields) {
      field.value = keys.get(field.name) ?? "";
      if (!field.value) field.value = ""; // a menu has nothing chosen after a value that it lacks
    }
    this.#apply();
  }

  #changed() {
    this.#apply();
    // Browsers refuse an address that changes at every key.
    clearTimeout(this.#addressTimer);
    const keys = new URLSearchParams(this.fields.filter(({ value }) => value).map(({ name, value }) => [name, value]));
    this.#addressTimer = setTimeout(() => history.replaceState(null, "", `#${keys}`), 150);
  }

  /** @type {(more: HTMLElement) => void} */
  #unfold(more) {
    const group = /** @type {HTMLElement} */ (more.parentElement);
    this.#unfolded.add(group);
    this.#apply();
    all(group, "article:not([hidden])")[FIRST_FEW]?.querySelector("summary")?.focus();
  }

  #apply() {
    const { text, status, rule, size } = Object.fromEntries(this.fields.map(({ name, value }) => [name, value]));
    const words = text.toLowerCase().split(/\s+/);
    /** @type {Map<Element | null, number>} */
    const matches = new Map();
    let total = 0;
    for (const item of this.#items) {
      const { dataset, parentElement: parent } = item.element;
      const fits = (!status || dataset.status === status) && (!rule || dataset.rule === rule) && item.rank >= SIZES.indexOf(size) && words.every((word) => item.words.includes(word));
      const count = (matches.get(parent) ?? 0) + Number(fits);
      matches.set(parent, count);
      total += Number(fits);
      item.element.hidden = !fits || (count > FIRST_FEW && dataset.status === "new" && !this.#unfolded.has(/** @type {Element} */ (parent)));
    }
    for (const more of all(document, ".more")) {
      const rest = (matches.get(more.parentElement) ?? 0) - FIRST_FEW;
      more.hidden = rest <= 0 || this.#unfolded.has(/** @type {Element} */ (more.parentElement));
      if (!more.hidden) more.textContent = `Show ${rest} more`;
    }
    for (const holder of all(document, "[data-holder]")) holder.hidden = !holder.querySelector("[data-status]:not([hidden])");
    byId("shown").textContent = `${total} of ${this.#items.length} shown`;
  }
}

/** @type {(button: HTMLElement) => Promise<void>} */
async function copy(button) {
  const text = /** @type {HTMLElement} */ (button.closest("article, header")?.querySelector(`[data-text="${button.dataset.copy}"]`));
  let copied = true;
  try {
    await navigator.clipboard.writeText(text.textContent);
  } catch {
    // A page that is served without TLS, or in a sandbox, has no clipboard.
    text.closest("details")?.setAttribute("open", "");
    getSelection()?.selectAllChildren(text);
    copied = document.execCommand("copy");
  }
  button.dataset.label ??= button.textContent;
  button.textContent = copied ? "Copied" : "Selected: copy it yourself";
  setTimeout(() => (button.textContent = button.dataset.label ?? ""), 1500);
}

addEventListener("click", ({ target }) => target instanceof HTMLElement && target.dataset.copy && copy(target));
if (byId("filters")) new Filters(byId("filters")).start();
performance.mark("usable");
document.body.dataset.ready = "true";
