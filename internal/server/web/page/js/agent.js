// Describes the selected agent: its place, the files that it has changed, and its notices.

import * as api from "./api.js";
import { html } from "./dom.js";
import { hostName, hostStyle } from "./hosts.js";
import { Inquiry } from "./inquiry.js";
import { activity, agentLink, code, facts, muted, pill, tag } from "./parts.js";
import { showsPast, state, watch } from "./store.js";
import { isGuessed } from "./treerow.js";
import { addressee, agentName, ago, clock, count, sender, standing } from "./words.js";

/** @import { Content } from "./dom.js" */
/** @import { Agent, Change, Notice } from "./types.js" */

const maxNotices = 5;
// The plugin goes through all claims for one agent's.
const changesRestMilliseconds = 2000;

let redraw = () => {};
/** @type {Inquiry<{changes: Change[], more: number}>} */
const changed = new Inquiry(() => redraw(), changesRestMilliseconds);

/** @type {Record<string, string>} */
const edges = {
  transcript: "the host's own file says so",
  confirmed: "the host named it to its parent",
  registry: "a guess: only one parent had a spawn open",
  inferred: "a guess: only one child had yet to speak",
};

/** @type {(agent: Agent) => Content} */
function place(agent) {
  if (!agent.resolution) return "Unknown: nothing says yet who spawned it";
  if (agent.resolution === "native") return "None: it is a root";
  if (!agent.parent) return `Unknown: its host gives only its depth, ${agent.depth}`;
  const restsOnGuess = !isGuessed(agent) && agent.resolution !== agent.edge;
  return [agentLink(agent.parent), html("small", {}, edges[agent.edge ?? ""], restsOnGuess && "; a parent further up is a guess")];
}

/** @type {(agent: Agent) => Content} */
export function agentDetails(agent) {
  /** @type {(time?: string) => Content} */
  const when = (time) => time && [clock(time), muted(` · ${ago(time, state.now)}`)];
  return [
    html("header", { style: hostStyle(agent.host) },
      html("i", { class: ["dot", agent.state] }),
      html("h2", {}, agentName(agent)),
      !state.at && html("button", { class: "quiet pencil", "data-rename": "yes", title: "Rename (r)", "aria-label": "Rename" }),
      activity(agent)),
    facts({
      Host: [hostName(agent.host), agent.type && muted(` · ${agent.type}`)],
      Parent: place(agent),
      Branch: code(agent.branch),
    }),
    files(agent),
    correspondence(agent.conversation),
    html("h3", {}, "Session"),
    facts({
      Id: code(agent.conversation),
      Workspace: code(agent.workspace),
      Started: when(agent.startedAt),
      "Last heard": when(agent.lastSeenAt),
      Stopped: when(agent.stoppedAt),
    }),
  ];
}

/** @type {(agent: Agent) => Content} */
function files({ conversation }) {
  if (showsPast() || state.picture.overlapsProblem) return null;
  const { changes, more } = changed.answer ?? { changes: [], more: 0 };
  const overlaps = (state.picture.overlaps ?? []).filter(({ holders }) => holders.some(({ holder }) => holder === conversation));
  /** @type {(change: Change) => HTMLElement} */
  const entry = ({ repository, path, state: merging, byShell }) => {
    const verdict = merging === "unmerged" && overlaps.find((overlap) => overlap.repository === repository && overlap.path === path)?.verdict;
    return html("li", {}, code(path), verdict && (verdict === "conflict" ? tag("conflict", "failure") : tag("overlap")),
      html("span", { class: "muted", title: byShell && "Git found it after a shell command, so the writer is a guess" }, byShell && "by shell, ", merging));
  };
  const none = changed.error ? `Unknown: ${api.reasonOf(changed.error)}.` : changed.answer ? "None that the node has seen." : "Asking the node…";
  return [
    html("h3", {}, "Changed files"),
    html("ul", { class: "changes" }, changes.map(entry),
      changes.length === 0 && html("li", { class: "muted" }, none), more > 0 && html("li", { class: "muted" }, `and ${count(more, "more file")}`)),
  ];
}

/** @type {(conversation: string) => Content} */
function correspondence(conversation) {
  /** @type {(notice: Notice) => boolean} */
  const sent = (notice) => notice.publisher?.conversation === conversation;
  /** @type {(notice: Notice) => boolean} */
  const received = (notice) => [notice.recipient, ...notice.receipts].some((party) => party.conversation === conversation);
  const latest = state.picture.notices.filter((notice) => sent(notice) || received(notice)).slice(-maxNotices).reverse();
  /** @type {(notice: Notice) => HTMLElement} */
  const entry = (notice) => html("li", { "data-key": notice.id }, html("button", { "data-notice": notice.id },
    html("small", {}, sent(notice) ? `to ${addressee(notice)}` : `from ${sender(notice)}`),
    pill(standing(notice)),
    html("span", { class: "text" }, notice.text.slice(0, 200))));
  return latest.length > 0 && [html("h3", {}, "Its notices in the ledger"), html("ul", { class: "correspondence" }, latest.map(entry))];
}

/** @type {(render: () => void) => void} */
export function mountAgent(render) {
  redraw = render;
  watch(["picture", "agent", "notice"], () => {
    const { agent } = state;
    const isShown = !state.notice && !showsPast() && !state.picture.overlapsProblem;
    changed.ask(isShown ? agent : "", () => api.changes(agent));
  });
}
