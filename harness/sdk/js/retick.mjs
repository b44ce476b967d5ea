// retick's SDK for JavaScript. It needs no package: serve runs in Node.js, and MoveLog in a browser too.
//
// Lengths are in your own units and axes, as your hello's space says, and a position is the pawn's feet. Times are in
// seconds and angles in degrees. Every number crosses with all its bits. docs/reference/protocol.md has each key's meaning.

/** @typedef {[number, number, number]} Point */

/**
 * A setting, or an input of your own. A default of true or false makes it a switch.
 * @typedef {{name: string, default: number | boolean, min?: number, max?: number, whole?: boolean, doc?: string}} Setting
 */

const limitNames = /** @type {const} */ ([
  "radius",
  "height",
  "crouch_height",
  "max_speed",
  "fly_speed",
  "swim_speed",
  "jump_speed",
  "gravity",
  "terminal_speed",
  "max_slope",
  "max_step",
  "floor_gap",
  "skin",
  "tick_hz",
  "grid",
  "extent",
]);

/**
 * What a mover says of itself.
 * @typedef {object} Hello
 * @property {string} name
 * @property {string} [version]
 * @property {{unit?: number, up?: "y" | "z", handed?: "left" | "right"}} [space] unit is the centimetres in one of yours
 * @property {"capsule" | "box"} [shape]
 * @property {Partial<Record<(typeof limitNames)[number], number | string>>} [limits] a setting of a limit's name gives it too
 * @property {("triangles" | "moving_boxes" | "water" | "triggers" | "no_step_boxes" | "solid_pawns")[]} [accepts]
 * @property {boolean} [one_sided] the backs of triangles don't collide
 * @property {Setting[]} [settings]
 * @property {Setting[]} [inputs]
 * @property {Event["kind"][]} [events] the kinds that your pawn's apply handles
 * @property {string[]} [modes] modes of your own
 * @property {string[]} [notices] notices of your own
 * @property {boolean} [save] false runs the server alone, and never calls save or restore
 */

/**
 * @typedef {object} Box
 * @property {Point} min
 * @property {Point} max
 * @property {string} [name]
 * @property {"solid" | "water" | "trigger"} [kind]
 * @property {boolean} [step_up] false makes it a wall, however low
 * @property {number} [spin] in degrees a second, counter-clockwise as seen from above
 * @property {{time: number, offset: Point}[]} [path] see boxOffset
 */

/**
 * @typedef {object} Level
 * @property {Record<string, number>} settings a switch is 0 or 1
 * @property {number[]} triangles nine numbers for each
 * @property {Box[]} boxes
 */

/**
 * @typedef {object} Pose
 * @property {Point} pos
 * @property {Point} vel
 * @property {string} [mode] "walking", "falling", "flying", "swimming", or one of your own
 * @property {number} [yaw]
 * @property {string} [base] the name of the box or pawn that it stands on
 * @property {number} [height]
 * @property {number} [cap]
 * @property {Record<string, number | boolean | string>} [extra] values of your own, for rows and goldens
 */

/**
 * @typedef {{kind: "teleport", at: Point} | {kind: "impulse", velocity: Point}
 *   | {kind: "fly" | "weapon_penalty", value: number}
 *   | {kind: "buff", buff: {acceleration: number, speed: number, seconds: number}}} Event
 */

/**
 * What you write.
 * @template [State=unknown]
 * @typedef {{
 *   step(move: Move): void,
 *   pose(): Pose,
 *   save(): State,
 *   restore(state: State): void,
 *   apply?(event: Event): void,
 *   free?(): void,
 * }} Pawn save returns plain data that holds all that a later step depends on
 */

/** One move: the input, and lists that the step may add to. */
export class Move {
  dt = 0;
  /** The match time at which the move ends. It places moving boxes. */
  time = 0;
  /** @type {Point} The horizontal direction asked for, of length 0 to 1. */
  wish = [0, 0, 0];
  forward = 0;
  right = 0;
  /** Yaw 0 faces +X, and grows counter-clockwise as seen from above. */
  yaw = 0;
  pitch = 0;
  jump = false;
  crouch = false;
  walk = false;
  /** @type {Record<string, number | boolean>} */
  inputs = {};
  /** @type {{pawn: string, pos: Point, height: number}[]} The solid pawns that are in the way. */
  others = [];

  /** @type {Point[]} Add the corners of a path that isn't straight. */
  via = [];
  /** @type {{kind: string, other?: string}[]} Add what happened, such as "begin-touch" with a trigger's name. */
  notices = [];
  /** @type {{step: string, text: string, values?: Pose["extra"]}[] | undefined} Set if explain wants lines added. */
  trace;

