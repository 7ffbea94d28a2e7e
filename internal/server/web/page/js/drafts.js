// A draft for each agent or notice that the user writes to, and its way to the node.

import { markRead } from "./actions.js";
import * as api from "./api.js";
import { nameOf } from "./parts.js";
import { state } from "./store.js";
import { isForYou, nameIn, sender } from "./words.js";

/** @import { Publication, Recipient } from "./types.js" */

/**
 * @typedef {object} Draft
 * @property {string} text
 * @property {boolean} wholeTree
 * @property {boolean} wake
 * @property {string} priority
 * @property {boolean} sending
 * @property {{to: string, id?: string, redacted?: string[], failure?: string}} [outcome]
 */

/**
 * @typedef {object} Address
 * @property {Recipient} recipient
 * @property {string} name
 * @property {string} [replyTo]
 * @property {boolean} [isReply] It goes to the sender of that notice, and not to its recipient.
 * @property {boolean} [answersQuestion] Such a reply wakes its asker unasked.
 * @property {boolean} [answersYourMessage]
 */

/** @type {Map<string, Draft>} */
const drafts = new Map();

/**
 * The idempotency key of each request that may have been stored. Sending the same again, whatever was
 * selected or typed in between, stores it once.
 * @type {Map<string, string>}
 */
const keys = new Map();

/** @type {() => Draft} */
export function selectedDraft() {
  const subject = state.notice ? `notice:${state.notice}` : `agent:${state.agent}`;
  const draft = drafts.get(subject) ?? { text: "", wholeTree: false, wake: false, priority: "normal", sending: false };
  drafts.set(subject, draft);
  return draft;
}

/**
 * It depends on the selected notice alone, so that a reply that comes meanwhile cannot change who is written to.
 * @type {() => Address | undefined}
 */
function addressInThread() {
  const notice = state.thread?.why.notice;
  if (notice?.id !== state.notice) return undefined;
  const { id: replyTo, publisher, recipient: { conversation, root }, spawn } = notice;
  if (publisher?.conversation) {
    const answersYourMessage = isForYou(notice) && !notice.finishedAt;
    return { recipient: { conversation: publisher.conversation }, name: sender(notice), replyTo, isReply: true, answersQuestion: notice.question, answersYourMessage };
  }
  if (conversation) return { recipient: { conversation }, name: nameIn(notice, conversation), replyTo };
  const isWholeTree = root && !spawn && Object.keys(notice.recipient).length === 1;
  return isWholeTree ? { recipient: { root }, name: `tree of ${nameIn(notice, root)}`, replyTo } : undefined;
}

/** @type {(draft: Draft) => Address | undefined} */
export function addressOf(draft) {
  if (state.notice) return addressInThread();
  const agent = state.agents.get(state.agent);
  if (!agent) return undefined;
  const { conversation, root } = agent;
  return draft.wholeTree && root ? { recipient: { root }, name: `tree of ${nameOf(root)}` } : { recipient: { conversation }, name: nameOf(conversation) };
}

/** @type {(draft: Draft, address: Address) => Publication} */
export const publicationOf = ({ text, priority, wake }, { recipient, replyTo }) =>
  ({ recipient, replyTo, text, priority, wake: wake && Boolean(recipient.conversation) });

/**
 * Leaves the outcome in the draft.
 * @type {(draft: Draft, address: Address) => Promise<void>}
 */
export async function send(draft, address) {
  const publication = publicationOf(draft, address);
  const content = JSON.stringify(publication);
  const idempotencyKey = keys.get(content) ?? crypto.randomUUID();
  keys.set(content, idempotencyKey);
  [draft.sending, draft.outcome] = [true, undefined];
  try {
    const { notice, redacted } = await api.publish({ ...publication, idempotencyKey });
    keys.delete(content);
    draft.outcome = { to: address.name, id: notice.id, redacted };
    if (draft.text === publication.text) draft.text = "";
    if (address.answersYourMessage && address.replyTo) markRead(address.replyTo);
  } catch (error) {
    const failure = api.isUncertain(error)
      ? `It may not have been sent to ${address.name}: ${api.reasonOf(error)}. It is safe to send it again.`
      : `Not sent to ${address.name}: ${api.reasonOf(error)}.`;
    draft.outcome = { to: address.name, failure };
  }
  draft.sending = false;
}
