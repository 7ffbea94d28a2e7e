// The ledger of notices, in threads. The thread that has gone on last comes first.

import { mountChoice } from "./choice.js";
import { byId, html, show } from "./dom.js";
import { List } from "./list.js";
import { focusPane } from "./panes.js";
import { pill, tag } from "./parts.js";
import { selectNotice, state, update, watch } from "./store.js";
import { addressee, ago, count, number, reach, sender, standing } from "./words.js";

/** @import { Notice } from "./types.js" */

/** @typedef {{key: string, notice: Notice, isReply: boolean}} Entry */

/**
 * Takes the notices oldest first. Replies to one that is not listed still make a thread.
 * @type {(notices: Notice[]) => Entry[]}
 */
function inThreads(notices) {
  /** @type {Map<string, string>} */
  const firstOf = new Map();
  /** @type {Map<string, Notice[]>} */
  const threads = new Map();
  for (const notice of notices) {
    const first = notice.replyTo ? (firstOf.get(notice.replyTo) ?? notice.replyTo) : notice.id;
    const thread = threads.get(first) ?? [];
    thread.push(notice);
    firstOf.set(notice.id, first);
    threads.delete(first); // so that it moves to the end
    threads.set(first, thread);
  }
  return [...threads.values()].reverse().flatMap((thread) => thread.map((notice, i) => ({ key: notice.id, notice, isReply: i > 0 })));
}

/** @type {(entry: Entry, index: number, total: number) => {attributes: import("./dom.js").Attributes, cells: HTMLElement[]}} */
function describe({ notice, isReply }, index, total) {
  const tags = [
    notice.priority === "high" && tag("high", "failure"),
    notice.question ? tag("question") : notice.replyTo && !isReply && tag("reply"),
  ];
  return {
    attributes: { role: "option", class: ["row", isReply && "reply"], "aria-posinset": index + 1, "aria-setsize": total },
    cells: [
      html("span", { class: "parties" }, html("b", { class: "from" }, sender(notice)), html("span", { class: "to" }, addressee(notice))),
      html("span", { class: "text" }, tags, notice.text.slice(0, 300)),
      html("span", { class: "reach" }, reach(notice)),
      html("span", { class: "standing" }, pill(standing(notice))),
      html("time", {}, ago(notice.createdAt, state.now)),
    ],
  };
}

/** @type {() => string} */
function whyEmpty() {
  const { olderNotices } = state.picture;
  const wanted = state.query?.state;
  if (olderNotices > 0) return `None in this period. Choose “Everything” above the agents to see ${count(olderNotices, "older one")}.`;
  return wanted ? `No notice is ${wanted}.` : "No notices. Select an agent to send it one.";
}

export function mountLedger() {
  /** @type {List<Entry>} */
  const list = new List(byId("ledger"), { describe, onSelect: (entry) => selectNotice(entry.key) });

  watch(["picture", "notice"], () => {
    const { notices, olderNotices, pendingNotices } = state.picture;
    list.element.hidden = notices.length === 0;
    list.set(inThreads(notices), state.notice);
    show(byId("notice-count"), count(notices.length, "notice"), olderNotices > 0 && `, and ${number(olderNotices)} older`);
    show(byId("ledger-badge"), pendingNotices > 0 && `${number(pendingNotices)} pending`);
    byId("no-notices").hidden = notices.length > 0;
    show(byId("no-notices"), whyEmpty());
  });
  mountChoice("notice-state", (noticeState) => update({ noticeState }), () => focusPane("ledger"));
}
