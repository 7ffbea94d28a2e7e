// The filter's field, and the marks on what it has found. The node does the searching, among all agents.

import { control, html } from "./dom.js";
import { focusPane } from "./panes.js";
import { state, update, watch } from "./store.js";

/** @import { Content } from "./dom.js" */
/** @import { Agent } from "./types.js" */

const field = control("filter", HTMLInputElement);

/** @type {(text: string) => Content} */
function marked(text) {
  const words = (state.query?.find ?? "").split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pieces = text.split(new RegExp(`(${words.join("|")})`, "iu"));
  return pieces.map((piece, i) => (i % 2 === 1 ? html("mark", {}, piece) : piece));
}

/** @type {(name: string, agent: Agent) => Content} */
export const withMarks = (name, agent) => (agent.matches?.some((match) => match.field === "name") ? marked(name) : name);

/**
 * Says where an agent has matched, other than in its name.
 * @type {(agent: Agent) => Content}
 */
export const matchReasons = ({ matches = [] }) => matches.filter((match) => match.field !== "name")
  .map((match) => html("span", { class: "reason", title: `${match.field} ${match.value}` }, `${match.field} `, marked(match.value)));

/** @type {(text: string) => void} */
export function setFilter(text) {
  field.value = text;
  update({ filter: text.trim() });
}

export function focusFilter() {
  focusPane("agents");
  field.focus();
  field.select();
}

/** @param {() => void} selectFirstMatch */
export function mountFilter(selectFirstMatch) {
  // Enter may come before the node's answer to the last letter.
  let isEntered = false;
  const enter = () => {
    if (!isEntered || state.query?.find !== state.filter) return;
    isEntered = false;
    selectFirstMatch();
  };
  watch(["query"], enter);
  field.addEventListener("input", () => {
    isEntered = false;
    update({ filter: field.value.trim() });
  });
  field.addEventListener("keydown", (event) => {
    if (event.isComposing || !["Enter", "ArrowDown", "Escape"].includes(event.key)) return;
    event.preventDefault();
    isEntered = event.key !== "Escape";
    if (isEntered) enter();
    else setFilter("");
    focusPane("agents");
  });
}
