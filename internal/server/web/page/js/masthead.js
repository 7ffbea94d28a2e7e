// The figures at the top of the page.

import { byId, html, show } from "./dom.js";
import { showsPast, state, watch } from "./store.js";
import { number, plural } from "./words.js";

/** @type {(n: number, noun: string, classes?: string, title?: string) => HTMLElement} */
const figure = (n, noun, classes, title) => html("li", { class: classes, title }, html("b", {}, number(n)), " ", plural(n, noun));

function figures() {
  const { liveAgents, pendingNotices, overlaps = [] } = state.picture;
  const { folded, rejected, dropped = 0, lastRejection } = state.present.status.hooks;
  const conflicts = overlaps.filter((overlap) => overlap.verdict === "conflict").length;
  return [
    figure(liveAgents, "live agent"),
    figure(pendingNotices, "pending notice"),
    conflicts > 0 && figure(conflicts, "conflict", "failure"),
    !showsPast() && [
      figure(folded, "hook", "minor"),
      rejected > 0 && figure(rejected, "rejected hook", "caution", lastRejection),
      dropped > 0 && figure(dropped, "dropped hook", "failure", "The spool was full"),
    ],
  ];
}

export function mountMasthead() {
  watch(["picture", "locked"], () => show(byId("figures"), state.query && !state.locked && figures()));
}
