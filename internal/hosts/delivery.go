package hosts

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
)

// Delivery is a reduced hook on its way to the node, or the reason why there is none.
type Delivery struct {
	Hook     *events.Hook     `json:"hook,omitempty"`
	Rejected *events.Rejected `json:"rejected,omitempty"`
	// GaveUp marks the spooled copy of a request whose answer nobody waited for.
	GaveUp bool `json:"gaveUp,omitempty"`
}

// Body is the record that the delivery becomes.
func (d Delivery) Body() events.Body {
	if d.Hook != nil {
		return d.Hook
	}
	return d.Rejected
}

// Identity gives what tells a checked delivery from others. A rejection has no conversation.
func (d Delivery) Identity() (conversation, eventID string, via events.Via) {
	if d.Hook != nil {
		return d.Hook.Conversation, d.Hook.ID, d.Hook.Via
	}
	return "", d.Rejected.ID, d.Rejected.Via
}

// Mark says that the delivery arrives after the fact.
func (d Delivery) Mark(via events.Via) {
	if d.Hook != nil {
		d.Hook.Via = via
	} else if d.Rejected != nil {
		d.Rejected.Via = via
	}
}

// Check holds a delivery to the limits. The node cannot assume that a forwarder of ours made it.
func (d Delivery) Check() error {
	switch {
	case (d.Hook == nil) == (d.Rejected == nil):
		return errors.New("exactly one of hook and rejected must be set")
	case d.Hook != nil:
		return checkHook(d.Hook)
	}
	r := d.Rejected
	return checkIDs(field{"id", r.ID}, field{"host", r.Host}, field{"machine", r.Machine}, field{"reason", r.Reason})
}

type field struct{ name, value string }

func checkHook(h *events.Hook) error {
	switch {
	case h.ID == "" || h.Host == "" || h.Event == "" || strings.TrimSpace(h.Conversation) == "":
		return errors.New("a hook needs an id, a host, an event and a conversation")
	case !h.ObservedAt.Valid():
		return errors.New("observedAt is missing or out of range")
	case len(h.Writes) > api.MaxPaths || len(h.Batch) > api.MaxPaths:
		return fmt.Errorf("the hook names more than %d paths or calls", api.MaxPaths)
	}
	ids := []field{
		{"the event id", h.ID}, {"the host", h.Host}, {"the machine", h.Machine}, {"the event name", h.Event},
		{"the session id", h.Session}, {"the conversation id", h.Conversation}, {"the root id", h.Root},
		{"the generation", h.Generation}, {"the agent type", h.AgentType}, {"the repository", h.Repository},
		{"the branch", h.Branch}, {"the scope", h.Scope}, {"the digest", h.Digest},
	}
	if c := h.Call; c != nil {
		ids = append(ids, field{"the call id", c.ID}, field{"the tool name", c.Tool}, field{"the input digest", c.InputDigest})
	}
	if o := h.Origin; o != nil {
		ids = append(ids, field{"the parent id", o.Parent}, field{"the spawn's call id", o.CallID},
			field{"the task path", o.Path}, field{"the label", o.Label})
	}
	if c := h.Child; c != nil {
		ids = append(ids, field{"the child id", c.Conversation}, field{"the subagent id", c.Handle}, field{"the parent id", c.Parent},
			field{"the task path", c.Path}, field{"the agent type", c.AgentType}, field{"the label", c.Label})
	}
	for _, call := range h.Batch {
		ids = append(ids, field{"a call id", call.ID})
	}
	err, size := cmp.Or(checkIDs(ids...), checkText(field{"the workspace", h.Workspace}, api.MaxPathBytes)), 0
	for _, w := range h.Writes {
		err = cmp.Or(err, checkText(field{"a path", w.Path}, api.MaxPathBytes), checkText(field{"a worktree", w.Worktree}, api.MaxPathBytes),
			checkIDs(field{"a repository", w.Repository}, field{"a branch", w.Branch}))
		size += len(w.Path) + len(w.Worktree) + len(w.Repository) + len(w.Branch)
	}
	if size > api.MaxRecordBytes/4 {
		return fmt.Errorf("the hook's paths come to more than %d bytes", api.MaxRecordBytes/4)
	}
	return err
}

func checkIDs(fields ...field) error {
	for _, f := range fields {
		if err := checkText(f, api.MaxIDBytes); err != nil {
			return err
		}
	}
	return nil
}

func checkText(f field, limit int) error {
	switch {
	case len(f.value) > limit:
		return fmt.Errorf("%s is longer than %d bytes", f.name, limit)
	case strings.ContainsRune(f.value, 0) || !utf8.ValidString(f.value):
		return fmt.Errorf("%s holds a NUL or is not UTF-8", f.name)
	}
	return nil
}
