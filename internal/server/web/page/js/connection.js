// Says whether what the page shows is current, and if not, what to do.

import { byId, html, show } from "./dom.js";
import { code } from "./parts.js";
import { state, watch } from "./store.js";
import { clock, sentence } from "./words.js";

/** @import { Content } from "./dom.js" */

/** @type {() => Content} */
function problem() {
  const asOf = state.query && ` What you see is from ${clock(state.picture.asOf)}.`;
  switch (state.outage) {
    case "silent":
      return [html("b", {}, "The node does not answer."), " It may be hung or suspended; ", code("lineage-node doctor"), " finds out.", asOf];
    case "unreachable":
      return [
        html("b", {}, `No node answers at ${location.host}.`), " It has stopped, cannot start, or has moved to another port. ",
        code("lineage-node open"), " starts or finds it, or says why not.", asOf,
      ];
    default: {
      const reason = state.refusal || state.present.status.problem?.message;
      return reason && [sentence(reason), state.refusal && asOf];
    }
  }
}

/** @type {() => string} */
function word() {
  if (state.at) return "Back to live";
  if (state.outage) return "No answer";
  return state.refusal || state.present.status.problem ? "Not ready" : "Live";
}

function render() {
  const ready = state.query !== null && !state.locked;
  const text = !state.locked && problem();
  byId("main").hidden = !ready;
  byId("journal").hidden = !ready;
  byId("locked").hidden = !state.locked;
  byId("problem").hidden = !text;
  show(byId("problem"), html("span", {}, text));
  show(byId("live"), word());
  byId("live").classList.toggle("live", word() === "Live");
  document.body.classList.toggle("cut-off", state.outage !== "" || state.refusal !== "");
}

export function mountConnection() {
  watch(["present", "locked", "outage", "refusal", "at"], render);
}
