// Keeps the picture current by long polling.

import * as api from "./api.js";
import { state, update, watch } from "./store.js";

// A picture is followed by a rest in proportion to its size, so that a page on a busy node with
// many agents takes little from the hooks.
const restFor = (picture) => Math.min(3000, 150 + (picture.agents.length + picture.notices.length) / 2);
const retryMilliseconds = 1000;
const sliderMilliseconds = 60;

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

let following = new AbortController();

function restart(delay = 0) {
  following.abort();
  following = new AbortController();
  // A hidden tab asks for nothing. It would hold one of the browser's few connections to the node.
  if (!document.hidden || !state.picture) follow(following.signal, delay);
}

async function follow(signal, delay) {
  let after = 0;
  for (await sleep(delay); !signal.aborted; await sleep(delay)) {
    try {
      const picture = await api.picture({ at: state.at, within: state.within, after }, signal);
      accept(picture);
      if (state.at || document.hidden) return;
      [after, delay] = [picture.status.position, restFor(picture)];
    } catch (error) {
      if (signal.aborted) return;
      if (error.status === 401) return update({ locked: true, problem: "" });
      update({ problem: error instanceof api.Refusal ? error.message : "The node does not answer. This page catches up when it is back." });
      [after, delay] = [0, retryMilliseconds];
    }
  }
}

function accept(picture) {
  picture.agents ??= [];
  picture.overlaps ??= [];
  const agents = new Map(picture.agents.map((agent) => [agent.conversation, agent]));
  update({ picture, agents, now: Date.parse(picture.asOf), locked: false, problem: picture.status.problem?.message ?? "" });
}

export async function startFollowing() {
  const signIn = () => api.signIn().then(() => restart());
  watch(["at", "within"], () => restart(sliderMilliseconds));
  addEventListener("hashchange", signIn);
  await signIn();
  document.addEventListener("visibilitychange", () => restart());
}
