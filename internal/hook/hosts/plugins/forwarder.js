// What both plugins share: running the forwarder, and watching a root's bell.
import { spawn } from "node:child_process";
import { watch } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** The forwarder's argument vector. @type {string[]} */
const COMMAND = [];

/** The forwarder gives up by itself after a second. This is for one that hangs. */
const DEADLINE_MS = 1500;
/** How long a hook waits for the one before it. Past that, order gives way to the host's time. */
const ORDER_MS = 500;
/** How long a pipe or a watcher is given to tell of what has already happened. */
const SETTLE_MS = 25;
const MAX_ANSWER_LENGTH = 1 << 22;

/**
 * @typedef {object} Answer
 * @property {string} [context] Text for the model.
 * @property {string} [deny] Why the tool must not run.
 * @property {object} [args] Arguments to add to the tool's.
 * @property {string} [block] Why the agent must not stop yet.
 * @property {string} [watch] The path of the session's bell.
 * @property {string} [wake] The text with which to begin a turn.
 */

/**
 * Waits for work, but no longer than a limit, and whether or not it fails.
 * @param {Promise<unknown>} work
 * @param {number} limitMs
 * @returns {Promise<void>}
 */
export function waitAtMost(work, limitMs) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, limitMs);
    timer.unref();
    const finish = () => {
      clearTimeout(timer);
      resolve();
    };
    work.then(finish, finish);
  });
}

/**
 * Makes a handler's failure silent, since a host may end the turn or the process over it.
 * @template {unknown[]} Arguments
 * @template Result
 * @param {(...args: Arguments) => Result | Promise<Result>} handler
 * @returns {(...args: Arguments) => Promise<Result | undefined>}
 */
export function quietly(handler) {
  return async (...args) => {
    try {
      return await handler(...args);
    } catch {
      return undefined;
    }
  };
}

/**
 * @param {string} printed
 * @returns {Answer}
 */
function readAnswer(printed) {
  const fields = JSON.parse(printed);
  /** @param {string} name */
  const text = (name) => (typeof fields[name] === "string" ? fields[name] : undefined);
  const args = fields.args?.constructor === Object ? fields.args : undefined;
  return { context: text("context"), deny: text("deny"), block: text("block"), watch: text("watch"), wake: text("wake"), args };
}

/**
 * @param {object} envelope
 * @param {number | undefined} hostPid
 * @returns {Promise<Answer>}
 */
async function runForwarder(envelope, hostPid) {
  const payload = JSON.stringify(envelope);
  const [path, ...args] = COMMAND;
  const program = path.startsWith("~/") ? join(homedir(), path.slice(2)) : path;
  const env = { ...process.env };
  delete env.LINEAGE_HOST_PID;
  if (hostPid) env.LINEAGE_HOST_PID = String(hostPid);

  const child = spawn(program, args, { env, stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
  const ended = new Promise((resolve) => child.on("close", resolve).on("error", resolve));
  let printed = "";
  child.stdout.setEncoding("utf8");
  child.stdout.on("data", (text) => {
    if (printed.length < MAX_ANSWER_LENGTH) printed += text;
  });
  child.stdout.on("error", () => {});
  child.stdin.on("error", () => {});
  child.stdin.end(payload);

  await waitAtMost(ended, DEADLINE_MS);
  child.kill("SIGKILL");
  // A busy host runs late timers before it reads pipes, and what was printed is already spent.
  await waitAtMost(ended, SETTLE_MS);
  child.stdin.destroy();
  child.stdout.destroy();
  return readAnswer(printed);
}

/** One session's way to the node. */
export class Channel {
  /** The newest hook, until it is answered. @type {Promise<unknown>} */
  newest = Promise.resolve();
  /** @type {{path: string, watcher: import("node:fs").FSWatcher} | undefined} */
  bell;
  /** @type {NodeJS.Timeout | undefined} */
  ringTimer;
  closed = false;

  /**
   * @param {number | undefined} hostPid The host's process, if the session ends with it.
   * @param {() => Promise<void>} onRing
   */
  constructor(hostPid, onRing) {
    this.hostPid = hostPid;
    this.onRing = quietly(onRing);
  }

  /**
   * Forwards a hook after those sent before it. Any failure is an empty answer.
   * @param {object | Promise<object>} envelope
   * @returns {Promise<Answer>}
   */
  send(envelope) {
    const answer = Promise.all([envelope, waitAtMost(this.newest, ORDER_MS)])
      .then(([ready]) => runForwarder(ready, this.hostPid))
      .then((answered) => {
        if (answered.watch) this.watchBell(answered.watch);
        return answered;
      })
      .catch(() => ({}));
    this.newest = answer;
    return answer;
  }

  /** @param {string} path */
  watchBell(path) {
    if (this.closed || this.bell?.path === path) return;
    this.forgetBell();
    try {
      const watcher = watch(path, { persistent: false }, (kind) => this.bellChanged(kind));
      watcher.on("error", () => this.forgetBell());
      this.bell = { path, watcher };
    } catch {
      // The rest of the answer still counts, and the next one that names the bell tries again.
    }
  }

  /** @param {string} kind */
  bellChanged(kind) {
    // A watcher follows the file and not its name, so one that was removed or replaced needs a new watcher.
    const path = this.bell?.path;
    if (kind === "rename" && path) {
      this.forgetBell();
      this.watchBell(path);
    }
    if (!this.bell) return;
    // One write can be reported several times.
    clearTimeout(this.ringTimer);
    this.ringTimer = setTimeout(this.onRing, SETTLE_MS);
    this.ringTimer.unref();
  }

  forgetBell() {
    clearTimeout(this.ringTimer);
    this.bell?.watcher.close();
    this.bell = undefined;
  }

  /** Ends the watch for good. Hooks that are under way still go out. */
  close() {
    this.closed = true;
    this.forgetBell();
  }
}
