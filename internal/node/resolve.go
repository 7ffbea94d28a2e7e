package node

import (
	"cmp"
	"iter"
	"strings"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/worktree"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/projections/notices"
)

const maxListed = 10

// complete finds the row with an id or, if prefixes are allowed, the one whose id begins so.
func complete[V any](field, id string, prefix bool, rows func(string) iter.Seq2[string, V], describe func(V) string) (row V, found bool, err error) {
	if strings.TrimSpace(id) == "" {
		return row, false, api.Errorf(api.InvalidInput, "%s is blank", field)
	}
	var candidates []string
	for key, candidate := range rows(id) {
		if key == id {
			return candidate, true, nil // an id sorts before all that it begins
		}
		if !prefix || len(candidates) > maxListed {
			break
		}
		row, candidates = candidate, append(candidates, describe(candidate))
	}
	if len(candidates) > 1 {
		return row, false, ambiguous(field, id, candidates)
	}
	return row, len(candidates) == 1, nil
}

func ambiguous(field, text string, candidates []string) error {
	if len(candidates) > maxListed {
		candidates = append(candidates[:maxListed:maxListed], "and more")
	}
	return api.Errorf(api.InvalidInput, "%s %q is ambiguous; it could be %s", field, text, strings.Join(candidates, ", "))
}

func (m moment) describe(a lineage.Agent) string {
	about := string(m.Tree().State(a, m.now))
	if label := a.Label(); label != "" {
		about = label + ", " + about
	}
	return api.OneLine(a.Conversation + " (" + about + ")")
}

func (m moment) agent(field, id string, prefix bool) (lineage.Agent, bool, error) {
	return complete(field, id, prefix, m.Tree().Prefixed, m.describe)
}

// actingAs finds the conversation for which a request is made.
func (m moment) actingAs(id string, prefix bool) (lineage.Agent, error) {
	a, found, err := m.agent("as", id, prefix && len(id) >= api.MinActingPrefix)
	if err == nil && !found {
		err = api.Errorf(api.NotFound, "as %q names no conversation that the node has heard of", id)
	}
	return a, err
}

func (m moment) notice(field, id string, prefix bool) (notices.Notice, error) {
	if _, exact := m.Ledger().Notice(id); !exact && prefix && id != "" && !strings.HasPrefix(id, noticeIDPrefix[:1]) {
		id = noticeIDPrefix + id
	}
	notice, found, err := complete(field, id, prefix, m.Ledger().Prefixed, func(n notices.Notice) string { return n.ID })
	if err == nil && !found {
		err = api.Errorf(api.NotFound, "%s %q names no notice", field, id)
	}
	return notice, err
}

// principal gives the axes of a caller.
func (m moment) principal(client Client, caller api.Caller) (p events.Principal, err error) {
	if err := cmp.Or(checkID("host", caller.Host), checkID("session", caller.Session)); err != nil {
		return p, err
	}
	if caller.As != "" {
		a, err := m.actingAs(caller.As, caller.Prefix)
		if err != nil {
			return p, err
		}
		p = a.Principal()
	}
	if caller.Workspace != "" {
		p.Machine = client.Machine
		p.Workspace, err = client.workspace("workspace", caller.Workspace)
	}
	p.Host, p.Session, p.Actor = cmp.Or(caller.Host, p.Host), cmp.Or(caller.Session, p.Session), client.Actor
	return p, err
}

// workspace spells a path as a hook from there would.
func (c Client) workspace(field, path string) (string, error) {
	if len(path) > api.MaxPathBytes {
		return "", api.Errorf(api.LimitExceeded, "%s is longer than %d bytes", field, api.MaxPathBytes)
	}
	clean := worktree.Clean(path, "")
	if clean == "" {
		return "", api.Errorf(api.InvalidInput, "%s must be an absolute path", field)
	}
	if c.Local {
		clean = worktree.Real(clean)
	}
	return clean, nil
}

// checkID holds an optional id, key or name to the limits.
func checkID(field, value string) error {
	switch {
	case value != "" && strings.TrimSpace(value) == "":
		return api.Errorf(api.InvalidInput, "%s is blank", field)
	case strings.ContainsRune(value, 0):
		return api.Errorf(api.InvalidInput, "%s holds a NUL", field)
	case len(value) > api.MaxIDBytes:
		return api.Errorf(api.LimitExceeded, "%s is longer than %d bytes", field, api.MaxIDBytes)
	}
	return nil
}
