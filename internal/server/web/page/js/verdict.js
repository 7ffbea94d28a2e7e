// The verdict on the journal, and behind it the two kinds of check apart.

import { byId, html, show } from "./dom.js";
import { code, facts } from "./parts.js";
import { isAway, state, watch } from "./store.js";
import { ago, clock, number } from "./words.js";

/** @import { Status, Verification } from "./types.js" */

const headlines = {
  verified: { tone: "match", title: "Verified" },
  partial: { tone: "match", title: "Verified in part" },
  intact: { tone: "none", title: "Journal intact, rules not checked" },
  rules: { tone: "diverged", title: "Rules diverged" },
  journal: { tone: "diverged", title: "Journal diverged" },
  unverifiable: { tone: "unverifiable", title: "Unverifiable" },
  none: { tone: "none", title: "Not verified yet" },
  unknown: { tone: "none", title: "Journal unknown" },
};

/**
 * @param {Status} status
 * @returns {{ tone: string, title: string }}
 */
function headline({ verification, checks: { rules } }) {
  if (!verification) return headlines.none;
  if (verification.verdict === "diverged") return verification.cause === "changed reducer" ? headlines.rules : headlines.journal;
  if (verification.verdict === "unverifiable" || rules?.verdict === "unverifiable") return headlines.unverifiable;
  if (!rules) return headlines.intact;
  return rules.detail ? headlines.partial : headlines.verified;
}

/**
 * @param {string} name
 * @param {string} question
 * @param {Verification | undefined} result
 * @param {string} [ifNone]
 * @returns {HTMLElement}
 */
function check(name, question, result, ifNone) {
  const verdict = html("span", { "data-verdict": result?.verdict }, result?.verdict ?? ifNone);
  const details = result && facts({
    Made: clock(result.at),
    Records: result.records && number(result.records),
    "Diverges at": result.position && `position ${number(result.position)}`,
    Cause: result.cause,
    Detail: result.detail,
  });
  return html("section", { class: "check", "data-check": name }, html("h3", {}, name, verdict), html("p", {}, question), details);
}

function render() {
  const { status } = state.present;
  const { verification, checks: { chain, rules } } = status;
  // Damage is one reason why a node does not come back, so an earlier verdict says nothing of its journal.
  const { tone, title } = isAway() ? headlines.unknown : headline(status);
  const button = byId("verdict");
  button.hidden = !state.query || state.locked;
  button.dataset.verdict = tone;
  show(button, title, verification && !isAway() && html("span", {}, ago(verification.at, Date.now())));

  const isOther = verification?.verdict === "diverged" && ![chain?.at, rules?.at].includes(verification.at);
  show(
    byId("verification"),
    html("h2", {}, title),
    isAway() && html("p", {}, "The node is away. This is what it last said."),
    check("Chain", "Are the stored records still the ones that were written?", chain, "not checked yet"),
    check("Rules", "Does this build make of them what their writers did?", rules, "not checked yet under this build"),
    isOther && check("Also found", "By the verify command, by an earlier build, or in a file beside the journal.", verification),
    facts({ "Check now": code("lineage-node verify") }),
  );
}

export function mountVerdict() {
  watch(["present", "outage", "refusal", "locked"], render);
}