  /** @param {Partial<Move>} input */
  constructor(input) {
    Object.assign(this, input);
  }
}

/**
 * Returns how far along its path a box has got at a match time. It has also turned by spin × time about its centre.
 * @type {(box: Box, time: number) => Point}
 */
export function boxOffset({ path = [] }, time) {
  if (path.length === 0) return [0, 0, 0];
  const last = path[path.length - 1];
  if (last.time <= 0) return last.offset;
  const now = time % last.time;
  const next = path.findIndex((waypoint) => waypoint.time > now);
  if (next <= 0) return path[0].offset;
  const [from, to] = [path[next - 1], path[next]];
  const share = (now - from.time) / (to.time - from.time);
  return /** @type {Point} */ (from.offset.map((x, axis) => x + (to.offset[axis] - x) * share));
}

/**
 * Answers retick until it has finished. An exception ends the program, which retick reports as a crash.
 * @template State
 * @param {Hello} hello
 * @param {(level: Level, at: Point) => Pawn<State>} spawn
 * @param {object} [options]
 * @param {(level: Level) => void} [options.load] builds your world, in place of the last
 * @param {string} [options.attach] the FILE of --mover attach:FILE, for a program that retick did not start
 */
export async function serve(hello, spawn, { load, attach } = {}) {
  const fs = await import("node:fs");
  const invitation = attach ? fs.readFileSync(attach, "utf8") : process.env.RETICK_CONNECT;
  const server = new Server(hello, spawn, load);
  try {
    if (invitation) await serveSocket(server, invitation);
    else serveStandardInput(server, fs);
  } finally {
    server.reset();
  }
}

/** @type {(server: {feed(text: string): string}, invitation: string) => Promise<void>} */
async function serveSocket(server, invitation) {
  const [address, token] = invitation.trim().split(" ");
  const { connect } = await import("node:net");
  const socket = connect({ host: "127.0.0.1", port: Number(address.split(":")[1]), noDelay: true });
  socket.setEncoding("utf8").write(`${token}\n`);
  for await (const text of socket) socket.write(server.feed(text));
}

/**
 * Blocking calls cost far less than streams do.
 * @type {(server: {feed(text: string): string}, fs: typeof import("node:fs")) => void}
 */
function serveStandardInput(server, fs) {
  const [buffer, decoder] = [Buffer.alloc(1 << 16), new TextDecoder()];
  for (;;) {
    const size = whenReady(() => fs.readSync(0, buffer));
    if (size === 0) return;
    const reply = Buffer.from(server.feed(decoder.decode(buffer.subarray(0, size), { stream: true })));
    for (let sent = 0; sent < reply.length; ) sent += whenReady(() => fs.writeSync(1, reply, sent));
  }
}

/**
 * Repeats a call on a pipe that Node.js has made non-blocking, as it does once process.stdin or console is used.
 * @param {() => number} transfer
 */
function whenReady(transfer) {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      const { code } = /** @type {NodeJS.ErrnoException} */ (error);
      if (code === "EOF") return 0;
      if (code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 0.1);
    }
  }
}

/** @template State */
class Server {
  /** @type {Map<string, Pawn<State>>} */
  #pawns = new Map();
  /** @type {Level} */
  #level = { settings: {}, triangles: [], boxes: [] };
  #unread = "";

  /**
   * @param {Hello} hello
   * @param {(level: Level, at: Point) => Pawn<State>} spawn
   * @param {((level: Level) => void) | undefined} load
   */
  constructor(hello, spawn, load) {
    this.hello = hello;
    this.spawn = spawn;
    this.load = load;
  }

