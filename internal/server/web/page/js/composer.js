// The form that writes to the selected agent or its tree, or replies to the selected notice.

import { dismiss, raise } from "./alerts.js";
import * as api from "./api.js";
import { mountChoice } from "./choice.js";
import { byId, control, html, show } from "./dom.js";
import { addressOf, publicationOf, selectedDraft, send } from "./drafts.js";
import { Inquiry } from "./inquiry.js";
import { noticeLink } from "./parts.js";
import { state, watch } from "./store.js";
import { sentence } from "./words.js";

/** @import { Content } from "./dom.js" */
/** @import { Address, Draft } from "./drafts.js" */
/** @import { Forecast } from "./types.js" */

const form = control("composer", HTMLFormElement);
const text = control("text", HTMLTextAreaElement);
const toAgent = control("to-agent", HTMLInputElement);
const toTree = control("to-tree", HTMLInputElement);
const wake = control("wake", HTMLInputElement);
const priority = control("priority", HTMLSelectElement);
const button = control("send", HTMLButtonElement);

const forecastRestMilliseconds = 300;
/** @type {Inquiry<Forecast>} */
const forecast = new Inquiry(showForecast, forecastRestMilliseconds);

/** @type {(draft: Draft, address: Address | undefined) => void} */
function askForecast(draft, address) {
  const publication = address && !state.at ? publicationOf(draft, address) : undefined;
  // The text changes only whether it is refused or redacted, so the last answer stands while it is typed.
  const subject = publication ? JSON.stringify({ ...publication, text: "" }) : "";
  forecast.ask(subject, () => api.forecast({ recipient: {}, ...publication, text: draft.text.trim() || "…" }));
  showForecast();
}

function showForecast() {
  const { answer, error } = forecast;
  const [first] = answer?.forecasts ?? [];
  const isForTree = Boolean(addressOf(selectedDraft())?.recipient.root);
  // The node's sentence names the command line's flag, for which the form has a box.
  const reason = first?.reason.replace("the notice does not ask for that (--wake)", "Wake is not ticked");
  const warnings = isForTree ? (answer?.warnings ?? []) : [];
  byId("forecast").dataset.outlook = error ? "refused" : (first?.outlook ?? "");
  show(byId("forecast"),
    error instanceof api.Refusal && `It would be refused: ${error.message}.`,
    reason && (isForTree ? "Each member is shown it at its next step, also those yet to start. It wakes none." : sentence(reason)),
    warnings.map((warning) => ` ${sentence(warning)}`),
    answer?.redacted && html("span", { class: "caution" }, ` Secrets will be redacted: ${answer.redacted.join(", ")}.`));
}

/** @type {(outcome: Draft["outcome"]) => Content} */
function describe(outcome) {
  if (!outcome?.id) return outcome && html("span", { class: "failure" }, outcome.failure);
  return [`Stored for ${outcome.to} as `, noticeLink(outcome.id), ".", outcome.redacted && ` Secrets were redacted: ${outcome.redacted.join(", ")}.`];
}

function render() {
  const draft = selectedDraft();
  const address = addressOf(draft);
  form.hidden = !address;
  askForecast(draft, address);
  if (!address) return;
  byId("reach").hidden = Boolean(address.replyTo);
  toTree.disabled = !state.agents.get(state.agent)?.root;
  (address.recipient.root ? toTree : toAgent).checked = true;
  if (text.value !== draft.text) text.value = draft.text;
  text.placeholder = `${address.isReply ? "Your reply" : address.replyTo ? "Another notice" : "Your notice"} to ${address.name}`;
  wake.disabled = Boolean(address.recipient.root || address.answersQuestion);
  wake.checked = wake.disabled ? Boolean(address.answersQuestion) : draft.wake;
  priority.value = draft.priority;
  // A disabled button would drop the focus.
  button.setAttribute("aria-disabled", String(draft.sending || state.at !== 0));
  show(button, state.at ? "Return to the present to send" : `${draft.sending ? "Sending" : address.isReply ? "Reply" : "Send"} to ${address.name}`);
  show(byId("sent"), describe(draft.outcome));
}

function onInput() {
  const draft = selectedDraft();
  Object.assign(draft, { text: text.value, priority: priority.value, outcome: undefined });
  if (!state.notice) draft.wholeTree = toTree.checked;
  if (!wake.disabled) draft.wake = wake.checked;
  render();
}

/** @type {(event: Event) => Promise<void>} */
async function onSubmit(event) {
  event.preventDefault();
  const draft = selectedDraft();
  const address = addressOf(draft);
  if (!address || draft.sending || state.at) return;
  const alertKey = `send:${JSON.stringify([address.recipient, address.replyTo])}`;
  dismiss(alertKey);
  const sent = send(draft, address);
  render();
  await sent;
  const failure = draft.outcome?.failure;
  if (failure && draft !== selectedDraft()) raise(alertKey, () => `${failure} The text is kept in its form.`);
  render();
}

/** Puts the cursor in the form, and reports whether there is one. */
export function focusComposer() {
  text.focus();
  return !form.hidden;
}

export function mountComposer() {
  watch(["agent", "notice"], () => {
    // A whole tree is only ever addressed on purpose, and an agent woken.
    const draft = selectedDraft();
    if (!draft.text) Object.assign(draft, { wholeTree: false, wake: false });
  });
  watch(["picture", "agent", "notice", "thread", "at"], render);
  mountChoice("priority", onInput, focusComposer);
  form.addEventListener("input", onInput);
  form.addEventListener("submit", onSubmit);
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
}
