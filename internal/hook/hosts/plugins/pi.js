// The extension for Pi. Pi loads it anew for each session, and at /reload.
import { Channel, quietly } from "./forwarder.js";

/** The fields of an event that are forwarded. The others hold results, history and the system prompt. */
const KEPT_FIELDS = new Set([
  "type", "reason", "messageType", "prompt", "toolName", "toolCallId", "parentToolCallId", "input", "isError",
  "outcome", "continue", "aborted", "kind", "willRetry",
]);

/**
 * The parts of the host's interface that are used here.
 * @typedef {{customType: string, content: string, display: boolean}} Message
 *
 * @typedef {object} PiEvent
 * @property {string} [reason]
 * @property {{content: unknown}} [message] What an extension has begun the turn with.
 * @property {object} input
 * @property {string} [parentToolCallId]
 * @property {unknown} [content]
 * @property {unknown} [structuredContent]
 * @property {object[]} [entries]
 *
 * @typedef {object} Context
 * @property {string} cwd
 * @property {string} mode
 * @property {{getSessionId(): string, getSessionFile(): string | undefined}} sessionManager
 *
 * @typedef {object} Pi
 * @property {(hook: string, handler: (event: PiEvent, context: Context) => Promise<unknown>) => void} on
 * @property {(message: Message, options: {deliverAs?: string, triggerTurn?: boolean}) => unknown} sendMessage
 */

/**
 * The session that started this process. A subagent is another Pi, so each session leaves its id in the
 * environment. What the process inherited is kept where it outlives this module, since by the next load
 * the variable names a session of this process.
 */
function inheritedSession() {
  const shared = /** @type {{lineageNodeParent?: string}} */ (globalThis);
  shared.lineageNodeParent ??= process.env.LINEAGE_PI_SESSION ?? "";
  return shared.lineageNodeParent;
}

/**
 * What every envelope says of its session.
 * @param {Context} context
 */
function describe({ sessionManager, cwd, mode }) {
  const sessionId = sessionManager.getSessionId();
  const headless = mode !== "tui";
  const inherited = inheritedSession();
  // A terminal UI is a person's, even in a tmux that an agent once started.
  const isChild = headless && inherited !== "" && inherited !== sessionId;
  return {
    sessionId,
    sessionFile: sessionManager.getSessionFile(),
    parentSessionId: isChild ? inherited : undefined,
    cwd,
    headless: headless || undefined,
  };
}

/**
 * @param {string} content
 * @returns {Message}
 */
function message(content) {
  return { customType: "lineage-node", content, display: true };
}

/** @param {Pi} pi */
export default function lineageNode(pi) {
  /** @type {ReturnType<typeof describe> | undefined} */
  let session;

  const channel = new Channel(process.pid, async () => {
    const { wake } = await channel.send({ hook: "lineage.bell", ...session, event: {} });
    if (wake) await pi.sendMessage(message(wake), { triggerTurn: true });
  });

  /**
   * @param {string} hook
   * @param {PiEvent} event
   * @param {Context} context
   */
  function send(hook, event, context) {
    session = describe(context);
    process.env.LINEAGE_PI_SESSION = session.sessionId;
    const kept = Object.fromEntries(Object.entries(event).filter(([name]) => KEPT_FIELDS.has(name)));
    // A turn that an extension begins, as a wake is, has a message in place of a prompt.
    if (typeof event.message?.content === "string") kept.prompt ??= event.message.content;
    return channel.send({ hook, ...session, event: kept });
  }

  /**
   * @param {string} hook
   * @param {(answer: import("./forwarder.js").Answer, event: PiEvent) => unknown} [apply] Gives the host's form of the answer.
   */
  function forward(hook, apply) {
    const handler = quietly(async (/** @type {PiEvent} */ event, /** @type {Context} */ context) => {
      const answer = await send(hook, event, context);
      return apply?.(answer, event);
    });
    pi.on(hook, handler);
  }

  forward("session_start", async ({ context }) => {
    if (context) await pi.sendMessage(message(context), { deliverAs: "nextTurn" });
  });
  forward("before_agent_start", ({ context }) => (context ? { message: message(context) } : undefined));
  forward("tool_call", ({ deny, args }, event) => {
    if (deny) return { block: true, reason: deny };
    Object.assign(event.input, args);
    return undefined;
  });
  forward("tool_result", async ({ context }, { content, structuredContent, parentToolCallId }) => {
    if (!context) return undefined;
    // The result of a call that another tool has made goes to that tool, and not to the model.
    if (parentToolCallId || !Array.isArray(content)) {
      await pi.sendMessage(message(context), { deliverAs: "steer" });
      return undefined;
    }
    // Pi drops the structured content unless it is given back too.
    return { content: [...content, { type: "text", text: context }], structuredContent };
  });
  forward("agent_before_settle", ({ block }, { entries = [] }) => {
    if (!block) return undefined;
    return { entries: [...entries, { type: "custom_message", ...message(block) }], continue: true };
  });
  for (const hook of ["agent_settled", "ui_prompt_start", "ui_prompt_end", "session_compact"]) forward(hook);

  const onShutdown = quietly(async (/** @type {PiEvent} */ event, /** @type {Context} */ context) => {
    channel.close();
    if (event.reason !== "reload") await send("session_shutdown", event, context);
  });
  pi.on("session_shutdown", onShutdown);
}
