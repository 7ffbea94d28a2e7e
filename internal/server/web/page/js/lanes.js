// Divides an agent's life into stretches of one activity.

/** @import { Agent } from "./types.js" */

/**
 * @typedef {object} Stretch
 * @property {string} activity It is "unknown" where the node has not kept it, or no hook has shown it.
 * @property {number} from
 * @property {number} until
 * @property {boolean} [presumed] Set for work since the last hook, which may have ended without one.
 */

/** @type {(agent: Agent) => Stretch[]} */
export function stretchesOf(agent) {
  const [started, lastHeard] = [Date.parse(agent.startedAt), Date.parse(agent.stoppedAt ?? agent.lastSeenAt)];
  const goesOn = agent.state === "live" || agent.needsYou;
  /** @type {Stretch[]} */
  const stretches = (agent.spells ?? []).map(({ activity, from, until }) => ({ activity, from: Date.parse(from), until: Date.parse(until) }));
  const activity = agent.activity ?? "unknown";
  const from = agent.activitySince ? Date.parse(agent.activitySince) : (stretches.at(-1)?.until ?? started);
  const isWaiting = !["working", "unknown"].includes(activity);
  if (isWaiting && goesOn) {
    stretches.push({ activity, from, until: Infinity });
  } else {
    if (from < lastHeard || agent.activity || stretches.length === 0) stretches.push({ activity, from, until: Math.max(from, lastHeard) });
    if (goesOn) stretches.push({ activity, from: lastHeard, until: Infinity, presumed: true });
  }
  if (started < stretches[0].from) stretches.unshift({ activity: "unknown", from: started, until: stretches[0].from });
  return stretches;
}
