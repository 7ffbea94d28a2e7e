// The tree of agents, whose rows are also the lanes of the timeline.

import { mountCensus, showCensus } from "./census.js";
import { mountChoice } from "./choice.js";
import { byId, control, targeted } from "./dom.js";
import { mountFilter, setFilter } from "./filter.js";
import { List } from "./list.js";
import { focusPane } from "./panes.js";
import { beginRename, mountRename, placeRename } from "./rename.js";
import { arrange, found } from "./rows.js";
import { agentKey, selectAgent, state, update, watch } from "./store.js";
import { Timeline } from "./timeline.js";
import { describeRow } from "./treerow.js";

/** @import { Row } from "./rows.js" */

/** @type {Row[]} */
let rows = [];
/** @type {Map<string, number>} */
let laneOf = new Map();
/** @type {Map<string, string>} The worst verdict of each agent that has an overlap. */
let verdicts = new Map();

const timeline = new Timeline();
/** @type {List<Row>} */
const list = new List(byId("tree"), {
  describe: (row) => describeRow(row, verdicts),
  onSelect: select,
  onDraw: (first, end) => {
    timeline.draw(first, end, list.rowHeight);
    placeRename();
  },
});

const foldedField = () => (state.query?.find ? "foldedInFilter" : "folded");

/** @type {(row: Row, folded: boolean) => void} */
function fold(row, folded) {
  const keys = new Set(state[foldedField()]);
  if (folded) keys.add(row.key);
  else keys.delete(row.key);
  update({ [foldedField()]: keys });
}

/** @type {(row: Row, click?: MouseEvent) => void} */
function select(row, click) {
  const action = click && targeted(click, "data-action");
  if (click && (!row.agent || action === "fold")) fold(row, !row.folded);
  if (row.agent) selectAgent(row.agent.conversation);
  else update({ row: row.key, agent: "", notice: "" });
  if (action === "rename" || (action === "name" && click?.detail === 2)) beginRename();
}

/** @type {(event: KeyboardEvent) => void} */
function onArrow(event) {
  const row = rows[list.index];
  if (!row || event.altKey || !["ArrowLeft", "ArrowRight"].includes(event.key)) return;
  event.preventDefault();
  const open = row.children.length > 0 && !row.folded;
  if (event.key === "ArrowRight" && open) select(row.children[0]);
  else if (event.key === "ArrowRight") fold(row, false);
  else if (open) fold(row, true);
  else if (row.parent) select(row.parent);
}

function rearrange() {
  const listed = state.query?.find ? found(state.agents) : state.picture.agents;
  ({ rows, laneOf } = arrange(listed, state.picture.agents, state[foldedField()]));
  verdicts = new Map();
  for (const { holders, verdict } of state.picture.overlaps ?? []) {
    for (const { holder } of holders) if (verdicts.get(holder) !== "conflict") verdicts.set(holder, verdict);
  }
  timeline.set(rows, laneOf);
  showCensus(listed);
}

// isSought is set from when an agent is chosen, or the filter changes, until the selected row has been uncovered.
let isSought = false;

/** Unfolds the rows above the selected one, a level each time. */
function uncover() {
  const standIn = rows[laneOf.get(state.agent) ?? -1];
  if (!isSought || !standIn) return;
  if (standIn.key === agentKey(state.agent)) isSought = false;
  else fold(standIn, false);
}

export function mountTree() {
  let lastFind = "";
  watch(["query"], () => {
    if (state.query?.find === lastFind) return;
    lastFind = state.query?.find ?? "";
    state.foldedInFilter.clear();
    isSought = true;
    list.reveal();
  });
  watch(["picture", "folded", "foldedInFilter"], rearrange);
  watch(["agent"], () => {
    isSought = true;
    // One that was chosen elsewhere on the page.
    if (state.agent && state.filter && !laneOf.has(state.agent)) setFilter("");
  });
  watch(["picture", "folded", "foldedInFilter", "row", "notice", "outage", "refusal"], () => {
    uncover();
    list.set(rows, state.row);
  });
  list.element.addEventListener("keydown", onArrow);

  mountFilter(() => {
    const first = rows.find((row) => row.agent?.matches);
    if (first) select(first);
  });
  mountRename();
  mountCensus();
  watch(["within"], () => (control("within", HTMLSelectElement).value = state.within));
  mountChoice("within", (within) => update({ within }), () => focusPane("agents"));
}

/** Brings the selected agent's row into view, and has its name edited there. */
export function renameSelected() {
  list.reveal();
  beginRename();
}
