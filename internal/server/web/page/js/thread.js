// The node's account of the selected notice: its thread, who it has reached, and its history.

import * as api from "./api.js";
import { byId, html } from "./dom.js";
import { Inquiry } from "./inquiry.js";
import { absence, agentLink, facts, pill, tag } from "./parts.js";
import { showsPast, state, update, watch } from "./store.js";
import { addressee, ago, clock, count, isForYou, reach, sender, sentence, standing } from "./words.js";

/** @import { Content } from "./dom.js" */
/** @import { Candidate, Notice, Step, Thread } from "./types.js" */

const maxSteps = 50;

/** @type {Inquiry<Thread>} */
const inquiry = new Inquiry(onAnswer);
let redraw = () => {};

function onAnswer() {
  // While the node is away, what it last said stays, as on the rest of the page.
  if (inquiry.error && !(inquiry.error instanceof api.Refusal)) return redraw();
  const isFirst = state.thread === null;
  update({ thread: inquiry.answer ?? null });
  redraw();
  if (isFirst) byId("details").querySelector('.thread > :not(:first-child)[aria-current="true"]')?.scrollIntoView({ block: "nearest" });
}

/** @type {() => Content} */
export function noticeDetails() {
  if (state.thread?.why.notice.id !== state.notice) return absence(whyMissing());
  const { why: { summary, history, candidates, more }, notices, more: earlier } = state.thread;
  const notice = notices.find(({ id }) => id === state.notice) ?? state.thread.why.notice;
  return [
    html("header", {}, html("h2", {}, notices.length > 1 ? `Thread of ${notices.length + earlier}` : "Notice"), html("code", { class: "muted" }, notice.id)),
    html("ol", { class: "thread" }, earlier > 0 && html("li", { class: "muted" }, count(earlier, "earlier notice")), notices.map(message)),
    html("h3", {}, "Delivery", pill(standing(notice))),
    html("p", { class: "summary" }, isForYou(notice) && notice.state === "pending" ? "It waits in your inbox." : summary),
    html("ul", { class: "candidates" }, candidates.map(candidate), more && html("li", { class: "muted" }, `and ${count(more, "more agent")}`)),
    facts({
      Reach: candidates.length > 1 && reach(notice),
      Priority: notice.priority !== "normal" && notice.priority,
      Wake: notice.wake && "asked for",
      Open: !notice.finishedAt && [notice.expiresAt ? `until ${clock(notice.expiresAt)}` : "without end", !state.at && [" · ", closer(notice)]],
    }),
    html("h3", {}, "History"),
    html("ol", { class: "history" }, history.slice(0, maxSteps).map((entry) => step(entry, notice)),
      history.length > maxSteps && html("li", { class: "muted" }, `and ${count(history.length - maxSteps, "more step")}`)),
  ];
}

function whyMissing() {
  if (!inquiry.error) return "Asking the node…";
  if (api.refusedWith(inquiry.error, 404) && showsPast()) return "It had not been published at this point of the journal.";
  return sentence(api.reasonOf(inquiry.error));
}

/** @type {(notice: Notice) => HTMLElement} */
const closer = (notice) => (isForYou(notice)
  ? html("button", { class: "link", "data-read": notice.id }, "mark it as read")
  : html("button", { class: "link", "data-withdraw": notice.id }, "withdraw it"));

/** @type {(notice: Notice) => HTMLElement} */
function message(notice) {
  const [from, to] = [notice.publisher?.conversation, notice.recipient.conversation];
  const isSelected = notice.id === state.notice;
  const time = ago(notice.createdAt, state.now);
  return html("li", { "data-key": notice.id, "aria-current": isSelected && "true" },
    html("p", { class: "parties" },
      from ? agentLink(from, sender(notice)) : sender(notice), " → ", to && notice.names?.[to] ? agentLink(to, addressee(notice)) : addressee(notice),
      notice.question && tag("question"),
      isSelected ? html("time", {}, time) : html("button", { class: "link when", "data-notice": notice.id, title: "Select this notice" }, time)),
    html("blockquote", {}, notice.text));
}

/** @type {(candidate: Candidate) => HTMLElement} */
const candidate = ({ conversation, name, label, reached, reason }) =>
  html("li", { class: reached && "reached", "data-key": conversation }, agentLink(conversation, name || label), html("small", {}, reason));

/** @type {(step: Step, notice: Notice) => HTMLElement} */
function step({ at, event, conversation }, notice) {
  const preposition = event === "published" || event === "acknowledged" ? " by " : " for ";
  return html("li", {}, html("time", {}, clock(at)), html("span", {}, event, conversation && [preposition, agentLink(conversation, notice.names?.[conversation])]));
}

/** @type {(render: () => void) => void} */
export function mountThread(render) {
  redraw = render;
  watch(["notice"], () => update({ thread: null }));
  watch(["picture", "notice"], () => {
    const [id, at] = [state.notice, state.query?.at ?? 0];
    inquiry.ask(id, () => api.thread(id, at));
  });
}
