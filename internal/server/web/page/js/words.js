// Words numbers, times, agents and addresses for people.

/** @import { Agent, Notice } from "./types.js" */

/** @type {(n: number) => string} */
export const number = (n) => n.toLocaleString("en");

/** @type {(n: number, noun: string) => string} */
export const plural = (n, noun) => (n === 1 ? noun : `${noun}s`);

/** @type {(n: number, noun: string) => string} */
export const count = (n, noun) => `${number(n)} ${plural(n, noun)}`;

/** @type {(clause: string) => string} */
export const sentence = (clause) => `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`;

/** @type {(time: string, now: number) => string} */
export function age(time, now) {
  const seconds = Math.max(0, Math.floor((now - Date.parse(time)) / 1000));
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 2 * 86400) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 86400)} d`;
}

/** @type {(time: string, now: number) => string} */
export const ago = (time, now) => (now - Date.parse(time) < 1000 ? "just now" : `${age(time, now)} ago`);

const timeOfDay = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" });
const dayAndTime = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

/** @type {(time: string | number) => string} */
export function clock(time) {
  const date = new Date(time);
  return (date.toDateString() === new Date().toDateString() ? timeOfDay : dayAndTime).format(date);
}

/** @type {(path: string) => string} */
export const folder = (path) => path.split(/[\\/]/).findLast(Boolean) ?? path;

/** @type {(id: string) => string} */
export const shortId = (id) => (id.length > 16 ? `${id.slice(0, 13)}…` : id);

/** @type {(agent: Agent) => string} */
export const agentName = (agent) => agent.name || agent.label || agent.type || shortId(agent.conversation);

/**
 * Names an agent that a notice mentions.
 * @type {(notice: Notice, conversation: string) => string}
 */
export const nameIn = (notice, conversation) => notice.names?.[conversation] ?? shortId(conversation);

// localActor is the user of the node's own machine, as whom the page acts.
const localActor = "local";

/** @type {(notice: Notice) => boolean} */
export const isForYou = (notice) => notice.recipient.actor === localActor && Object.keys(notice.recipient).length === 1;

/** @type {Record<string, string>} */
const vias = { terminal: "a terminal", dashboard: "the dashboard", node: "the node" };

/** @type {(notice: Notice) => string} */
export function sender({ publisher = {}, names = {} }) {
  if (publisher.conversation) return names[publisher.conversation] || publisher.label || shortId(publisher.conversation);
  if (publisher.plugin) return `${publisher.plugin} plugin`;
  if (publisher.via) return vias[publisher.via] ?? publisher.via;
  return publisher.actor === localActor ? "this machine" : publisher.actor || "unknown";
}

/** @type {(notice: Notice) => string} */
export function addressee(notice) {
  if (notice.spawn) return `a child of ${nameIn(notice, notice.spawn.parent)}`;
  if (isForYou(notice)) return "you";
  const { conversation, root, workspace, ...others } = notice.recipient;
  return [
    conversation && nameIn(notice, conversation),
    root && `tree of ${nameIn(notice, root)}`,
    workspace && `workspace ${folder(workspace)}`,
    ...Object.entries(others).map(([axis, value]) => `${axis} ${shortId(value)}`),
  ].filter(Boolean).join(", ");
}

/**
 * A notice for many is pending until the last of them has been shown it.
 * @type {(notice: Notice) => string}
 */
export const standing = (notice) => (notice.awaited ? "pending" : notice.state);

/** @type {(notice: Notice) => string} */
export function reach({ audience, recipient, spawn, receipts, awaited = 0, missed = 0 }) {
  const shown = receipts.filter((receipt) => receipt.attemptedAt || receipt.acknowledgedAt).length;
  const acknowledged = receipts.filter((receipt) => receipt.acknowledgedAt).length;
  const denied = receipts.filter((receipt) => receipt.deniedAt).length;
  if (audience !== "each" || recipient.conversation || spawn) {
    return shown > 1 ? `${number(shown)} shown` : shown ? "shown" : denied ? "denied" : "not shown";
  }
  return [
    `${number(shown)} of ${number(receipts.length + awaited + missed)} shown`,
    acknowledged && `${number(acknowledged)} acked`,
    denied && `${number(denied)} denied`,
  ].filter(Boolean).join(", ");
}
