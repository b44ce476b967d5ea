// Divides an audit's floor by height, so that each part of it can be looked at with nothing over it.

/** @import { Vec } from "./vec.js" */

/**
 * @typedef {object} Storey
 * @property {number} floor the height of its lowest square
 * @property {number} ceiling the height at which a cut shows all its squares
 * @property {Vec[]} squares
 * @property {number} visited how many of them were
 */

/**
 * Returns the storeys, the lowest first. No two squares within a pawn's height of each other can be one above the other.
 * @type {(visited: Vec[], unvisited: Vec[], pawnHeight: number) => Storey[]}
 */
export function storeysOf(visited, unvisited, pawnHeight) {
  const wasVisited = new Set(visited);
  /** @type {Storey[]} */
  const storeys = [];
  for (const square of [...visited, ...unvisited].toSorted((a, b) => a[2] - b[2])) {
    if (square[2] >= (storeys.at(-1)?.floor ?? -Infinity) + 0.9 * pawnHeight) {
      storeys.push({ floor: square[2], ceiling: square[2] + 0.99 * pawnHeight, squares: [], visited: 0 });
    }
    const storey = storeys[storeys.length - 1];
    storey.squares.push(square);
    storey.visited += Number(wasVisited.has(square));
  }
  return storeys;
}

/**
 * Returns the highest storey that can be shown while most of what was visited stays in sight, as it doesn't under a roof.
 * @type {(storeys: Storey[], visited: Vec[], size: number) => number}
 */
export function highestOpen(storeys, visited, size) {
  /** @type {(square: Vec) => string} */
  const cell = ([x, y]) => `${Math.floor(x / size)} ${Math.floor(y / size)}`;
  /** @type {Map<string, number>} */
  const inSight = new Map();
  for (const square of visited) inSight.set(cell(square), Math.max(square[2], inSight.get(cell(square)) ?? -Infinity));
  const all = inSight.size;
  const roof = storeys.findIndex(({ squares }) => {
    for (const square of squares) if (square[2] > (inSight.get(cell(square)) ?? Infinity)) inSight.delete(cell(square));
    return inSight.size < all / 2;
  });
  return roof < 0 ? storeys.length - 1 : Math.max(0, roof - 1);
}
