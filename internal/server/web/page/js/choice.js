// A drop-down list that gives the keys back once it has been used.

import { control } from "./dom.js";

/**
 * @param {string} id
 * @param {(value: string) => void} onChoice
 * @param {() => void} leave Moves the focus on.
 */
export function mountChoice(id, onChoice, leave) {
  const select = control(id, HTMLSelectElement);
  // An arrow key changes a closed list at each step, so after one of those the user is not done yet.
  let isStepping = false;
  select.addEventListener("pointerdown", () => (isStepping = false));
  select.addEventListener("keydown", (event) => {
    isStepping = /^(Arrow|Page|Home|End)/.test(event.key) && !event.altKey;
    if (event.key !== "Enter" && event.key !== "Escape") return;
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    leave();
  });
  select.addEventListener("change", () => {
    onChoice(select.value);
    if (!isStepping) leave();
  });
}
