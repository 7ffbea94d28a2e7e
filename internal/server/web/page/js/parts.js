// Small pieces that several views share.

import { html, targeted } from "./dom.js";
import { selectAgent, selectNotice, state } from "./store.js";
import { age, agentName, shortId } from "./words.js";

/** @import { Content } from "./dom.js" */
/** @import { Agent } from "./types.js" */

/** @type {(conversation: string, otherwise?: string) => string} */
export function nameOf(conversation, otherwise) {
  const agent = state.agents.get(conversation);
  return agent ? agentName(agent) : otherwise || shortId(conversation);
}

/** @type {(conversation: string, name?: string) => HTMLElement} */
export const agentLink = (conversation, name) =>
  html("button", { type: "button", class: "link", "data-agent": conversation }, nameOf(conversation, name));

/** @type {(id: string) => HTMLElement} */
export const noticeLink = (id) => html("button", { type: "button", class: "link", "data-notice": id }, id);

/** @type {(text: string | undefined) => Content} */
export const code = (text) => text && html("code", {}, text);

/** @type {(...content: Content[]) => HTMLElement} */
export const muted = (...content) => html("span", { class: "muted" }, content);

/** @type {(text: string, tone?: string, title?: string) => HTMLElement} */
export const tag = (text, tone, title) => html("span", { class: ["tag", tone], title }, text);

/** @type {(word: string) => HTMLElement} */
export const pill = (word) => html("span", { class: ["state", word] }, word);

/** @type {(...content: Content[]) => HTMLElement} */
export const absence = (...content) => html("p", { class: "empty" }, content);

/**
 * Lists the pairs of name and value that have a value.
 * @type {(pairs: Record<string, Content>) => HTMLElement}
 */
export function facts(pairs) {
  const known = Object.entries(pairs).filter(([, value]) => value);
  return html("dl", { class: "facts" }, known.map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
}

/**
 * Says what an agent is doing. Some changes fire no hook, so it always comes with its age.
 * @type {(agent: Agent) => HTMLElement}
 */
export function activity(agent) {
  const isCurrent = agent.state === "live" || agent.needsYou || agent.activity === "failed";
  const [word, since] = isCurrent && agent.activity && agent.activitySince
    ? [agent.activity, agent.activitySince]
    : [agent.state, agent.stoppedAt ?? agent.lastSeenAt];
  return html("span", { class: ["activity", word, agent.needsYou && "needs-you"] }, html("b", {}, word), " ", html("time", {}, age(since, state.now)));
}

export function mountLinks() {
  document.addEventListener("click", (event) => {
    const [agent, notice] = [targeted(event, "data-agent"), targeted(event, "data-notice")];
    if (agent) selectAgent(agent);
    if (notice) selectNotice(notice);
  });
}
