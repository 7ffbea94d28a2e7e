// A narrow window shows the agents, the ledger and the files in turn.

import { byId, targeted } from "./dom.js";

/** @type {(pane: string) => void} */
export function showPane(pane) {
  byId("main").dataset.shows = pane;
  for (const tab of byId("panes").children) tab.setAttribute("aria-pressed", String(tab.getAttribute("data-pane") === pane));
}

/** @type {Record<string, string>} */
const lists = { agents: "tree", ledger: "ledger", files: "sharing" };

/**
 * Gives the keys to a pane's list, by default the one that was used last.
 * @type {(pane?: string) => HTMLElement}
 */
export function focusPane(pane = byId("main").dataset.shows ?? "agents") {
  showPane(pane);
  byId(lists[pane]).focus();
  return byId(lists[pane]);
}

export function mountPanes() {
  showPane("agents");
  byId("panes").addEventListener("click", (event) => focusPane(targeted(event, "data-pane")));
  // So that a window that is made narrow goes on to show what was in use.
  for (const [pane, list] of Object.entries(lists)) byId(list).addEventListener("focus", () => showPane(pane));
}
