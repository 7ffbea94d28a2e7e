// What one row of the tree says.

import { html } from "./dom.js";
import { matchReasons, withMarks } from "./filter.js";
import { hostName, hostStyle } from "./hosts.js";
import { activity, tag } from "./parts.js";
import { groupName, membersOf } from "./rows.js";
import { showsPast, state } from "./store.js";
import { agentName, number } from "./words.js";

/** @import { Attributes, Content } from "./dom.js" */
/** @import { Row } from "./rows.js" */
/** @import { Agent } from "./types.js" */

// From this depth on the indentation is too fine to count, and a row gives its depth.
const deep = 5;

/** @type {(agent: Agent) => boolean} */
export const isGuessed = (agent) => agent.edge === "registry" || agent.edge === "inferred";

/** @type {(row: Row, verdicts: Map<string, string>) => {attributes: Attributes, cells: Content}} */
export function describeRow(row, verdicts) {
  const { agent } = row;
  const attributes = {
    role: "treeitem",
    class: agent ? ["row", agent.state, state.query?.find && (agent.matches ? "found" : "context")] : "row group",
    style: agent && hostStyle(agent.host),
    "aria-level": row.level,
    "aria-posinset": row.place,
    "aria-setsize": row.parent?.children.length,
    "aria-expanded": row.children.length > 0 && String(!row.folded),
  };
  return { attributes, cells: agent ? agentCell(row, agent, verdicts.get(agent.conversation)) : groupCells(row) };
}

/** @type {(row: Row) => Content} */
const twisty = (row) => row.children.length > 0 && html("i", { class: "twisty", "data-action": "fold" });

/**
 * A folded row says how many it hides, and whether they need the user.
 * @type {(row: Row) => Content}
 */
function hidden(row) {
  if (!row.folded) return null;
  const below = membersOf(row).filter((agent) => agent !== row.agent);
  const needing = below.filter((agent) => agent.needsYou).length;
  return needing > 0 ? tag(`${number(needing)} ${needing === 1 ? "needs" : "need"} you`, "caution") : row.agent && tag(`+${number(below.length)}`);
}

/** @type {(members: Agent[]) => string} */
function census(members) {
  if (state.query?.find) return `${number(members.filter((agent) => agent.matches).length)} found`;
  if (state.picture.liveAgents > state.picture.agents.length) return `${number(members.length)} listed`;
  const live = members.filter((agent) => agent.state === "live").length;
  return live === members.length ? `${number(live)} live` : `${number(live)} of ${number(members.length)} live`;
}

/** @type {(row: Row) => Content} */
const groupCells = (row) => [
  html("div", { class: "who" }, twisty(row), html("b", { class: "name" }, groupName(row)), hidden(row), html("span", { class: "census" }, census(membersOf(row)))),
  html("span", { class: "path" }, row.path),
];

/** @type {(row: Row, agent: Agent) => Content} */
function doubt(row, agent) {
  if (!agent.resolution) return tag("unplaced", "doubt", "Nothing says yet who spawned it");
  if (isGuessed(agent)) return tag("guess", "doubt", "Its parent is a guess");
  return agent.depth > 0 && !row.parent?.agent && tag("parent unknown", "doubt");
}

/** @type {(row: Row, agent: Agent, verdict: string | undefined) => HTMLElement} */
function agentCell(row, agent, verdict) {
  const { guides } = row;
  const guide = (/** @type {boolean} */ goesOn, /** @type {number} */ i) =>
    html("i", { class: ["guide", i >= deep - 1 && "fine", goesOn && "through", i === guides.length - 1 && "elbow"] });
  return html("div", { class: ["who", isGuessed(agent) && "guessed"] },
    guides.map(guide),
    html("i", { class: ["dot", agent.state], role: "img", "aria-label": agent.state }),
    agent.depth >= deep && html("span", { class: "depth", title: `Depth ${agent.depth}` }, agent.depth),
    html("span", { class: "name", title: agentName(agent), "data-action": "name" }, withMarks(agentName(agent), agent)),
    twisty(row),
    row.key === state.row && !showsPast() && html("i", { class: "pencil", title: "Rename (r)", "data-action": "rename" }),
    matchReasons(agent),
    row.parent?.agent?.host !== agent.host && html("span", { class: "host" }, hostName(agent.host)),
    hidden(row),
    doubt(row, agent),
    verdict && (verdict === "conflict" ? tag("conflict", "failure") : tag("overlap")),
    activity(agent));
}
