// Arranges the agents as rows: each repository, then its trees, each agent below its parent.

import { agentKey } from "./store.js";
import { folder } from "./words.js";

/** @import { Agent } from "./types.js" */

/**
 * @typedef {object} Row
 * @property {string} key
 * @property {Agent} [agent] A row without one is a repository or folder, and has a path.
 * @property {string} path
 * @property {Row} [parent]
 * @property {Row[]} children
 * @property {number} level
 * @property {number} place Its number among its siblings.
 * @property {boolean[]} guides For each level of indentation, whether its line goes on below.
 * @property {boolean} folded
 */

// maxGuides bounds the indentation. A deep row has its depth as a number too.
const maxGuides = 12;

/** @type {(key: string, agent?: Agent) => Row} */
const newRow = (key, agent) => ({ key, agent, path: "", children: [], level: 1, place: 1, guides: [], folded: false });

/**
 * Returns the rows to show, and for each conversation the index of the row that stands for it: its
 * own, or that of the folded row above it.
 * @type {(listed: Agent[], all: Agent[], folded: Set<string>) => {rows: Row[], laneOf: Map<string, number>}}
 */
export function arrange(listed, all, folded) {
  /** @type {Row[]} */
  const rows = [];
  const laneOf = new Map();
  // A stack, since a chain of subagents may be deeper than calls can go.
  /** @type {{row: Row, hiddenIn?: number}[]} */
  const stack = groupsOf(listed, pathsOf(all)).reverse().map((row) => ({ row }));
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { row, hiddenIn } = next;
    const lane = hiddenIn ?? rows.push(row) - 1;
    if (row.agent) laneOf.set(row.agent.conversation, lane);
    row.folded = row.children.length > 0 && folded.has(row.key);
    row.children.forEach((child, i) => {
      const guides = row.agent ? [...row.guides.slice(0, maxGuides - 1), i < row.children.length - 1] : [];
      Object.assign(child, { parent: row, level: row.level + 1, place: i + 1, guides });
    });
    for (const child of row.children.toReversed()) stack.push({ row: child, hiddenIn: hiddenIn ?? (row.folded ? lane : undefined) });
  }
  return { rows, laneOf };
}

/**
 * Gives those that the node has found for the filter, and their ancestors.
 * @type {(agents: Map<string, Agent>) => Agent[]}
 */
export function found(agents) {
  const kept = new Set();
  for (const agent of agents.values()) {
    for (let a = agent.matches && agent; a && !kept.has(a); a = agents.get(a.parent ?? "")) kept.add(a);
  }
  return [...agents.values()].filter((agent) => kept.has(agent));
}

/**
 * Lists the agents of a row and of all below it.
 * @type {(row: Row) => Agent[]}
 */
export function membersOf(row) {
  const members = [row];
  for (const member of members) for (const child of member.children) members.push(child);
  return members.flatMap((member) => member.agent ?? []);
}

/** @type {(group: Row) => string} */
export const groupName = (group) => folder(group.path) || "No workspace";

/** @type {(agent: Agent) => string} */
const groupKey = ({ repository, workspace = "", machine }) => (repository ? `repository:${repository}` : `folder:${machine}:${workspace}`);

/**
 * The node knows a repository by a digest alone. Its main worktree tends to have the shortest path.
 * @type {(agents: Agent[]) => Map<string, string>}
 */
function pathsOf(agents) {
  const paths = new Map();
  for (const agent of agents) {
    const [key, workspace] = [groupKey(agent), agent.workspace ?? ""];
    if (!paths.has(key) || workspace.length < paths.get(key).length) paths.set(key, workspace);
  }
  return paths;
}

/** @type {(agents: Agent[], paths: Map<string, string>) => Row[]} */
function groupsOf(agents, paths) {
  const rows = new Map(agents.map((agent) => [agent.conversation, newRow(agentKey(agent.conversation), agent)]));
  /** @type {Map<string, Row>} */
  const groups = new Map();
  /** @type {(agent: Agent) => Row} */
  const groupOf = (agent) => {
    const key = groupKey(agent);
    const group = groups.get(key) ?? { ...newRow(key), path: paths.get(key) ?? "" };
    groups.set(key, group);
    return group;
  };
  for (const row of rows.values()) {
    if (row.agent) (rows.get(row.agent.parent ?? "") ?? groupOf(row.agent)).children.push(row);
  }
  for (const group of groups.values()) group.children = activeFirst(group.children);
  const byName = [...groups.values()].sort((a, b) => groupName(a).localeCompare(groupName(b)));
  return activeFirst(byName).map((group, i) => Object.assign(group, { place: i + 1 }));
}

/** @type {(rows: Row[]) => Row[]} */
function activeFirst(rows) {
  const active = new Set(rows.filter((row) => membersOf(row).some((agent) => agent.state === "live" || agent.needsYou)));
  return [...active, ...rows.filter((row) => !active.has(row))];
}
