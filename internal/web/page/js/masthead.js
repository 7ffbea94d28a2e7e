// The top of the page: the figures, the verdict of the last verification, and what is wrong.

import { byId, html, show } from "./dom.js";
import { code, facts } from "./parts.js";
import { state, watch } from "./store.js";
import { ago, clock, number, plural } from "./words.js";

function figures() {
  const { agents, notices, overlaps, overlapsProblem, status: { hooks } } = state.picture;
  const figure = (n, noun, tone, title) => html("li", { class: n > 0 && tone, title }, html("b", {}, number(n)), " ", plural(n, noun));
  return [
    figure(agents.filter((agent) => agent.state === "live").length, "live agent"),
    figure(notices.filter((notice) => notice.state === "pending").length, "pending notice"),
    !state.at && [
      !overlapsProblem && figure(overlaps.length, "overlap", "caution"),
      figure(hooks.folded, "hook"),
      hooks.rejected > 0 && figure(hooks.rejected, "rejected hook", "caution", hooks.lastRejection),
      hooks.dropped > 0 && figure(hooks.dropped, "dropped hook", "failure", "The spool was full"),
    ],
  ];
}

const verdicts = {
  match: ["Verified", "The journal was folded again, and agreed with what was written down at the time."],
  partial: ["Journal intact", "What was compared agreed, but this was less than a full verification. The detail says how much."],
  diverged: ["Journal diverged", "The journal no longer agrees with what was written down at the time."],
  unverifiable: ["Unverifiable", "The journal could not be read to its end, or held nothing to compare."],
  none: ["Not verified yet", "A verification folds the journal again, and compares it with what was written down at the time."],
};

function showVerdict() {
  const { verdict = "none", at, records, position, cause, detail } = state.picture.status.verification ?? {};
  const [title, meaning] = verdicts[verdict === "match" && detail ? "partial" : verdict];
  byId("verdict").hidden = false;
  byId("verdict").dataset.verdict = verdict;
  show(byId("verdict"), title, at && html("span", {}, ago(at, Date.now())));
  show(byId("verification"), html("h2", {}, title), html("p", {}, meaning), facts({
    Verdict: at && verdict,
    Made: at && clock(at),
    Records: records && number(records),
    "Diverges at": position && `position ${number(position)}`,
    Cause: cause,
    Detail: detail,
    "Check now": code("lineage-node verify"),
  }));
}

function render() {
  const ready = state.picture !== null && !state.locked;
  document.querySelector("main").hidden = !ready;
  document.body.classList.toggle("cut-off", state.problem !== "");
  byId("locked").hidden = !state.locked;
  byId("problem").hidden = !state.problem;
  show(byId("problem"), state.problem);
  show(byId("figures"), ready && figures());
  if (ready) showVerdict();
}

export function mountMasthead() {
  watch(["picture", "locked", "problem"], render);
}
