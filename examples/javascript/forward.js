// A hook forwarder: node forward.js claude < payload.json
// Whatever happens it exits 0 within a second, or it would block its host.
// Unlike lineage-hook it has no spool, so a hook is lost while the node is away.
import { randomUUID } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { headers } from "@nats-io/transport-node";
import { ask, connectToNode } from "./node.js";

/**
 * @param {string} host
 * @returns {Promise<object | null>} what to print for the host
 */
async function forward(host) {
  const [payload, nats] = await Promise.all([buffer(process.stdin), connectToNode()]);
  const header = headers();
  header.set("Lineage-Event-Id", randomUUID()); // a retry with this id would get the same answer
  /** @type {{answer: object | null}} */
  const reply = await ask(nats, `lineage.v1.hook.${host}`, payload, { headers: header, timeout: 1000 });
  return reply.answer;
}

// Nothing is printed without an answer, since even {} can decide something.
const deadline = new Promise((resolve) => setTimeout(resolve, 1000, null));
const answer = await Promise.race([forward(process.argv[2]).catch(() => null), deadline]);
process.stdout.write(answer ? JSON.stringify(answer) + "\n" : "", () => process.exit(0));
