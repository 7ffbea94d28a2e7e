import assert from "node:assert/strict";
import childProcess from "node:child_process";
import { appendFileSync, renameSync, symlinkSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { BROKEN, calls, load, newFile, plan, sent, until } from "./common.mjs";

const call = { tool: "bash", sessionID: "s", callID: "c" };
const model = { providerID: "p", modelID: "m" };
const newPrompt = (parts = []) => ({ message: { id: "msg", agent: "plan", model, system: "BULK" }, parts });

async function start({ variant = "patient", argv = [], get = async ({ path }) => ({ data: path }), promptAsync } = {}) {
  process.argv = ["bun", "opencode", ...argv];
  const exported = Object.values(await load(variant));
  assert.equal(exported.length, 1);
  const hooks = await exported[0]({ client: { session: { get, promptAsync } }, directory: "/d", worktree: "/w" });
  hooks.publish = (type, properties) => hooks.event({ event: { type, properties } });
  return hooks;
}

test("an envelope says how the host runs, and arguments stay text", async () => {
  const pid = String(process.pid);
  for (const [argv, headless, hostPid] of [[[], undefined, pid], [["run", "serve"], true, pid], [["serve"], true, undefined]]) {
    plan();
    await (await start({ argv }))["tool.execute.before"](call, { args: { command: "ls" } });
    const [got] = calls();
    assert.deepEqual(got.envelope, { hook: "tool.execute.before", directory: "/d", worktree: "/w", parentID: "",
      ...(headless && { headless }), input: call, output: { args: { command: "ls" } } });
    assert.deepEqual([got.hostPid, got.args, process.env.LINEAGE_HOST_PID], [hostPid, [process.env.AWKWARD], "1"]);
  }
});

test("a path under the home is found", { skip: process.platform === "win32" }, async () => {
  symlinkSync(process.execPath, join(homedir(), "my node"));
  plan();
  await (await start({ variant: "in-home" }))["tool.execute.before"](call, { args: {} });
  assert.equal(sent().length, 1);
});

test("context reaches a result of any shape, and bulk is not sent", async () => {
  const answer = { context: "né" };
  plan({ "chat.message": { answer }, "tool.execute.after": { answer } });
  const hooks = await start();
  const prompt = newPrompt([{ type: "text", text: "hi" }, { type: "text", text: "BULK", synthetic: true }, { type: "file", url: "BULK" }]);
  const [empty, plain, mcp] = [newPrompt(), { output: "BULK", metadata: { output: "BULK" } }, { content: [{ type: "text", text: "BULK" }] }];
  await hooks["chat.message"]({ sessionID: "s" }, prompt);
  await hooks["chat.message"]({ sessionID: "s" }, empty);
  await hooks["tool.execute.after"](call, plain);
  await hooks["tool.execute.after"](call, mcp);
  await hooks["tool.execute.after"]({ ...call, tool: "task" }, { output: "", metadata: { sessionId: "child" } });
  assert.deepEqual([prompt.parts[3].text, empty.parts[0].text, plain.output, mcp.content[0].text], ["né", "né", "BULK\n\nné", "né"]);
  assert.match(empty.parts[0].id, /^prt_\w{26}$/);
  assert.deepEqual(sent()[0].output.parts, [{ type: "text", text: "hi" }]);
  assert.deepEqual(sent()[4].output, { metadata: { sessionId: "child" } });
  assert.doesNotMatch(JSON.stringify(sent()), /BULK/);
});

test("nothing is asked for a result without a place, and a script's context waits for the script's result", async () => {
  plan({ "tool.execute.after": { answer: { context: "note" } } });
  const hooks = await start();
  await hooks["tool.execute.before"](call, { args: {} });
  await hooks["tool.execute.after"](call, undefined);
  assert.deepEqual(sent().map((e) => e.hook), ["tool.execute.before", "tool.execute.error"]);

  const [script, inner, outer] = [{ ...call, tool: "execute" }, { content: [] }, { output: "out" }];
  await hooks["tool.execute.before"](script, { args: {} });
  await hooks["tool.execute.after"]({ ...call, callID: "c/1" }, inner);
  await hooks["tool.execute.after"](script, outer);
  assert.deepEqual([inner.content, outer.output], [[], "out\n\nnote\n\nnote"]);
});

test("a denial is thrown, and only our server's calls are stamped", async () => {
  const hooks = await start();
  plan({ "tool.execute.before": { answer: { deny: "reserved" } } });
  await assert.rejects(hooks["tool.execute.before"](call, { args: {} }), { message: "reserved" });

  plan({ "tool.execute.before": { answer: { args: { lineage_call: "x" } } } });
  await hooks.config({ mcp: { lineage: {}, "lineage.graph": {} } });
  for (const [tool, want] of [["lineage_peers", { a: 1, lineage_call: "x" }], ["lineage_graph_find", { a: 1 }]]) {
    const args = { a: 1 };
    await hooks["tool.execute.before"]({ ...call, tool }, { args });
    assert.deepEqual(args, want);
  }
});

test("events go out in order, with what the host told before", async () => {
  plan({ "session.created": { delayMs: 200 } });
  const hooks = await start({ get: () => assert.fail() });
  const tool = { callID: "c" };
  const failed = { part: { ...call, type: "tool", state: { status: "error", error: "BULK" } } };
  hooks.publish("session.created", { info: { id: "s", parentID: "root" } });
  hooks.publish("session.status", { sessionID: "s" });
  hooks["tool.execute.before"](call, { args: {} });
  hooks.publish("permission.asked", { sessionID: "s", id: "r", tool, metadata: { diff: "BULK" } });
  hooks.publish("permission.replied", { sessionID: "s", requestID: "r", reply: "reject" });
  hooks.publish("message.part.updated", failed);
  hooks.publish("message.part.updated", failed);
  hooks.publish("session.error", { sessionID: "s", error: { name: "APIError", data: "BULK" } });
  hooks.publish("session.idle", { sessionID: "s" });
  hooks["chat.message"]({ sessionID: "s" }, newPrompt());
  hooks.publish("session.idle", { sessionID: "s" });
  await hooks.dispose();
  assert.deepEqual(sent().map((e) => [e.hook, e.input]), [
    ["session.created", { sessionID: "s", info: { id: "s", parentID: "root" } }],
    ["tool.execute.before", call],
    ["permission.asked", { sessionID: "s", id: "r", tool }],
    ["permission.replied", { sessionID: "s", requestID: "r", reply: "reject", tool }],
    ["tool.execute.error", call],
    ["session.idle", { sessionID: "s", error: { name: "APIError" } }],
    ["chat.message", { sessionID: "s" }],
    ["session.idle", { sessionID: "s" }],
  ]);
  assert.ok(sent().every((e) => e.parentID === "root"));
});

test("a resumed session's parent is asked for until it is known", async () => {
  plan();
  const responses = [() => Promise.reject(new Error()), () => ({ error: {} }), () => ({ data: { id: "s", parentID: "root" } })];
  const hooks = await start({ get: () => responses.shift()() });
  for (let i = 0; i < 4; i++) await hooks["tool.execute.before"](call, { args: {} });
  assert.deepEqual(sent().map((e) => e.parentID), [null, null, "root", "root"]);
});

test("a broken forwarder and a strange host are silence", async () => {
  for (const broken of [...BROKEN, undefined]) {
    plan({ "tool.execute.before": broken, "tool.execute.after": broken });
    const hooks = await start({ variant: broken ? "patient" : "missing" });
    const output = { args: {}, output: "out" };
    await hooks["tool.execute.before"](call, output);
    await hooks["tool.execute.after"](call, output);
    assert.deepEqual(output, { args: {}, output: "out" });
  }
  const hooks = await start();
  const circular = {};
  circular.args = circular;
  await hooks["tool.execute.before"](call, circular);
  for (const hook of Object.values(hooks)) await Promise.all([hook(), hook({}, {})]);
});

test("hooks do not queue behind a hung forwarder or a hung host", async () => {
  plan({ "tool.execute.before": { delayMs: 300_000 } });
  const hooks = await start({ variant: "timed", get: () => new Promise(() => {}) });
  const spawn = test.mock.method(childProcess, "spawn");
  syncBuiltinESMExports();
  const asked = [1, 2, 3].map(() => hooks["tool.execute.before"](call, { args: {} }));
  let startedByFirstAnswer;
  Promise.race(asked).then(() => (startedByFirstAnswer = spawn.mock.callCount()));
  await until(() => startedByFirstAnswer !== undefined);
  assert.equal(startedByFirstAnswer, 3);
  await until(() => spawn.mock.calls.every(({ result }) => result.signalCode === "SIGKILL"));
});

test("what was printed counts, though the host was busy past the deadline and the forwarder hangs", async () => {
  plan({ "tool.execute.after": { answer: { context: "note" }, hang: true } });
  const hooks = await start({ variant: "timed" });
  const result = { output: "" };
  const asked = hooks["tool.execute.after"](call, result);
  for (let turns = 0; turns < 5; turns++) await new Promise(setImmediate); // for the payload to be written
  const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
  for (let tries = 0; calls().length === 0 && tries < 3000; tries++) block(10);
  block(1600);
  await asked;
  assert.equal(result.output, "\n\nnote");
});

test("a bell begins a turn as the session's agent, also once it has been replaced", async () => {
  const watch = newFile();
  const turns = [];
  plan({ "chat.message": { answer: { watch } }, "lineage.bell": { answer: { wake: "Wake up.", watch } } });
  const hooks = await start({ promptAsync: async (request) => Promise.reject(turns.push(request)) });
  await hooks["chat.message"]({ sessionID: "s", variant: "high" }, newPrompt());
  await hooks["chat.message"]({ sessionID: "s", variant: "high" }, newPrompt());
  appendFileSync(watch, "\n");
  await until(() => turns.length > 0);
  assert.deepEqual(turns, [{ path: { id: "s" }, body: { agent: "plan", model, variant: "high", parts: [{ type: "text", text: "Wake up." }] } }]);
  renameSync(newFile(), watch);
  await until(() => turns.length === 2);
  appendFileSync(watch, "\n");
  await until(() => turns.length === 3);
});
