// The plugin for OpenCode and Kilo. They call every export of a plugin's file, so it has only one.
import { randomBytes } from "node:crypto";
import { isMainThread } from "node:worker_threads";
import { Channel, quietly, waitAtMost } from "./forwarder.js";

/** How long a hook waits for the host to say who a resumed session's parent is. */
const LOOKUP_MS = 500;
const OUR_SERVER = "lineage";
const SERVING_COMMANDS = ["serve", "web", "acp"];
const HEADLESS_COMMANDS = ["run", ...SERVING_COMMANDS];
/** The tool that runs a script, which may call other tools. */
const SCRIPT_TOOL = "execute";

/**
 * The parts of the host's interface that are used here.
 * @typedef {{id: string, parentID?: string}} SessionInfo
 * @typedef {{agent?: string, model?: {providerID: string, modelID: string}, variant?: string}} Choices
 * @typedef {{type: string, text?: string, synthetic?: boolean, id?: string, sessionID?: string, messageID?: string}} Part
 * @typedef {{tool: string, sessionID: string, callID: string}} Call
 * @typedef {{output?: unknown, content?: unknown, metadata?: unknown}} ToolResult
 * @typedef {{message: Choices & {id: string}, parts: Part[]}} Prompt
 *
 * @typedef {object} Client
 * @property {object} session
 * @property {(request: {path: {id: string}}) => Promise<{data?: SessionInfo}>} session.get
 * @property {(request: {path: {id: string}, body: Choices & {parts: Part[]}}) => Promise<unknown>} session.promptAsync
 *
 * @typedef {{client: Client, directory: string, worktree: string}} Host
 *
 * @typedef {object} EventProperties
 * @property {string} sessionID
 * @property {SessionInfo} info
 * @property {Call & {type: string, state?: {status: string}}} part
 * @property {{name: string}} [error]
 * @property {string} id A request's, when it is made.
 * @property {string} requestID A request's, when it is answered.
 * @property {object} [tool] The call that a request is about.
 */

/** The subcommand that runs without a terminal UI, if any. That UI keeps its plugins in a worker. */
function headlessCommand() {
  if (!isMainThread) return undefined;
  return process.argv.slice(2).find((word) => HEADLESS_COMMANDS.includes(word));
}

/** The host sorts a message's parts by id: 48 bits of time and count, then random characters. */
function lastPartID() {
  const time = BigInt.asUintN(48, BigInt(Date.now() + 1) << 12n);
  return "prt_" + time.toString(16).padStart(12, "0") + randomBytes(7).toString("hex");
}

/**
 * @param {ToolResult | undefined} result
 * @returns {((text: string) => void) | undefined} What adds text to the result, if it has a place for any.
 */
function placeIn(result) {
  if (typeof result?.output === "string") return (text) => (result.output += "\n\n" + text);
  // The host cuts the end off a long MCP result after this hook, so the text goes first.
  const content = result?.content;
  if (Array.isArray(content)) return (text) => content.unshift({ type: "text", text });
  return undefined;
}

/** A root or a subagent. */
class Session {
  /** Empty for a root, and null while unknown. @type {string | null} */
  parentID = null;
  /** @type {Promise<void> | undefined} */
  lookup;
  /** What the newest prompt ran with. @type {Choices} */
  choices = {};
  /** What ended the turn, if it did not finish. @type {{name: string} | undefined} */
  error;
  /** The tools of the open calls, by call id. @type {Map<string, string>} */
  calls = new Map();
  /** The calls that permissions and questions are about, by request id. @type {Map<string, object | undefined>} */
  requests = new Map();
  /** Context that waits for a result which the model will see. @type {string[]} */
  unshown = [];

  /**
   * @param {Host} host
   * @param {string} id
   */
  constructor(host, id) {
    const command = headlessCommand();
    const isShared = SERVING_COMMANDS.includes(command ?? "");
    this.host = host;
    this.id = id;
    this.headless = command ? true : undefined;
    this.channel = new Channel(isShared ? undefined : process.pid, () => this.answerBell());
  }

  /**
   * @param {string} hook
   * @param {object} input
   * @param {object} [output]
   */
  send(hook, input, output) {
    const { directory, worktree } = this.host;
    const envelope = { hook, directory, worktree, headless: this.headless, input, output };
    return this.channel.send(this.findParent().then(() => ({ ...envelope, parentID: this.parentID })));
  }

  /** Only the first hook waits for a slow answer. After a failure, the next hook asks again. */
  async findParent() {
    if (this.parentID !== null) return;
    const ask = quietly(() => this.host.client.session.get({ path: { id: this.id } }));
    this.lookup ??= waitAtMost(
      ask().then((response) => {
        if (response?.data?.id === this.id) this.parentID = response.data.parentID ?? "";
        this.lookup = undefined;
      }),
      LOOKUP_MS,
    );
    await this.lookup;
  }

  async answerBell() {
    const { wake } = await this.send("lineage.bell", { sessionID: this.id });
    if (!wake) return;
    const body = { ...this.choices, parts: [{ type: "text", text: wake }] };
    await this.host.client.session.promptAsync({ path: { id: this.id }, body });
  }

  /**
   * @param {Choices} input
   * @param {Prompt} prompt
   */
  async prompted(input, { message, parts }) {
    this.error = undefined;
    this.choices = { agent: message.agent, model: message.model, variant: input.variant };
    // Synthetic parts hold the text of attached files.
    const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
    const { context } = await this.send("chat.message", input, {
      message: { id: message.id, agent: message.agent, model: message.model },
      parts: typed.map(({ type, text }) => ({ type, text })),
    });
    const text = this.takeUnshown(context);
    if (text) parts.push({ id: lastPartID(), sessionID: this.id, messageID: message.id, type: "text", text, synthetic: true });
  }

