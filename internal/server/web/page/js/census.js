// Says which agents the tree lists and which it leaves out, and what its colours mean.

import { byId, html, show } from "./dom.js";
import { anyHost, hostName, hostStyle } from "./hosts.js";
import { state, update } from "./store.js";
import { count, number } from "./words.js";

/** @import { Content } from "./dom.js" */
/** @import { Agent } from "./types.js" */

/** @type {Record<string, number>} */
const periodMinutes = { "15m": 15, "1h": 60, "24h": 24 * 60 };

/** @type {(agent: Agent) => boolean} */
function endedBeforePeriod(agent) {
  const began = state.now - (periodMinutes[state.query?.within ?? ""] ?? Infinity) * 60_000;
  return agent.state !== "live" && !agent.needsYou && Date.parse(agent.stoppedAt ?? agent.lastSeenAt) < began;
}

/** @type {() => Content} */
function filterSummary() {
  const { agents, foundAgents } = state.picture;
  const listed = agents.filter((agent) => agent.matches);
  const older = listed.filter(endedBeforePeriod).length;
  return [
    listed.length < foundAgents && `The latest ${number(listed.length)} of `,
    `${number(foundAgents)} found`,
    older > 0 && `, ${number(older)} from before this period`,
  ];
}

/** @type {() => Content} */
function periodSummary() {
  const { agents, olderAgents, liveAgents } = state.picture;
  const isCut = olderAgents > 0 && (!state.query?.within || liveAgents > agents.length);
  if (isCut) return `The latest ${number(agents.length)} of ${count(agents.length + olderAgents, "agent")}; the filter finds all`;
  return [count(agents.length, "agent"), olderAgents > 0 && [", and ", html("button", { class: "link" }, `${number(olderAgents)} older`)]];
}

/** @type {() => string} */
function whyEmpty() {
  const { olderAgents } = state.picture;
  if (state.query?.find) return `No agent matches “${state.query.find}”, in this period or before it.`;
  if (olderAgents > 0) return `No agent was heard in this period. Choose “Everything” to see ${count(olderAgents, "older one")}.`;
  return "No agent had been heard at this point of the journal.";
}

/**
 * The legend has only the hosts of the agents listed, since few people use them all.
 * @type {(listed: Agent[]) => void}
 */
export function showCensus(listed) {
  const fresh = state.present.status.agents === 0;
  byId("board").classList.toggle("bare", listed.length === 0);
  byId("welcome").hidden = !fresh;
  show(byId("any-host"), anyHost());
  byId("no-rows").hidden = fresh || listed.length > 0;
  show(byId("no-rows"), whyEmpty());
  show(byId("agent-count"), state.query?.find ? filterSummary() : periodSummary());
  const hosts = [...new Set(listed.map((agent) => agent.host))].sort();
  show(byId("hosts"), hosts.map((host) => html("li", { style: hostStyle(host) }, html("i", { class: "dot live" }), hostName(host))));
}

export function mountCensus() {
  byId("agent-count").addEventListener("click", (event) => {
    if (event.target instanceof HTMLButtonElement) update({ within: "" });
  });
}
