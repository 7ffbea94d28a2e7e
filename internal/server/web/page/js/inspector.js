// The pane that describes the selected agent or notice.

import { agentDetails, mountAgent } from "./agent.js";
import { byId, show, targeted } from "./dom.js";
import { focusPane } from "./panes.js";
import { absence } from "./parts.js";
import { selectNothing, showsPast, state, watch } from "./store.js";
import { mountThread, noticeDetails } from "./thread.js";
import { renameSelected } from "./tree.js";

function hint() {
  if (!state.agent) return "Select an agent to see its files and write to it, or a notice to see its thread and why it has or has not arrived.";
  if (state.query?.agent !== state.agent) return "Asking the node…";
  return showsPast() ? "The selected agent is not in this part of the journal." : "The node does not know this agent, or has forgotten it.";
}

function render() {
  const agent = state.agents.get(state.agent);
  byId("main").classList.toggle("inspecting", Boolean(state.agent || state.notice));
  show(byId("details"), state.notice ? noticeDetails() : agent ? agentDetails(agent) : absence(hint()));
}

export function mountInspector() {
  mountAgent(render);
  mountThread(render);
  watch(["picture", "agent", "notice", "at"], render);
  watch(["agent", "notice"], () => byId("details").scrollTo(0, 0));
  byId("details").addEventListener("click", (event) => {
    if (targeted(event, "data-rename")) renameSelected();
  });
  byId("close").addEventListener("click", () => {
    selectNothing();
    focusPane();
  });
}
