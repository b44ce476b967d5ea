// Builds elements. Text only ever goes in as text nodes, so no name from a match can become markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(id: string) => HTMLCanvasElement} */
export const canvasById = (id) => /** @type {HTMLCanvasElement} */ (byId(id));

/** @type {(className: string, onClick: () => void, ...children: (Node | string)[]) => HTMLButtonElement} */
export function button(className, onClick, ...children) {
  const made = element("button", className, ...children);
  made.addEventListener("click", onClick);
  return made;
}

/** @type {(name: string, options: string[], chosen: number, onChange: (index: number) => void) => HTMLSelectElement} */
export function menu(name, options, chosen, onChange) {
  const made = element("select", "", ...options.map((text) => element("option", "", text)));
  [made.ariaLabel, made.selectedIndex] = [name, chosen];
  let pointed = false;
  made.addEventListener("pointerdown", () => (pointed = true));
  made.addEventListener("change", () => {
    onChange(made.selectedIndex);
    // After a click, the arrow keys should go back to stepping.
    if (pointed) made.blur();
  });
  return made;
}

/**
 * Replaces an element's children. If one of its controls had the focus, the one in its place gets it.
 * @type {(parent: HTMLElement, ...children: Node[]) => void}
 */
export function refill(parent, ...children) {
  const controls = () => [.../** @type {NodeListOf<HTMLElement>} */ (parent.querySelectorAll("button, input, select"))];
  const focused = controls().findIndex((control) => control === document.activeElement);
  parent.replaceChildren(...children);
  controls()[focused]?.focus();
}

/** @type {(id: string) => void} */
export function showDialog(id) {
  const dialog = /** @type {HTMLDialogElement} */ (byId(id));
  if (dialog.childElementCount) dialog.showModal();
}

/** @type {(colour: string) => HTMLElement} */
export function swatch(colour) {
  const made = element("i");
  made.style.background = colour;
  return made;
}

/**
 * Gives a canvas as many pixels as it covers on the screen.
 * @type {(canvas: HTMLCanvasElement) => void}
 */
export function fitCanvas(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.max(1, Math.round(size * devicePixelRatio)));
  if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
}

/**
 * Clears a canvas, and returns its context, which counts in CSS pixels.
 * @type {(canvas: HTMLCanvasElement, font: string) => CanvasRenderingContext2D}
 */
export function freshContext(canvas, font) {
  fitCanvas(canvas);
  // This keeps the drawing off the GPU, which is slow at long, jagged lines, and very slow where it is emulated.
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  [context.font, context.textBaseline, context.lineJoin] = [font, "middle", "round"];
  return context;
}
