import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

export const BROKEN = [{ raw: "" }, { raw: "<html>" }, { raw: "null" }, { crash: true, raw: '{"deny":"cut' },
  { answer: { context: 1, deny: {}, block: [], args: "xy", watch: 2 } }, { answer: { watch: "/no/such/bell" } }];

export const load = (variant) => import(pathToFileURL(join(homedir(), variant + ".mjs")));

export function newFile() {
  const path = join(mkdtempSync(join(homedir(), "test-")), "file");
  writeFileSync(path, "");
  return path;
}

/** Sets what the forwarder does, by hook, and begins a new log. */
export function plan(byHook = {}) {
  process.env.FAKE_PLAN = JSON.stringify(byHook);
  process.env.FAKE_LOG = newFile();
}

export const calls = () => readFileSync(process.env.FAKE_LOG, "utf8").split("\n").filter(Boolean).map((line) => JSON.parse(line));
export const sent = () => calls().map((call) => call.envelope);

export async function until(condition) {
  for (let tries = 0; !condition(); tries++) {
    if (tries === 3000) throw new Error("never true: " + condition);
    await sleep(10);
  }
}
