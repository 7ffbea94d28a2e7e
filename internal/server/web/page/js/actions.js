// Withdraws a notice, or marks a message as read.

import { dismiss, raise } from "./alerts.js";
import * as api from "./api.js";
import { targeted } from "./dom.js";
import { noticeLink } from "./parts.js";
import { state, watch } from "./store.js";

/** @import { Notice } from "./types.js" */

/** @type {(id: string, outcome: string, request: (id: string) => Promise<{notice: Notice}>, deed: string) => Promise<void>} */
async function act(id, outcome, request, deed) {
  const key = `${outcome}:${id}`;
  try {
    const { notice } = await request(id);
    if (notice.state === outcome) dismiss(key);
    else raise(key, () => [noticeLink(id), ` was not ${deed}: it was ${notice.state} already.`]);
  } catch (error) {
    const verb = api.isUncertain(error) ? "may not have been" : "was not";
    raise(key, () => [noticeLink(id), ` ${verb} ${deed}: ${api.reasonOf(error)}.`]);
  }
}

/** @type {(id: string) => Promise<void>} */
export const markRead = (id) => act(id, "acknowledged", api.acknowledge, "marked as read");

export function mountActions() {
  document.addEventListener("click", (event) => {
    const [withdrawn, read] = [targeted(event, "data-withdraw"), targeted(event, "data-read")];
    if (withdrawn) act(withdrawn, "withdrawn", api.withdraw, "withdrawn");
    if (read) markRead(read);
  });
  // A request whose reply was lost may prove to have worked.
  watch(["picture"], () => {
    for (const notice of state.picture.notices) dismiss(`${notice.state}:${notice.id}`);
  });
}