  /**
   * @param {Call} call
   * @param {object} args
   */
  toolStarts(call, args) {
    this.error = undefined;
    this.calls.set(call.callID, call.tool);
    return this.send("tool.execute.before", call, { args });
  }

  /**
   * @param {Call} call
   * @param {ToolResult | undefined} result
   */
  async toolEnded(call, result) {
    const show = placeIn(result);
    if (!show) return this.toolFailed(call);
    this.calls.delete(call.callID);
    const kept = call.tool === "task" ? { metadata: result?.metadata } : {};
    const { context } = await this.send("tool.execute.after", call, kept);
    if (this.isInScript(call)) {
      if (context) this.unshown.push(context);
      return;
    }
    const text = this.takeUnshown(context);
    if (text) show(text);
  }

  /**
   * Calls that were never seen to start are passed over: a fork tells again of all its history.
   * @param {Call} call
   */
  async toolFailed({ tool, sessionID, callID }) {
    if (this.calls.delete(callID)) await this.send("tool.execute.error", { tool, sessionID, callID });
  }

  /**
   * The result of a script's call goes to the script, and not to the model.
   * @param {Call} call
   */
  isInScript(call) {
    return [...this.calls].some(([id, tool]) => tool === SCRIPT_TOOL && call.callID.startsWith(id + "/"));
  }

  /** @param {string | undefined} context */
  takeUnshown(context) {
    return [...this.unshown.splice(0), context].filter(Boolean).join("\n\n");
  }
}

/** @param {Host} host */
export const LineageNode = async (host) => {
  /** @type {Map<string, Session>} */
  const sessions = new Map();
  /** How the tools of the other MCP servers begin. @type {string[]} */
  let otherPrefixes = [];

  /** @param {string} id */
  function session(id) {
    const found = sessions.get(id) ?? new Session(host, id);
    sessions.set(id, found);
    return found;
  }

  /** @param {{event: {type: string, properties: EventProperties}}} published */
  function onEvent({ event: { type, properties } }) {
    const { sessionID, info, part } = properties;
    switch (type) {
      case "session.created":
      case "session.deleted":
        session(info.id).parentID = info.parentID ?? "";
        session(info.id).send(type, { sessionID: info.id, info: { ...info, summary: undefined, revert: undefined } });
        if (type === "session.deleted") session(info.id).channel.close();
        break;
      case "message.part.updated":
        if (part.type === "tool" && part.state?.status === "error") sessions.get(part.sessionID)?.toolFailed(part);
        break;
      case "permission.asked":
      case "question.asked":
        session(sessionID).requests.set(properties.id, properties.tool);
        session(sessionID).send(type, { ...properties, metadata: undefined });
        break;
      case "permission.replied":
      case "question.replied":
      case "question.rejected": {
        const { requests } = session(sessionID);
        session(sessionID).send(type, { ...properties, answers: undefined, tool: requests.get(properties.requestID) });
        requests.delete(properties.requestID);
        break;
      }
      case "session.error":
        if (sessionID) session(sessionID).error = { name: properties.error?.name ?? "UnknownError" };
        break;
      case "session.idle":
        // The error stays until work goes on, since a failed turn can be reported idle twice.
        session(sessionID).send(type, { sessionID, error: session(sessionID).error });
        break;
      case "session.compacted":
        session(sessionID).error = undefined;
        session(sessionID).send(type, { sessionID });
        break;
    }
  }

  const beforeTool = quietly(async (/** @type {Call} */ call, /** @type {{args: object}} */ { args }) => {
    const answer = await session(call.sessionID).toolStarts(call, args);
    if (answer.deny) return answer.deny;
    // The name lineage_graph_find may be the tool find of a server lineage_graph.
    if (!otherPrefixes.some((prefix) => call.tool.startsWith(prefix))) Object.assign(args, answer.args);
    return undefined;
  });

  return {
    config: quietly((/** @type {{mcp?: object}} */ config) => {
      const others = Object.keys(config.mcp ?? {}).filter((name) => name !== OUR_SERVER);
      otherPrefixes = others.map((name) => name.replace(/[^\w-]/g, "_") + "_");
    }),
    event: quietly(onEvent),
    "chat.message": quietly((/** @type {Choices & {sessionID: string}} */ input, /** @type {Prompt} */ prompt) =>
      session(input.sessionID).prompted(input, prompt),
    ),
    "tool.execute.before": async (/** @type {Call} */ call, /** @type {{args: object}} */ output) => {
      const denial = await beforeTool(call, output);
      if (denial) throw new Error(denial); // the host's only way to refuse a call
    },
    "tool.execute.after": quietly((/** @type {Call} */ call, /** @type {ToolResult | undefined} */ result) =>
      session(call.sessionID).toolEnded(call, result),
    ),
    "experimental.session.compacting": quietly((/** @type {{sessionID: string}} */ { sessionID }) => {
      session(sessionID).send("session.compacting", { sessionID });
    }),
    "shell.env": quietly((/** @type {{sessionID?: string}} */ input, /** @type {{env: Record<string, string>}} */ output) => {
      if (input.sessionID) output.env.LINEAGE_OPENCODE_SESSION = input.sessionID;
    }),
    // A headless run exits as soon as it is idle, when the hook that says so is still under way.
    dispose: quietly(async () => {
      const channels = [...sessions.values()].map(({ channel }) => channel);
      for (const channel of channels) channel.close();
      await Promise.all(channels.map((channel) => channel.newest));
    }),
  };
};
