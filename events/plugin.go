package events

// Plugin is one write to a plugin's state. The node settles its key and revision without reading
// the body, so it never needs the plugin.
type Plugin struct {
	Plugin string `json:"plugin"`
	// Version is the version of the plugin's rules that the writer used.
	Version int        `json:"version"`
	Kind    PluginKind `json:"kind,omitempty"`
	// Key makes a retry safe.
	Key string `json:"key,omitempty"`
	// ExpectedRevision, if present, is the revision that the state must be at.
	ExpectedRevision *uint64 `json:"expectedRevision,omitempty"`
	// Body is JSON that only the plugin understands.
	Body string `json:"body,omitempty"`
	// Digest is the writer's evidence of what this write does when it becomes revision DigestOf.
	Digest   int64  `json:"digest,omitempty"`
	DigestOf uint64 `json:"digestOf,omitempty"`
}

// Type implements [Body].
func (*Plugin) Type() string { return "plugin" }

// PluginKind tells a plugin's writes apart. It is absent for an event.
type PluginKind string

// The kinds of write besides an event.
const (
	// PluginUpgrade moves the state to the record's version.
	PluginUpgrade PluginKind = "upgrade"
	// PluginBaseline holds the whole state, so that the head can drop the writes before it.
	// It makes no new revision.
	PluginBaseline PluginKind = "baseline"
)
