// A forwarder that logs what it gets, and does what FAKE_PLAN says for that hook.
const fs = require("node:fs");

const envelope = JSON.parse(fs.readFileSync(0, "utf8"));
const plan = JSON.parse(process.env.FAKE_PLAN)[envelope.hook] ?? {};
setTimeout(() => {
  const call = { envelope, args: process.argv.slice(2), hostPid: process.env.LINEAGE_HOST_PID };
  fs.appendFileSync(process.env.FAKE_LOG, JSON.stringify(call) + "\n");
  fs.writeSync(1, plan.raw ?? JSON.stringify(plan.answer ?? {}) + "\n");
  if (plan.crash) process.kill(process.pid, "SIGKILL");
  if (plan.hang) setTimeout(() => {}, 300_000);
}, plan.delayMs ?? 0);
