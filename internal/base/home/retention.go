package home

const retentionFile = "retention.json"

// Retention is the user's choice of how much history to keep. A limit of 0 is none.
//
// It is a file and no variable, since any agent's hook may be the one that starts the node.
type Retention struct {
	Days  int    `json:"days,omitempty"`
	Bytes uint64 `json:"bytes,omitempty"`
}

// Retention keeps everything unless the home has a sound file that says otherwise.
func (h Home) Retention() Retention { return readJSON[Retention](h.Path(retentionFile)) }

// SetRetention stores the choice, which a running node takes up by itself.
func (h Home) SetRetention(r Retention) error { return writeJSON(h.Path(retentionFile), r) }
