// Keeps the picture current by long polling, and what needs the user current at all times.

import * as api from "./api.js";
import { state, update, watch } from "./store.js";

/** @import { State } from "./store.js" */
/** @import { Picture, Present, Query } from "./types.js" */

/**
 * A picture is followed by a rest in proportion to its size, so that a page on a busy node with many
 * agents takes little from the hooks.
 * @type {(picture: Picture) => number}
 */
const restFor = (picture) => Math.min(3000, 150 + (picture.agents.length + picture.notices.length) / 2);
const retryMilliseconds = 1000;
// A hidden tab asks at intervals. Waiting for a change would hold one of the browser's six connections to the node.
const presentMilliseconds = 2000;

/** @type {(milliseconds: number) => Promise<void>} */
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @type {() => Query} */
const wanted = () => ({ at: state.at, within: state.within, find: state.filter, state: state.noticeState, agent: state.agent });

let following = new AbortController();
// replaying is set while the node folds its way to a past position. Giving up would not stop it.
let replaying = false;

function restart() {
  following.abort();
  replaying = false;
  following = new AbortController();
  if (!document.hidden || !state.query) followPicture(following.signal);
  if (document.hidden || state.at) followPresent(following.signal);
}

/** @type {(signal: AbortSignal) => Promise<void>} */
async function followPicture(signal) {
  let after = 0;
  while (!signal.aborted) {
    const query = wanted();
    let rest = retryMilliseconds;
    try {
      replaying = query.at !== 0;
      const picture = await api.picture(query, after, signal);
      accept(picture, query);
      [after, rest] = query.at ? [0, 0] : [picture.status.position, restFor(picture)];
    } catch (error) {
      if (signal.aborted) return;
      noteFailure(error);
      after = 0;
    }
    replaying = false;
    const isFinal = state.query === query && query.at === state.at && (query.at !== 0 || document.hidden);
    if (isFinal || state.locked) return;
    await sleep(rest);
  }
}

/** @type {(signal: AbortSignal) => Promise<void>} */
async function followPresent(signal) {
  while (!signal.aborted) {
    try {
      update(answered(await api.present(signal)));
    } catch (error) {
      if (signal.aborted) return;
      // A node that cannot say what needs the user is as good as away.
      noteFailure(error instanceof api.Refusal && !api.refusedWith(error, 401) ? null : error);
    }
    if (state.locked) return;
    await sleep(presentMilliseconds);
  }
}

/** @type {(present: Present) => Partial<State>} */
const answered = ({ status, needs }) => ({ present: { status, needs }, locked: false, outage: "" });

/** @type {(error: unknown) => void} */
function noteFailure(error) {
  if (api.refusedWith(error, 401)) update({ locked: true, outage: "", refusal: "" });
  else if (error instanceof api.Refusal) update({ refusal: error.message, outage: "" });
  else update({ outage: error instanceof DOMException && error.name === "TimeoutError" ? "silent" : "unreachable" });
}

/** @type {(picture: Picture & Present, query: Query) => void} */
function accept(picture, query) {
  // A journal of older work should not open on an empty page.
  if (!state.query && picture.agents.length === 0 && picture.olderAgents > 0) update({ within: "" });
  const agents = new Map(picture.agents.map((agent) => [agent.conversation, agent]));
  update({ ...answered(picture), picture, query, agents, now: Date.parse(picture.asOf), refusal: "" });
}

export async function startFollowing() {
  const signIn = () => api.signIn().then(restart);
  watch(["within", "filter", "noticeState"], restart);
  watch(["agent"], () => {
    if (state.agent && !state.agents.has(state.agent)) restart();
  });
  // While the slider is dragged, each answer is followed by a request for where it is by then.
  watch(["at"], () => {
    if (!replaying || !state.at) restart();
  });
  addEventListener("hashchange", signIn);
  addEventListener("storage", (event) => {
    if (event.key === api.tokenKey && state.locked) restart();
  });
  await signIn();
  document.addEventListener("visibilitychange", restart);
}
