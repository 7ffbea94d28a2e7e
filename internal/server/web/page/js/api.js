// Talks to the node.

import { recall, remember } from "./storage.js";

/** @import { Agent, Change, Forecast, Notice, Picture, Present, Publication, Query, Thread } from "./types.js" */

export const tokenKey = "lineage.token";

// The node holds a request back for 4 s at most, unless it has to fold its way to a past position.
const timeoutMilliseconds = 10_000;

/** The node has answered, and said no. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @type {(error: unknown, status: number) => boolean} */
export const refusedWith = (error, status) => error instanceof Refusal && error.status === status;

/**
 * Reports whether a request that has failed may still have taken effect.
 * @type {(error: unknown) => boolean}
 */
export const isUncertain = (error) => !(error instanceof Refusal) || error.status >= 500;

/** @type {(error: unknown) => string} */
export const reasonOf = (error) => (error instanceof Refusal ? error.message : "the node did not answer");

// offered is a token from a link, until the node has judged it. A wrong one must not replace a good one.
let offered = "";
// accepted serves where the browser reads its storage but will not write to it.
let accepted = "";

/** @typedef {{body?: object, signal?: AbortSignal, looksBack?: boolean}} Options */

/** @type {<Reply>(method: string, path: string, token: string, options: Options) => Promise<Reply>} */
async function send(method, path, token, { body, signal, looksBack }) {
  const signals = [signal, looksBack ? undefined : AbortSignal.timeout(timeoutMilliseconds)].filter((s) => s !== undefined);
  const response = await fetch(`api/${path}`, {
    method, headers: { Authorization: `Bearer ${token}` }, signal: AbortSignal.any(signals), body: body && JSON.stringify(body),
  });
  const reply = await response.json();
  if (!response.ok) throw new Refusal(response.status, reply.error.message);
  return reply;
}

/** @type {<Reply>(method: string, path: string, options?: Options) => Promise<Reply>} */
async function request(method, path, options = {}) {
  const tokens = [...new Set([offered, recall(tokenKey), accepted])].filter(Boolean).map(String);
  for (const token of tokens) {
    try {
      const reply = await send(method, path, token, options);
      keep(token);
      return reply;
    } catch (error) {
      if (!refusedWith(error, 401)) throw error;
      if (token === offered) offered = "";
    }
  }
  throw new Refusal(401, "this page has no valid token; run lineage-node open");
}

/** @type {(token: string) => void} */
function keep(token) {
  if (token === offered) offered = "";
  if (token !== accepted) remember(tokenKey, token);
  accepted = token;
}

/** Takes a token or a ticket out of the address. */
export async function signIn() {
  const given = new URLSearchParams(location.hash.slice(1));
  history.replaceState(history.state, "", location.pathname);
  let token = given.get("token") ?? "";
  if (given.has("ticket")) {
    // With a spent ticket, the token from an earlier visit may still do.
    /** @type {Promise<{token: string}>} */
    const exchange = send("POST", "token", "", { body: { ticket: given.get("ticket") } });
    token = await exchange.then((reply) => reply.token, () => "");
  }
  if (/^\w+$/.test(token)) offered = token;
}

// maxAgents is more than anyone scrolls through, and the filter finds the others.
const maxAgents = 2000;

/** @type {(query: Query, after: number, signal: AbortSignal) => Promise<Picture & Present>} */
export function picture(query, after, signal) {
  const parameters = new URLSearchParams({ ...query, at: `${query.at}`, after: `${after}`, limit: `${maxAgents}` });
  return request("GET", `picture?${parameters}`, { signal, looksBack: query.at !== 0 });
}

/** @type {(signal: AbortSignal) => Promise<Present>} */
export const present = (signal) => request("GET", "needs", { signal });

/** @type {(agent: string) => Promise<{changes: Change[], more: number}>} */
export const changes = (agent) => request("GET", `changes?${new URLSearchParams({ agent })}`);

/** @type {(agent: string, name: string) => Promise<{node: Agent}>} */
export const rename = (agent, name) => request("POST", "name", { body: { agent, name } });

/** @type {(body: Publication) => Promise<Forecast>} */
export const forecast = (body) => request("POST", "forecast", { body });

/** @type {(body: Publication) => Promise<{notice: Notice, redacted?: string[]}>} */
export const publish = (body) => request("POST", "notices", { body });

/** @type {(id: string) => string} */
const notice = (id) => `notices/${encodeURIComponent(id)}`;

/** @type {(id: string, at: number) => Promise<Thread>} */
export const thread = (id, at) => request("GET", `${notice(id)}/thread?at=${at}`, { looksBack: at !== 0 });

/** @type {(id: string) => Promise<{notice: Notice}>} */
export const withdraw = (id) => request("POST", `${notice(id)}/withdraw`);

/** @type {(id: string) => Promise<{notice: Notice}>} */
export const acknowledge = (id) => request("POST", `${notice(id)}/ack`);
