// Connects the stock NATS client to the node in LINEAGE_HOME.
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { connect } from "@nats-io/transport-node";

export async function connectToNode() {
  const home = process.env.LINEAGE_HOME ?? join(homedir(), ".local/state/lineage-node");
  const url = new URL(JSON.parse(await readFile(join(home, "endpoint.json"), "utf8")).natsUrl);
  return connect({ servers: url.host, user: url.username, pass: url.password });
}

// A refusal has the error document as its body.
export async function ask(nats, subject, body, options) {
  const reply = (await nats.request(subject, body, options)).json();
  if (reply.error) throw new Error(`${reply.error.code}: ${reply.error.message}`);
  return reply;
}
