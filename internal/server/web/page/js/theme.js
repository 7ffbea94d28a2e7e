// The theme follows the system until the user chooses the other one.

import { byId } from "./dom.js";
import { recall, remember } from "./storage.js";

const themeKey = "lineage.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

const system = () => (systemIsDark.matches ? "dark" : "light");
const current = () => recall(themeKey) ?? system();
const other = () => (current() === "dark" ? "light" : "dark");

function apply() {
  document.documentElement.dataset.theme = current();
  byId("theme").title = `Switch to the ${other()} theme`;
}

export function switchTheme() {
  remember(themeKey, other() === system() ? null : other());
  apply();
}

export function mountTheme() {
  apply();
  systemIsDark.addEventListener("change", apply);
  byId("theme").addEventListener("click", switchTheme);
}
