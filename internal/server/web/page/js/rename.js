// The field in which the selected agent gets another name. It lies over that agent's row.

import * as api from "./api.js";
import { raise } from "./alerts.js";
import { byId, control, show } from "./dom.js";
import { focusPane } from "./panes.js";
import { state, watch } from "./store.js";
import { agentName, sentence } from "./words.js";

const form = byId("rename");
const field = control("new-name", HTMLInputElement);

// renamed is the conversation whose name is in the field.
let renamed = "";

/** Keeps the field on its row. */
export function placeRename() {
  if (form.hidden) return;
  const row = byId("tree").querySelector('[aria-selected="true"]');
  if (row) form.style.top = `${row.getBoundingClientRect().top - byId("board").getBoundingClientRect().top}px`;
}

export function beginRename() {
  const agent = state.agents.get(state.agent);
  if (!agent || state.at) return;
  focusPane("agents");
  renamed = agent.conversation;
  field.value = agentName(agent);
  show(byId("rename-problem"));
  form.hidden = false;
  placeRename();
  field.focus();
  field.select();
}

function close() {
  const hadFocus = form.contains(document.activeElement);
  renamed = "";
  form.hidden = true;
  if (hadFocus) focusPane("agents");
}

/** @type {(event: Event) => Promise<void>} */
async function submit(event) {
  event.preventDefault();
  const [conversation, name] = [renamed, field.value];
  try {
    await api.rename(conversation, name);
    if (renamed === conversation) close();
  } catch (error) {
    if (renamed === conversation) show(byId("rename-problem"), sentence(api.reasonOf(error)));
    else raise(`rename:${conversation}`, () => `The name “${name}” may not have been given: ${api.reasonOf(error)}.`);
  }
}

export function mountRename() {
  form.addEventListener("submit", submit);
  form.addEventListener("reset", close);
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    close();
  });
  watch(["agent", "at"], () => {
    if (state.agent !== renamed || state.at) close();
  });
}
