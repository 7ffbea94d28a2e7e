package api

// ClusterSize is the number of nodes in a cluster. Any two of them carry on without the third.
const ClusterSize = 3

// Cluster compares the state of a cluster's nodes at one position.
type Cluster struct {
	// Verdict is [Unverifiable] if a node did not answer.
	Verdict  Verdict  `json:"verdict"`
	Position uint64   `json:"position"`
	Nodes    []Member `json:"nodes"`
}

// Member is one node of a cluster.
type Member struct {
	Name string `json:"name"`
	// Leader is set on the node whose replica orders the writes.
	Leader bool `json:"leader,omitempty"`
	// Lag counts the writes that the node's own replica lacks. Under load a few are on their way.
	Lag uint64 `json:"lag,omitempty"`
	// Problem says why the rest is missing.
	Problem string `json:"problem,omitempty"`
	Release string `json:"release,omitempty"`
	// Reads holds the newest versions that the node's program knows.
	Reads Versions `json:"reads,omitzero"`
	// State is a digest of the node's whole state and hash chain.
	State string `json:"state,omitempty"`
}
