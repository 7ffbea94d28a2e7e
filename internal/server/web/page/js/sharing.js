// The files that several agents have changed, and those that one has reserved.

import { byId, html, show } from "./dom.js";
import { absence, agentLink, code, muted, pill, tag } from "./parts.js";
import { showsPast, state, watch } from "./store.js";
import { clock, count, folder, number } from "./words.js";

/** @import { Content } from "./dom.js" */
/** @import { Overlap, Reservation, Writer } from "./types.js" */

const maxListed = 100;
const worstFirst = ["conflict", "unchecked", "clean"];

/** @type {(writer: Writer) => string | undefined} */
function deed({ change, lines }) {
  if (!lines || (change && change !== "modified")) return change;
  return `${/^\d+$/.test(lines) ? "line" : "lines"} ${lines.replaceAll(",", ", ")}`;
}

/** @type {(writer: Writer) => HTMLElement} */
function writerOf(writer) {
  const { holder, name, label, live, worktree, branch } = writer;
  const isKnown = !holder.startsWith("worktree:");
  // One that is merely silent may come back.
  const ending = state.agents.get(holder)?.state === "stale" ? "stale" : state.agents.has(holder) ? "finished" : "not running";
  return html("li", {},
    isKnown ? agentLink(holder, name || label) : html("span", {}, "someone"),
    isKnown && !live && tag(ending),
    html("span", { class: "where", title: worktree }, branch ? `on ${branch}` : `in ${folder(worktree)}`),
    html("span", { class: "lines" }, deed(writer)));
}

/** @type {(overlap: Overlap) => HTMLElement} */
const overlapOf = ({ repository, path, holders, verdict, reason }) => html("article", { class: "overlap", "data-key": `${repository} ${path}` },
  html("header", {}, code(path), pill(verdict)),
  reason && html("small", {}, `since ${reason}`),
  html("ul", {}, holders.map(writerOf)));

/** @type {(reservation: Reservation) => HTMLElement} */
const reservationOf = ({ pattern, holder, name, reason, expiresAt }) => html("article", { class: "reservation", "data-key": `${holder} ${pattern}` },
  html("header", {}, code(pattern), pill("reserved")),
  html("p", {}, agentLink(holder, name), muted(` until ${clock(expiresAt)}`), reason && `: ${reason}`));

/** @type {<Item>(items: Item[], describe: (item: Item) => HTMLElement, noun: string) => Content} */
const upToLimit = (items, describe, noun) =>
  [items.slice(0, maxListed).map(describe), items.length > maxListed && absence(`and ${count(items.length - maxListed, `more ${noun}`)}`)];

function render() {
  const { overlaps = [], reservations = [], overlapsProblem } = state.picture;
  const unknown = showsPast() ? "Overlaps and reservations are known for the present only." : overlapsProblem && `Unknown: ${overlapsProblem}.`;
  const sorted = overlaps.toSorted((a, b) => worstFirst.indexOf(a.verdict) - worstFirst.indexOf(b.verdict));
  const conflicts = overlaps.filter((overlap) => overlap.verdict === "conflict").length;
  show(byId("sharing"), unknown ? absence(unknown) : [
    overlaps.length === 0 && absence("No two agents have unmerged changes to one file."),
    upToLimit(sorted, overlapOf, "file"),
    upToLimit(reservations, reservationOf, "reservation"),
  ]);
  show(byId("file-count"), !unknown && `${count(overlaps.length, "overlap")}, ${count(reservations.length, "reservation")}`);
  show(byId("files-badge"), conflicts > 0 ? count(conflicts, "conflict") : overlaps.length > 0 && number(overlaps.length));
  byId("files-badge").classList.toggle("failure", conflicts > 0);
}

export function mountSharing() {
  watch(["picture"], render);
}
