// What waits for the user: the first thing on the page, and the count in the tab's title.

import { byId, html, show, targeted } from "./dom.js";
import { hostName, hostStyle } from "./hosts.js";
import { showPane } from "./panes.js";
import { muted } from "./parts.js";
import { isAway, selectAgent, selectNothing, selectNotice, state, update, watch } from "./store.js";
import { age, agentName, folder, number, sender } from "./words.js";

/** @import { Agent, Notice } from "./types.js" */

/**
 * @typedef {object} Need
 * @property {string} key It differs for each time that someone waits.
 * @property {string} kind
 * @property {string} who
 * @property {string} what
 * @property {string} since
 * @property {Agent} [agent]
 * @property {Notice} [message]
 */

const maxListed = 100;

/** @type {Record<string, string>} */
const deeds = { permission: "asked for permission", question: "asked a question", failed: "ended its turn with an error" };

/** @type {(agent: Agent) => Need} */
function needOfAgent(agent) {
  const { conversation, activity = "", activitySince: since = agent.lastSeenAt } = agent;
  const where = [hostName(agent.host), agent.workspace && folder(agent.workspace)].filter(Boolean).join(" in ");
  return { key: `${conversation} ${activity} ${since}`, kind: activity, who: agentName(agent), what: `${deeds[activity]} · ${where}`, since, agent };
}

/** @type {(message: Notice) => Need} */
const needOfMessage = (message) =>
  ({ key: message.id, kind: message.question ? "asks you" : "message", who: sender(message), what: message.text.slice(0, 300), since: message.createdAt, message });

/** Lists the needs of the present, oldest first. */
export function needs() {
  const { agents, messages } = state.present.needs;
  return [...agents.map(needOfAgent), ...messages.map(needOfMessage)].sort((a, b) => Date.parse(a.since) - Date.parse(b.since));
}

/** @type {(need: Need) => void} */
export function attend({ agent, message }) {
  update({ at: 0 });
  showPane(agent ? "agents" : "ledger");
  if (agent) selectAgent(agent.conversation);
  if (message) selectNotice(message.id);
}

/** @type {(need: Need) => HTMLElement} */
function entry({ key, kind, who, what, since, agent, message }) {
  const isSelected = message ? message.id === state.notice : !state.notice && agent?.conversation === state.agent;
  return html("li", { "data-key": key },
    html("button", { class: "need", "data-need": key, "aria-current": isSelected && "true" },
      html("span", { class: ["kind", agent ? kind : "message"] }, kind),
      html("b", { class: "name", style: agent && hostStyle(agent.host) }, who),
      html("span", { class: ["what", agent && "muted"] }, what),
      html("time", {}, age(since, Date.parse(state.present.needs.asOf)))),
    message && html("button", { class: "quiet read", "data-read": message.id, title: "Mark as read", "aria-label": `Mark the message from ${who} as read` }));
}

function render() {
  const all = needs();
  const isKnown = !isAway() && !state.locked;
  const prefix = isKnown ? all.length > 0 && `(${number(all.length)}) ` : state.locked ? "Locked · " : "No answer · ";
  document.title = `${prefix || ""}lineage-node`;
  byId("needs").classList.toggle("some", all.length > 0);
  show(byId("needs-count"), all.length > 0 && html("b", { class: "badge" }, number(all.length)),
    isKnown ? all.length === 0 && muted("Nothing waits for you.") : muted("Not known while the node is away."),
    isKnown && all.length > 0 && state.at !== 0 && muted("at present"));
  show(byId("needs-list"), all.slice(0, maxListed).map(entry),
    all.length > maxListed && html("li", { class: "more" }, `and ${number(all.length - maxListed)} more`));
}

export function focusNeeds() {
  // In a small window the selection takes the list's room.
  if (!byId("needs-list").checkVisibility()) selectNothing();
  queueMicrotask(() => byId("needs-list").querySelector("button")?.focus());
}

export function mountNeeds() {
  watch(["present", "outage", "refusal", "locked", "agent", "notice", "at"], render);
  byId("needs-list").addEventListener("click", (event) => {
    const key = targeted(event, "data-need");
    const need = needs().find((candidate) => candidate.key === key);
    if (need) attend(need);
  });
}
