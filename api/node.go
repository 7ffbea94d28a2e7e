package api

import (
	"encoding/json"
	"time"
)

// HookReply answers a hook.
type HookReply struct {
	Position uint64 `json:"position"`
	// Lineage is the speaker's own chain, without peers.
	Lineage Observed[Lineage] `json:"lineage"`
	Notices []Notice          `json:"notices"`
	// Answer is what to print for the host. It is null where even {} would decide something.
	Answer json.RawMessage `json:"answer"`
}

// Status describes a node.
type Status struct {
	Ready bool `json:"ready"`
	// Problem says why it is not ready.
	Problem  *Error   `json:"problem,omitempty"`
	Position uint64   `json:"position"`
	Versions Versions `json:"versions"`
	Hooks    Hooks    `json:"hooks"`
	Journal  string   `json:"journal,omitempty"`
	// Agents and Notices count what the head holds, in any state.
	Agents  int `json:"agents"`
	Notices int `json:"notices"`
	// Verification is a divergence for as long as one stands, and else the last verification of this
	// node's journal, if there has been any.
	Verification *Verification  `json:"verification,omitempty"`
	Checks       Checks         `json:"checks"`
	Plugins      []PluginHealth `json:"plugins,omitempty"`
	// Hosts are those that have been heard or rejected. It is nil from a node that does not keep them.
	Hosts []HostHealth `json:"hosts,omitzero"`
	// Disk is absent from a node of an earlier release.
	Disk *Disk `json:"disk,omitempty"`
	// Release is the version of the running program.
	Release   string    `json:"release,omitempty"`
	StartedAt time.Time `json:"startedAt,omitzero"`
}

// Disk says how much room a node's home takes.
type Disk struct {
	// Bytes counts all of it. StoreBytes are the records that are not archived yet, and ArchiveBytes
	// the segments and snapshots.
	Bytes        uint64 `json:"bytes"`
	StoreBytes   uint64 `json:"storeBytes"`
	ArchiveBytes uint64 `json:"archiveBytes"`
	// KeepDays and KeepBytes are the user's limits on the archive. Without either, nothing is deleted.
	KeepDays  int    `json:"keepDays,omitempty"`
	KeepBytes uint64 `json:"keepBytes,omitempty"`
	// Problem says why the node cannot archive or delete what it should.
	Problem string `json:"problem,omitempty"`
}

// Versions names the version of each projection's rules.
type Versions struct {
	Lineage int `json:"lineage"`
	Notices int `json:"notices"`
}

// Hooks says what became of every hook.
type Hooks struct {
	Folded    int `json:"folded"`
	Duplicate int `json:"duplicate"`
	Rejected  int `json:"rejected"`
	// Dropped counts the hooks that found this machine's spool, or its disk, full.
	Dropped        int       `json:"dropped,omitempty"`
	LastRejection  string    `json:"lastRejection,omitempty"`
	LastRejectedAt time.Time `json:"lastRejectedAt,omitzero"`
}

// HostHealth says how one host's hooks have fared.
type HostHealth struct {
	Name string `json:"name"`
	// LastHeardAt is when an agent of it last sent a hook.
	LastHeardAt time.Time `json:"lastHeardAt,omitzero"`
	// Rejected counts its hooks that could not be read, since the node started.
	Rejected       int       `json:"rejected,omitempty"`
	LastRejection  string    `json:"lastRejection,omitempty"`
	LastRejectedAt time.Time `json:"lastRejectedAt,omitzero"`
}

// PluginHealth says how a mounted plugin has fared since the node started.
type PluginHealth struct {
	Name string `json:"name"`
	// Failures counts the routes that returned an error, panicked or overran their deadline.
	Failures     int       `json:"failures"`
	LastFailure  string    `json:"lastFailure,omitempty"`
	LastFailedAt time.Time `json:"lastFailedAt,omitzero"`
}
