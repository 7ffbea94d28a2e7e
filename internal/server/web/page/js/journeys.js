// Works out the arrows of the timeline: one for each agent that a notice has reached or awaits.

/** @import { Agent, Notice } from "./types.js" */

/**
 * @typedef {object} Journey
 * @property {Notice} notice
 * @property {string} to
 * @property {number} sent
 * @property {number} arrived
 * @property {"pending" | "attempted" | "acknowledged"} state
 */

// maxAwaited bounds the search for those who have yet to hear. The newest notices go first.
const maxAwaited = 2000;

/** @type {(notices: Notice[], agents: Agent[]) => Journey[]} */
export function journeysOf(notices, agents) {
  const running = agents.filter((agent) => agent.state !== "stopped");
  /** @type {Journey[]} */
  const journeys = [];
  let awaited = 0;
  for (const notice of notices.toReversed()) {
    const sent = Date.parse(notice.createdAt);
    for (const { conversation: to, attemptedAt, acknowledgedAt } of notice.receipts) {
      const arrived = Date.parse(attemptedAt ?? acknowledgedAt ?? "");
      if (to && arrived) journeys.push({ notice, to, sent, arrived, state: acknowledgedAt ? "acknowledged" : "attempted" });
    }
    if (awaited > maxAwaited) continue;
    for (const to of awaiting(notice, running)) {
      journeys.push({ notice, to, sent, arrived: Infinity, state: "pending" });
      awaited++;
    }
  }
  return journeys;
}

/**
 * This only guides the drawing. Who is shown a notice is the node's decision, which its details give.
 * @type {(notice: Notice, running: Agent[]) => string[]}
 */
function awaiting({ recipient, receipts, publisher, spawn, state, awaited, excludePublisher, machine }, running) {
  if (spawn) return []; // that child has no row yet
  if (state !== "pending" && !awaited) return [];
  const axes = Object.entries(machine ? { ...recipient, machine } : recipient);
  const addressed = recipient.conversation ? [recipient.conversation]
    : running.filter((agent) => axes.every(([axis, value]) => Reflect.get(agent, axis) === value)).map((agent) => agent.conversation);
  const served = new Set(receipts.map((receipt) => receipt.conversation));
  if (excludePublisher) served.add(publisher?.conversation);
  return addressed.filter((conversation) => !served.has(conversation));
}
