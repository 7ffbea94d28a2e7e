// Connects the stock NATS client to the node in LINEAGE_HOME.
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
/** @import { NatsConnection, Payload, RequestOptions } from "@nats-io/transport-node" */
import { connect } from "@nats-io/transport-node";

/** @returns {Promise<NatsConnection>} */
export async function connectToNode() {
  const home = process.env.LINEAGE_HOME ?? join(homedir(), ".local/state/lineage-node");
  const url = new URL(JSON.parse(await readFile(join(home, "endpoint.json"), "utf8")).natsUrl);
  return connect({ servers: url.host, user: url.username, pass: url.password });
}

/**
 * Makes one request. A refusal has the error document as its body.
 * @template Reply
 * @param {NatsConnection} nats
 * @param {string} subject
 * @param {Payload} body
 * @param {RequestOptions} options
 * @returns {Promise<Reply>}
 */
export async function ask(nats, subject, body, options) {
  /** @type {Reply & {error?: {code: string, message: string}}} */
  const reply = (await nats.request(subject, body, options)).json();
  if (reply.error) throw new Error(`${reply.error.code}: ${reply.error.message}`);
  return reply;
}
