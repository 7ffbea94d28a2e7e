// The slider through the journal. Its right end is the present.

import { byId, control, show } from "./dom.js";
import { state, update, watch } from "./store.js";
import { clock, number } from "./words.js";

const slider = control("slider", HTMLInputElement);

// heldEnd is the journal's end when a drag began. A growing scale would move the position under the pointer.
let heldEnd = 0;
const end = () => heldEnd || state.present.status.position;

/** @type {(position: number) => void} */
function goTo(position) {
  update({ at: position >= end() ? 0 : Math.max(1, position) });
}

/** @type {(by: number) => void} */
export const step = (by) => goTo((state.at || end()) + by);
export const goLive = () => update({ at: 0 });

function moment() {
  if (!state.at) return `position ${number(end())}`;
  const time = state.query?.at === state.at ? clock(state.picture.asOf) : state.refusal || state.outage ? "not shown" : "replaying…";
  return `${number(state.at)} · ${time}`;
}

function render() {
  const { at } = state;
  slider.max = String(end());
  slider.valueAsNumber = at || end();
  slider.style.setProperty("--filled", `${at ? (100 * (at - 1)) / (end() - 1) : 100}%`);
  slider.setAttribute("aria-valuetext", moment());
  show(byId("moment"), moment());
  document.body.classList.toggle("past", at !== 0);
}

export function mountSlider() {
  watch(["present", "at", "refusal", "outage"], render);
  slider.addEventListener("input", () => goTo(slider.valueAsNumber));
  slider.addEventListener("pointerdown", () => (heldEnd = end()));
  for (const release of ["pointerup", "pointercancel"]) addEventListener(release, () => (heldEnd = 0));
  byId("live").addEventListener("click", goLive);
}
