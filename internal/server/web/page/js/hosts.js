// Names and colours the hosts, as the node describes them.

import { state } from "./store.js";

/** @import { Host } from "./types.js" */

/** @type {(name: string) => Host | undefined} */
const named = (name) => state.picture.hosts.find((host) => host.name === name);

/** @type {(name: string) => string} */
export const hostName = (name) => named(name)?.title ?? name;

/** @type {(name: string) => Record<string, string>} */
export const hostStyle = (name) => ({ "--host": named(name)?.colour ?? "var(--muted)" });

/** @type {() => string} */
export const anyHost = () => new Intl.ListFormat("en-GB", { type: "disjunction" }).format(state.picture.hosts.map((host) => host.title));
