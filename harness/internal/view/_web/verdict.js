// The head of the page: the verdict, what it rests on, and what the page leaves out.

import { button, byId, element, showDialog } from "./dom.js";
import { grouped } from "./theme.js";

/** @import { Manifest, Rule } from "./data.js" */

/** @type {(rule: Rule) => HTMLElement} */
function ruleLine({ rule, status, reason, rows, passed_over: over = [] }) {
  const why = over.map((p) => `${p.reason} (${grouped(p.rows)})`).join("; ") || (reason ?? "");
  const cells = [rule, status, grouped(rows), grouped(over.reduce((sum, p) => sum + p.rows, 0)), why];
  const line = element("tr", "", ...cells.map((cell) => element("td", "", cell)));
  line.dataset.result = status;
  return line;
}

/** @type {(manifest: Manifest) => void} */
export function drawHead({ title, index, verdict, warnings = [], notes = [] }) {
  byId("title").textContent = title;
  if (index) byId("title").before(Object.assign(element("a", "", "← report"), { href: index }));
  byId("notes").replaceChildren(...warnings.map((text) => element("span", "warning", `Warning: ${text}. `)), notes.join(" "));
  if (!verdict) return;
  const word = element("b", "verdict", verdict.word);
  word.dataset.word = verdict.word;
  byId("verdict").replaceChildren(word, element("span", "dim", verdict.basis));
  const rules = verdict.rules.filter(({ status }) => status !== "off");
  if (!rules.length) return;
  byId("verdict").append(button("", () => showDialog("rules"), "Rules"));
  const head = element("tr", "", ...["rule", "result", "rows judged", "passed over", "why not judged"].map((text) => element("th", "", text)));
  byId("rules").replaceChildren(element("h2", "", "What the rules judged"), element("table", "measures rules", head, ...rules.map(ruleLine)));
}
