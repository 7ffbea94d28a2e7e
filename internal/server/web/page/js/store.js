// Holds what the page knows and what the user has chosen. Every view is a function of it.

import { noPicture, noPresent } from "./types.js";

/** @import { Agent, Picture, Present, Query, Thread } from "./types.js" */

/**
 * @typedef {object} State
 * @property {Picture} picture
 * @property {Query | null} query What the picture is of, which lags behind the user's choices. It is null before the first.
 * @property {Map<string, Agent>} agents The picture's, by conversation.
 * @property {number} now The picture's time.
 * @property {Present} present
 * @property {Thread | null} thread The selected notice's, once the node has given it.
 *
 * @property {"" | "silent" | "unreachable"} outage
 * @property {boolean} locked
 * @property {string} refusal Why the node gives no picture.
 *
 * @property {number} at A position of the journal, or 0 for the present.
 * @property {string} within
 * @property {string} filter
 * @property {string} noticeState
 * @property {Set<string>} folded The keys of rows.
 * @property {Set<string>} foldedInFilter The same for this filter alone, so that a new one hides no match.
 *
 * @property {string} row The key of the tree's current row.
 * @property {string} agent
 * @property {string} notice It takes the agent's place in the inspector.
 */

/** @type {State} */
export const state = {
  picture: noPicture,
  query: null,
  agents: new Map(),
  now: 0,
  present: noPresent,
  thread: null,

  outage: "",
  locked: false,
  refusal: "",

  at: 0,
  within: "1h",
  filter: "",
  noticeState: "",
  folded: new Set(),
  foldedInFilter: new Set(),

  row: "",
  agent: "",
  notice: "",
};

/** @typedef {keyof State} Field */

/** @type {{fields: Field[], listener: () => void}[]} */
const listeners = [];
/** @type {Set<string>} */
let changed = new Set();

/**
 * Calls listener after an update to any of the named fields.
 * @type {(fields: Field[], listener: () => void) => void}
 */
export function watch(fields, listener) {
  listeners.push({ fields, listener });
}

/** @type {(changes: Partial<State>) => void} */
export function update(changes) {
  for (const [field, value] of Object.entries(changes)) {
    if (Reflect.get(state, field) !== value) changed.add(field);
  }
  Object.assign(state, changes);
  queueMicrotask(notify);
}

function notify() {
  const fields = changed;
  changed = new Set();
  for (const entry of listeners) {
    if (entry.fields.some((field) => fields.has(field))) entry.listener();
  }
}

/** Reports whether the node has ceased to say how things stand at present. */
export const isAway = () => state.outage !== "" || (state.refusal !== "" && state.at === 0);

/** Reports whether the picture is of the past. */
export const showsPast = () => Boolean(state.query?.at);

/** @type {(conversation: string) => string} */
export const agentKey = (conversation) => `agent:${conversation}`;

/** @type {(agent: string) => void} */
export const selectAgent = (agent) => update({ agent, row: agentKey(agent), notice: "" });

/** @type {(notice: string) => void} */
export const selectNotice = (notice) => update({ notice });

export const selectNothing = () => update({ agent: "", row: "", notice: "" });
