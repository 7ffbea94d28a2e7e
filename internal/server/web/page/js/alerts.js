// Says what came of an action, wherever the user has gone since. An alert stays until it is dismissed or outdated.

import { byId, html, show, targeted } from "./dom.js";

/** @import { Content } from "./dom.js" */

/** @type {Map<string, () => Content>} */
const alerts = new Map();

function render() {
  show(byId("alerts"), [...alerts].map(([key, content]) => html("p", { class: "banner", "data-key": key },
    html("span", {}, content()), html("button", { class: "quiet", "data-dismiss": key }, "Dismiss"))));
}

/** @type {(key: string, content: () => Content) => void} */
export function raise(key, content) {
  alerts.set(key, content);
  render();
}

/** @type {(key: string) => void} */
export function dismiss(key) {
  if (alerts.delete(key)) render();
}

export function mountAlerts() {
  byId("alerts").addEventListener("click", (event) => dismiss(targeted(event, "data-dismiss") ?? ""));
}
