package events

// The library needs reflection, a check before it reads and a sorting after it writes. Hooks and
// checkpoints are nearly all of a journal, so their types list their members for [reader] and [writer],
// in the order of their keys. A test holds these lists to the structs. They are arrays, which stay on
// the stack. docs/performance.md has the gain.

// member is one field of a struct.
type member struct {
	key string
	// field points to the value, which is written only if it is present.
	field   any
	present bool
}

func (e *envelope) members() [3]member {
	return [...]member{
		{"at", (*int64)(&e.At), true},
		{"data", e.Data, true},
		{"type", &e.Type, true},
	}
}

func (h *Hook) members() [32]member {
	return [...]member{
		{"agentType", &h.AgentType, h.AgentType != ""},
		{"batch", &h.Batch, len(h.Batch) > 0},
		{"branch", &h.Branch, h.Branch != ""},
		{"call", &h.Call, h.Call != nil},
		{"child", &h.Child, h.Child != nil},
		{"consent", (*string)(&h.Consent), h.Consent != ""},
		{"conversation", &h.Conversation, true},
		{"digest", &h.Digest, h.Digest != ""},
		{"ending", (*string)(&h.Ending), h.Ending != ""},
		{"event", &h.Event, true},
		{"generation", &h.Generation, h.Generation != ""},
		{"headless", &h.Headless, h.Headless},
		{"heldFor", &h.HeldFor, h.HeldFor != ""},
		{"host", &h.Host, true},
		{"id", &h.ID, true},
		{"kind", (*string)(&h.Kind), h.Kind != ""},
		{"machine", &h.Machine, h.Machine != ""},
		{"manual", &h.Manual, h.Manual},
		{"observedAt", (*int64)(&h.ObservedAt), true},
		{"origin", &h.Origin, h.Origin != nil},
		{"process", &h.Process, h.Process != nil},
		{"reaches", &h.Reaches, len(h.Reaches) > 0},
		{"repository", &h.Repository, h.Repository != ""},
		{"root", &h.Root, h.Root != ""},
		{"rootOnly", &h.RootOnly, h.RootOnly},
		{"scope", &h.Scope, h.Scope != ""},
		{"session", &h.Session, h.Session != ""},
		{"title", &h.Title, h.Title != ""},
		{"trigger", (*string)(&h.Trigger), h.Trigger != ""},
		{"via", (*string)(&h.Via), h.Via != ""},
		{"workspace", &h.Workspace, h.Workspace != ""},
		{"writes", &h.Writes, len(h.Writes) > 0},
	}
}

func (c *Call) members() [4]member {
	return [...]member{
		{"effect", (*string)(&c.Effect), c.Effect != ""},
		{"id", &c.ID, c.ID != ""},
		{"inputDigest", &c.InputDigest, c.InputDigest != ""},
		{"tool", &c.Tool, c.Tool != ""},
	}
}

func (o *Origin) members() [5]member {
	return [...]member{
		{"callId", &o.CallID, o.CallID != ""},
		{"depth", &o.Depth, o.Depth != 0},
		{"label", &o.Label, o.Label != ""},
		{"parent", &o.Parent, o.Parent != ""},
		{"path", &o.Path, o.Path != ""},
	}
}

func (p *Process) members() [4]member {
	return [...]member{
		{"boot", &p.Boot, p.Boot != ""},
		{"id", &p.ID, true},
		{"namespace", &p.Namespace, p.Namespace != ""},
		{"start", &p.Start, true},
	}
}

func (c *Checkpoint) members() [6]member {
	return [...]member{
		{"from", &c.From, true},
		{"recomputed", &c.Recomputed, c.Recomputed},
		{"records", &c.Records, true},
		{"sum", &c.Sum, true},
		{"to", &c.To, true},
		{"writer", &c.Writer, true},
	}
}

func (v *Evidence) members() [5]member {
	return [...]member{
		{"changes", &v.Changes, len(v.Changes) > 0},
		{"due", &v.Due, v.Due != 0},
		{"link", &v.Link, true},
		{"outcome", &v.Outcome, v.Outcome != ""},
		{"position", &v.Position, true},
	}
}

func (c *EntityDigest) members() [3]member {
	return [...]member{
		{"d", &c.Digest, c.Digest != 0},
		{"k", &c.Key, true},
		{"t", &c.Table, true},
	}
}
