// The node's documents, as far as the page reads them. Times are RFC 3339 text.

/** @typedef {{name: string, title: string, colour: string}} Host */

/**
 * @typedef {object} Agent
 * @property {string} conversation
 * @property {string} [root]
 * @property {string} [parent]
 * @property {number} depth
 * @property {string} host
 * @property {string} [type]
 * @property {string} [label]
 * @property {string} [name]
 * @property {"live" | "stale" | "stopped"} state
 * @property {string} [resolution] Absent while it is unplaced.
 * @property {string} [edge] How its own parent is known.
 * @property {string} [session]
 * @property {string} [machine]
 * @property {string} [workspace]
 * @property {string} [repository]
 * @property {string} [branch]
 * @property {string} startedAt
 * @property {string} lastSeenAt
 * @property {string} [stoppedAt]
 * @property {string} [activity]
 * @property {string} [activitySince]
 * @property {boolean} [needsYou]
 * @property {{activity: string, from: string, until: string}[]} [spells] Its earlier activities.
 * @property {{field: string, value: string}[]} [matches] Where the filter was found.
 */

/** @typedef {{host?: string, session?: string, workspace?: string, actor?: string, conversation?: string, root?: string}} Recipient */
/** @typedef {{conversation?: string, attemptedAt?: string, acknowledgedAt?: string, deniedAt?: string}} Receipt */

/**
 * @typedef {object} Notice
 * @property {string} id
 * @property {string} state
 * @property {Recipient} recipient
 * @property {string} [machine]
 * @property {{parent: string}} [spawn]
 * @property {"first" | "each"} audience
 * @property {string} text
 * @property {string} priority
 * @property {{actor?: string, conversation?: string, label?: string, plugin?: string, via?: string}} [publisher]
 * @property {boolean} [excludePublisher]
 * @property {string} [replyTo]
 * @property {boolean} [wake]
 * @property {boolean} [question]
 * @property {string} createdAt
 * @property {string} [expiresAt]
 * @property {string} [finishedAt]
 * @property {Receipt[]} receipts
 * @property {Record<string, string>} [names]
 * @property {number} [awaited] Those of its audience who may still be shown it.
 * @property {number} [missed] Those who no longer can.
 */

/** @typedef {{conversation: string, label?: string, name?: string, reached: boolean, reason: string}} Candidate */
/** @typedef {{at: string, event: string, conversation?: string}} Step */
/** @typedef {{notice: Notice, summary: string, history: Step[], candidates: Candidate[], more?: number}} Why */
/** @typedef {{why: Why, notices: Notice[], more: number}} Thread */

/** @typedef {{recipient: Recipient, text: string, priority?: string, wake?: boolean, replyTo?: string, idempotencyKey?: string}} Publication */
/** @typedef {{forecasts: {outlook: string, reason: string}[] | null, warnings?: string[], redacted?: string[]}} Forecast */

/**
 * @typedef {object} Writer
 * @property {string} holder
 * @property {string} [name]
 * @property {string} [label]
 * @property {boolean} live
 * @property {string} worktree
 * @property {string} [branch]
 * @property {string} [change]
 * @property {string} [lines]
 */

/** @typedef {{repository: string, path: string, holders: Writer[], verdict: string, reason?: string}} Overlap */
/** @typedef {{pattern: string, holder: string, name?: string, reason?: string, expiresAt: string}} Reservation */
/** @typedef {{repository: string, path: string, state: string, byShell?: boolean}} Change */

/**
 * @typedef {object} Verification
 * @property {"match" | "diverged" | "unverifiable"} verdict
 * @property {string} at
 * @property {number} records
 * @property {number} [position]
 * @property {string} [cause]
 * @property {string} [detail]
 */

/**
 * @typedef {object} Status
 * @property {{message: string}} [problem]
 * @property {number} position
 * @property {number} agents
 * @property {{folded: number, rejected: number, dropped?: number, lastRejection?: string}} hooks
 * @property {Verification} [verification]
 * @property {{chain?: Verification, rules?: Verification}} checks
 */

/** @typedef {{status: Status, needs: {asOf: string, agents: Agent[], messages: Notice[]}}} Present */

/**
 * @typedef {object} Picture
 * @property {number} position
 * @property {string} asOf
 * @property {Agent[]} agents
 * @property {Notice[]} notices
 * @property {number} olderAgents
 * @property {number} olderNotices
 * @property {number} liveAgents
 * @property {number} pendingNotices
 * @property {number} foundAgents
 * @property {Overlap[]} [overlaps]
 * @property {Reservation[]} [reservations]
 * @property {string} [overlapsProblem]
 * @property {Host[]} hosts
 */

/** @typedef {{at: number, within: string, find: string, state: string, agent: string}} Query What a picture is of. */

// These two stand in until the node has answered.

/** @type {Picture} */
export const noPicture = {
  position: 0, asOf: "", agents: [], notices: [], hosts: [], olderAgents: 0, olderNotices: 0, liveAgents: 0, pendingNotices: 0, foundAgents: 0,
};

/** @type {Present} */
export const noPresent = {
  status: { position: 0, agents: 0, hooks: { folded: 0, rejected: 0 }, checks: {} },
  needs: { asOf: "", agents: [], messages: [] },
};
