// The keys that work anywhere outside a text field.

import { focusComposer } from "./composer.js";
import { byId } from "./dom.js";
import { focusFilter, setFilter } from "./filter.js";
import { focusNeeds } from "./needs.js";
import { focusPane } from "./panes.js";
import { goLive, step } from "./slider.js";
import { selectNothing, state } from "./store.js";
import { switchTheme } from "./theme.js";
import { renameSelected } from "./tree.js";

/** Undoes one thing: the filter, else the selection. */
function back() {
  if (state.filter) setFilter("");
  else selectNothing();
  focusPane();
}

/** @type {Record<string, (() => unknown) | undefined>} */
const shortcuts = {
  y: focusNeeds,
  a: () => focusPane("agents"),
  l: () => focusPane("ledger"),
  f: () => focusPane("files"),
  "/": focusFilter,
  n: () => focusComposer() || focusPane("agents"),
  r: renameSelected,
  F2: renameSelected,
  "[": () => step(-1),
  "]": () => step(1),
  ".": goLive,
  t: switchTheme,
  "?": () => byId("keys").togglePopover(),
};

/** @type {(key: string, target: Element) => (() => unknown) | undefined} */
function actionOf(key, target) {
  const inField = target.matches("textarea, [type=search], [type=text]");
  if (key === "Escape") {
    if (document.querySelector(":popover-open")) return undefined; // the browser closes it
    return target.closest("form") ? focusPane : back;
  }
  // The arrows mean nothing to a button, so they go on to the list.
  if (["ArrowUp", "ArrowDown"].includes(key) && target.matches("body, button:not(#details *, #sharing *)")) {
    return () => moveFrom(target, key);
  }
  return inField ? undefined : shortcuts[key];
}

/** @type {(target: Element, key: string) => void} */
function moveFrom(target, key) {
  const need = target.closest("#needs-list li");
  if (need) (key === "ArrowDown" ? need.nextElementSibling : need.previousElementSibling)?.querySelector("button")?.focus();
  else focusPane().dispatchEvent(new KeyboardEvent("keydown", { key }));
}

/** @type {(event: KeyboardEvent) => void} */
function onKey(event) {
  const { key, target } = event;
  // Some keyboards need AltGr for the brackets, which Windows reports as Ctrl and Alt.
  const modified = event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && /[a-z]/.test(key));
  if (modified || event.defaultPrevented || event.isComposing || !state.query || !(target instanceof Element)) return;
  const action = actionOf(key, target);
  if (!action) return;
  event.preventDefault();
  action();
}

export function mountKeys() {
  document.addEventListener("keydown", onKey);
}
