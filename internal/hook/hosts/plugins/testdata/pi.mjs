import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { test } from "node:test";
import { BROKEN, calls, load, newFile, plan, sent, until } from "./common.mjs";

const note = (content) => ({ customType: "lineage-node", content, display: true });

async function start({ variant = "patient", id = "s", mode = "tui" } = {}) {
  const [handlers, messages] = [{}, []];
  const lineageNode = (await load(variant)).default;
  lineageNode({ on: (hook, handler) => (handlers[hook] = handler), sendMessage: (...args) => messages.push(args) });
  const context = { cwd: "/d", mode, sessionManager: { getSessionId: () => id, getSessionFile: () => "/f" } };
  return { handlers, messages, fire: (type, event = {}) => handlers[type](Object.assign(event, { type }), context) };
}

test("only a session that another process has started is a child", async () => {
  for (const [inherited, mode, want] of [[undefined, "rpc", []], ["p", "json", ["p", "p"]], ["p", "tui", []], ["a", "rpc", ["a"]]]) {
    plan();
    delete globalThis.lineageNodeParent;
    delete process.env.LINEAGE_PI_SESSION;
    if (inherited) process.env.LINEAGE_PI_SESSION = inherited;
    for (const id of ["a", "b"]) await (await start({ id, mode })).fire("session_start");
    assert.deepEqual(sent().map((e) => e.parentSessionId).filter(Boolean), want);
    assert.deepEqual([process.env.LINEAGE_PI_SESSION, sent()[0].headless], ["b", mode === "tui" ? undefined : true]);
  }
});

test("each answer takes the host's form, and bulk is not sent", async () => {
  const context = { answer: { context: "note" } };
  plan({ session_start: context, before_agent_start: context, tool_result: context,
    tool_call: { answer: { args: { lineage_call: "x" } } }, agent_before_settle: { answer: { block: "wait" } } });
  const { fire, messages } = await start();
  await fire("session_start");
  assert.deepEqual(await fire("before_agent_start", { prompt: "hi", systemPrompt: "BULK", images: ["BULK"] }), { message: note("note") });
  const input = { a: 1 };
  assert.equal(await fire("tool_call", { input }), undefined);
  assert.deepEqual(input, { a: 1, lineage_call: "x" });
  assert.deepEqual(await fire("tool_result", { toolName: "bash", content: ["BULK"], structuredContent: "BULK", isError: true }),
    { content: ["BULK", { type: "text", text: "note" }], structuredContent: "BULK" });
  assert.equal(await fire("tool_result", { content: [], parentToolCallId: "script" }), undefined);
  assert.equal(await fire("tool_result"), undefined);
  assert.deepEqual(await fire("agent_before_settle", { entries: ["BULK"] }),
    { entries: ["BULK", { type: "custom_message", ...note("wait") }], continue: true });
  assert.deepEqual(messages, ["nextTurn", "steer", "steer"].map((deliverAs) => [note("note"), { deliverAs }]));
  assert.deepEqual(sent()[3], { hook: "tool_result", sessionId: "s", sessionFile: "/f", cwd: "/d",
    event: { type: "tool_result", toolName: "bash", isError: true } });
  assert.doesNotMatch(JSON.stringify(sent()), /BULK/);
  assert.equal(calls()[0].hostPid, String(process.pid));

  plan({ tool_call: { answer: { deny: "reserved" } } });
  assert.deepEqual(await fire("tool_call", { input }), { block: true, reason: "reserved" });
});

test("a broken forwarder and a strange host are silence", async () => {
  for (const broken of [...BROKEN, undefined]) {
    plan({ tool_call: broken });
    const { fire, handlers } = await start({ variant: broken ? "patient" : "missing" });
    const input = {};
    assert.deepEqual([await fire("tool_call", { input }), input], [undefined, {}]);
    for (const handler of Object.values(handlers)) assert.equal(await handler(), undefined);
  }
});

test("a bell begins a turn, whose prompt is the ring; a reload leaves it to the new extension", async () => {
  const watch = newFile();
  plan({ session_start: { answer: { watch } }, "lineage.bell": { answer: { wake: "Wake up." } } });
  const [old, current] = [await start(), await start()];
  await old.fire("session_start");
  await old.fire("session_shutdown", { reason: "reload" });
  await current.fire("session_start");
  appendFileSync(watch, "\n");
  await until(() => current.messages.length > 0);
  await current.fire("before_agent_start", { message: note("Wake up.") });
  await current.fire("session_shutdown", { reason: "quit" });
  assert.deepEqual([old.messages, current.messages], [[], [[note("Wake up."), { triggerTurn: true }]]]);
  assert.deepEqual(sent().slice(2).map((e) => [e.hook, e.sessionId, e.event]), [
    ["lineage.bell", "s", {}],
    ["before_agent_start", "s", { type: "before_agent_start", prompt: "Wake up." }],
    ["session_shutdown", "s", { type: "session_shutdown", reason: "quit" }],
  ]);
});
