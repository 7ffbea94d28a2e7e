// A query: prints the live agents, page by page.
import { ask, connectToNode } from "./node.js";

const nats = await connectToNode();
/** @type {string | undefined} */
let cursor;
do {
  /** @type {{nodes: {conversation: string, state: string, parent?: string}[], next?: string}} */
  const page = await ask(nats, "lineage.v1.tree", JSON.stringify({ cursor }), { timeout: 5000 });
  for (const node of page.nodes) console.log(`${node.conversation} ${node.state} under ${node.parent ?? "nobody"}`);
  cursor = page.next;
} while (cursor);
await nats.close();
