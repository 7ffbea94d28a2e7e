// Desktop notifications of what needs the user, for those who ask for them.

import { dismiss, raise } from "./alerts.js";
import { byId, visible } from "./dom.js";
import { attend, needs } from "./needs.js";
import { recall, remember } from "./storage.js";
import { watch } from "./store.js";
import { number } from "./words.js";

/** @import { Need } from "./needs.js" */

const notifyKey = "lineage.notify";
// Beyond this many at once, one notification stands for all.
const maxAtOnce = 3;

const isPossible = typeof Notification === "function";
const isOn = () => isPossible && recall(notifyKey) === "on" && Notification.permission === "granted";

/** @type {Set<string> | undefined} The keys of the needs last seen. What waited when the page opened is no news. */
let known;
/** @type {Map<string, Notification>} */
const showing = new Map();

/** @type {(need: Need, title: string, body: string) => void} */
function notify(need, title, body) {
  // With the tag, several tabs make one notification.
  const notification = new Notification(visible(title), { body: visible(body), tag: need.key, icon: "icon.svg" });
  notification.addEventListener("click", () => {
    focus();
    attend(need);
  });
  showing.set(need.key, notification);
}

function review() {
  const all = needs();
  const news = all.filter((need) => known && !known.has(need.key));
  known = new Set(all.map((need) => need.key));
  for (const [key, notification] of showing) {
    if (known.has(key)) continue;
    notification.close();
    showing.delete(key);
  }
  showSwitch();
  if (!isOn()) return;
  if (news.length > maxAtOnce) notify(news[0], `${number(news.length)} more need you`, news.map((need) => need.who).join(", "));
  else for (const need of news) notify(need, `${need.who} needs you`, need.what);
}

function showSwitch() {
  byId("notify").setAttribute("aria-checked", String(isOn()));
}

async function toggle() {
  const wanted = !isOn();
  const isAllowed = wanted && (await Notification.requestPermission()) === "granted";
  remember(notifyKey, isAllowed ? "on" : null);
  showSwitch();
  if (wanted && !isAllowed) raise(notifyKey, () => "The browser does not let this page notify you. Allow that in its settings for this site.");
  else dismiss(notifyKey);
}

export function mountNotify() {
  byId("notify").hidden = !isPossible;
  byId("notify").addEventListener("click", toggle);
  watch(["present"], review);
}
