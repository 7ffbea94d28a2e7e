// A hook forwarder: node forward.js claude < payload.json
// Whatever happens it prints an answer and exits 0, or it would block its host.
// Unlike lineage-hook it has no spool, so a hook is lost while the node is away.
import { randomUUID } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { headers } from "@nats-io/transport-node";
import { ask, connectToNode } from "./node.js";

async function forward(host) {
  const [payload, nats] = await Promise.all([buffer(process.stdin), connectToNode()]);
  const header = headers();
  header.set("Lineage-Event-Id", randomUUID()); // a retry with this id would get the same answer
  return (await ask(nats, `lineage.v1.hook.${host}`, payload, { headers: header })).answer;
}

const deadline = new Promise((resolve) => setTimeout(resolve, 1000, {}));
const answer = await Promise.race([forward(process.argv[2]).catch(() => ({})), deadline]);
process.stdout.write(JSON.stringify(answer) + "\n", () => process.exit(0));
