package api

import (
	"encoding/json"
	"time"
)

// PluginWrite is one write to a plugin's state. Package plugin makes them.
type PluginWrite struct {
	Plugin  string `json:"plugin"`
	Version int    `json:"version"`
	// Kind is absent for an event, else "upgrade" or "baseline".
	Kind             string          `json:"kind,omitempty"`
	Key              string          `json:"key,omitempty"`
	ExpectedRevision *uint64         `json:"expectedRevision,omitempty"`
	Body             json.RawMessage `json:"body,omitempty"`
	// Digest is the writer's evidence of what the write does if it becomes revision DigestOf.
	Digest   int64  `json:"digest,omitempty"`
	DigestOf uint64 `json:"digestOf,omitempty"`
}

// PluginWritten is the revision that a write became, now or when its key was first used.
type PluginWritten struct {
	Revision uint64 `json:"revision"`
	Replayed bool   `json:"replayed,omitempty"`
}

// PluginRead asks for the writes after a revision.
type PluginRead struct {
	Plugin string `json:"plugin"`
	After  uint64 `json:"after,omitempty"`
	// Journal reads the whole journal, for the writes that a baseline has replaced in the head.
	Journal bool `json:"journal,omitempty"`
	// Partial makes do with a journal whose beginning has been deleted, which is otherwise [NotFound].
	// The first write may then be a baseline.
	Partial bool `json:"partial,omitempty"`
	// Cursor is the Next of the previous page.
	Cursor string `json:"cursor,omitempty"`
}

// PluginRevisions is one page of a plugin's writes.
type PluginRevisions struct {
	Revisions []PluginRevision `json:"revisions"`
	Next      string           `json:"next,omitempty"`
}

// PluginRevision is an accepted write.
type PluginRevision struct {
	Revision uint64          `json:"revision"`
	Version  int             `json:"version"`
	Kind     string          `json:"kind,omitempty"`
	Body     json.RawMessage `json:"body,omitempty"`
	At       time.Time       `json:"at"`
	// Digest is the writer's evidence, if it has any for this revision.
	Digest int64 `json:"digest,omitempty"`
}

// PluginCommand runs a command of a mounted plugin in the node. The reply is what --json prints.
type PluginCommand struct {
	Plugin  string   `json:"plugin"`
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
	// Flags has each value by its name without the hyphens. That of a switch is "true".
	Flags map[string]string `json:"flags,omitempty"`
	// As is the agent to act as.
	As string `json:"as,omitempty"`
}

// Repository asks for, and answers with, the id under which the node knows a repository. It differs
// from the forwarder's for a clone that reaches its origin through an alias.
type Repository struct {
	ID string `json:"id"`
}