  /**
   * Takes the next piece of input, and returns the reply once a request is whole. Only one is sent at a time.
   * @param {string} text
   */
  feed(text) {
    this.#unread += text;
    if (!text.endsWith("\n")) return "";
    const request = JSON.parse(this.#unread);
    this.#unread = "";
    return `{"reply":${request.id}${this.#answer(request)}}\n`;
  }

  /**
   * Returns the members of a reply, each after a comma.
   * @param {{op: string, pawn: string, at: Point, state: State, moves: (Move & {pawn: string})[], trace?: boolean,
   *   numbers: number[]} & Level & Event} request
   */
  #answer(request) {
    const pawn = this.#pawns.get(request.pawn);
    switch (request.op) {
      case "step":
        return `,"poses":[${request.moves.map((move) => this.#step(move, request.trace))}]`;
      case "hello":
        return `,${describe(this.hello).slice(1, -1)}`;
      case "echo":
        return `,"numbers":${exact(request.numbers)}`;
      case "level":
        for (const name in request.settings) request.settings[name] = Number(request.settings[name]);
        this.#level = { settings: request.settings, triangles: request.triangles, boxes: request.boxes };
        this.load?.(this.#level);
        return "";
      case "reset":
        this.reset();
        return "";
      case "spawn":
        pawn?.free?.();
        this.#pawns.set(request.pawn, this.spawn(this.#level, request.at));
        break;
      case "save":
        return `,"state":${exact(pawn?.save())}`;
      case "restore":
        pawn?.restore(request.state);
        break;
      case "event":
        if (!pawn?.apply) return `,"error":"the hello lists events, and the pawn has no apply"`;
        pawn.apply(request);
        break;
      default:
        return `,"error":"this SDK doesn't know that request"`;
    }
    return `,"pose":${exact(this.#pawns.get(request.pawn)?.pose())}`;
  }

  /** @type {(input: Move & {pawn: string}, trace: boolean | undefined) => string} */
  #step(input, trace) {
    const move = new Move(input);
    if (trace) move.trace = [];
    return stepped(/** @type {Pawn<State>} */ (this.#pawns.get(input.pawn)), move);
  }

  reset() {
    for (const pawn of this.#pawns.values()) pawn.free?.();
    this.#pawns.clear();
  }
}

/** Records the moves of a running game, as the lines of a file whose name ends in .moves.jsonl. */
export class MoveLog {
  /** @type {Map<string, string>} Each pawn's state after its latest move. */
  #states = new Map();
  /** The moves since all states were written. */
  #unsaved = 0;
  #write;

  /**
   * @param {(line: string) => void} write such as (line) => fs.writeSync(file, line)
   * @param {Hello} hello
   * @param {Level} level what the game's world holds, from which a mover can build one like it
   */
  constructor(write, hello, { settings, triangles, boxes }) {
    this.#write = write;
    write(`{"move_log":1,"hello":${describe(hello)}}\n`);
    write(`{"level":${exact({ settings, triangles, boxes })}}\n`);
  }

  /**
   * Call this in place of pawn.step. If the game has changed the pawn since its last move, that is recorded too.
   * @type {(name: string, pawn: Pawn, move: Move) => void}
   */
  step(name, pawn, move) {
    if (++this.#unsaved > 120 * this.#states.size) {
      for (const [other, state] of this.#states) this.#write(`{"save":${exact(other)},"state":${state}}\n`);
      this.#unsaved = 0;
    }
    const before = exact(pawn.save());
    if (before !== this.#states.get(name)) {
      this.#write(`{"set":${exact(name)},"state":${before},"pose":${exact(pawn.pose())}}\n`);
    }
    const input = exact({ ...move, pawn: name, via: undefined, notices: undefined, trace: undefined });
    Object.assign(move, { via: [], notices: [] });
    this.#write(`{"move":${input},"pose":${stepped(pawn, move)}}\n`);
    this.#states.set(name, exact(pawn.save()));
  }

  /** @param {string} name a pawn that is gone */
  leave(name) {
    if (this.#states.delete(name)) this.#write(`{"leave":${exact(name)}}\n`);
  }
}

/**
 * Runs a move, and returns the pose after it as JSON.
 * @type {(pawn: Pawn, move: Move) => string}
 */
function stepped(pawn, move) {
  pawn.step(move);
  let text = exact(pawn.pose()).slice(0, -1);
  if (move.via.length > 0) text += `,"via":${exact(move.via)}`;
  if (move.notices.length > 0) text += `,"notices":${exact(move.notices)}`;
  if (move.trace) text += `,"trace":${exact(move.trace)}`;
  return `${text}}`;
}

/** @param {Hello} hello */
function describe(hello) {
  const given = limitNames.filter((limit) => hello.settings?.some(({ name }) => name === limit));
  const limits = { ...Object.fromEntries(given.map((name) => [name, name])), ...hello.limits };
  return exact({ protocol: 1, save: true, echo: true, ...hello, limits });
}

/**
 * JSON.stringify, except that it keeps −0 and the infinities, and takes typed arrays for lists.
 * @param {unknown} value
 * @returns {string}
 */
function exact(value) {
  if (typeof value === "number") {
    if (Number.isFinite(value)) return Object.is(value, -0) ? "-0" : `${value}`;
    return Number.isNaN(value) ? "null" : `${Math.sign(value)}e999`;
  }
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  if (Array.isArray(value)) return `[${value.map(exact)}]`;
  if (ArrayBuffer.isView(value)) return exact([.../** @type {Float64Array} */ (value)]);
  if (value instanceof Map || value instanceof Set) throw new TypeError("retick takes plain data: turn a Map or Set into a list");
  let members = "";
  for (const [key, member] of Object.entries(value)) {
    if (member !== undefined) members += `,${JSON.stringify(key)}:${exact(member)}`;
  }
  return `{${members.slice(1)}}`;
}
