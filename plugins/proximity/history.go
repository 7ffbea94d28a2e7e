package proximity

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/plugin"
	"github.com/lineage-node/lineage-node/events"
)

// The states of a [Change].
const (
	StateUnmerged = "unmerged"
	StateMerged   = "merged"
	// StateGone is out of sight, merged or not: its worktree was removed or has left the branch.
	StateGone = "gone"
)

// Change says that an agent has changed a file. One that was undone is not kept.
type Change struct {
	// Conversation is absent where the writer is not known.
	Conversation string `json:"conversation,omitempty"`
	Name         string `json:"name,omitempty"`
	Live         bool   `json:"live"`
	Repository   string `json:"repository"`
	Path         string `json:"path"`
	Worktree     string `json:"worktree"`
	Branch       string `json:"branch,omitempty"`
	State        string `json:"state"`
	// ByShell marks one that git has found, whose writer is a guess from when shells ran.
	ByShell bool `json:"byShell,omitempty"`
	// At is within ten minutes of the last write.
	At time.Time `json:"at"`
}

// Changes is the result of the command changes, newest first.
type Changes struct {
	Changes []Change `json:"changes"`
}

// Writers is the result of the command who, newest first.
type Writers struct {
	Writers []Change `json:"writers"`
}

// String words them for people and models.
func (c Changes) String() string { return list(c.Changes, "No changes.", Change.line) }

// String words them for people and models.
func (w Writers) String() string {
	return list(w.Writers, "No agent is known to have changed it.", Change.line)
}

func (c Change) line() string {
	h := Holder{Claim: Claim{Holder: c.Conversation, Root: c.Conversation, Worktree: c.Worktree, Branch: c.Branch}, Name: c.Name}
	return fmt.Sprintf("%s  %-8s  %s  by %s %s", c.At.Local().Format("2006-01-02 15:04"), c.State, api.OneLine(c.Path), h.who(), h.where(Claim{}))
}

// history lists the changes that are wanted, present and past.
func (v *view) history(wanted func(Claim) bool) []Change {
	all := []Change{}
	add := func(p pastClaim) {
		if !wanted(p.Claim) {
			return
		}
		h := v.holder(p.Claim)
		c := Change{
			Name: cmp.Or(h.Name, p.Name), Repository: p.Repository, Path: p.Path, Worktree: p.Worktree, Branch: p.Branch,
			State: p.State, ByShell: p.Unnamed, At: p.At.UTC(),
		}
		if !p.anonymous() {
			c.Conversation, c.Live = p.Holder, h.Live
		}
		all = append(all, c)
	}
	for _, c := range v.claims.Prefixed("") {
		add(pastClaim{Claim: c, State: StateUnmerged})
	}
	for _, p := range v.past.Prefixed("") {
		add(p)
	}
	slices.SortStableFunc(all, func(a, b Change) int { return b.At.Compare(a.At) })
	return all
}

// changes lists those of one agent, else of the caller, else everyone's.
func changes(ctx context.Context, s *plugin.Scope, agent string) (Changes, error) {
	v, err := newView(ctx, s)
	if err != nil {
		return Changes{}, err
	}
	own, _ := s.Lineage.Get()
	conversation := own.Conversation
	if agent != "" {
		conversation = v.findWriter(strings.TrimSpace(agent))
	}
	all := v.history(func(c Claim) bool { return conversation == "" || c.Holder == conversation })
	return Changes{all}, v.err
}

// findWriter also knows the agents that have stopped or been forgotten, by their names and the
// beginnings of their ids.
func (v *view) findWriter(agent string) string {
	node, known, err := v.scope.Lookup(v.ctx, agent)
	if known {
		return node.Conversation
	}
	var named, begun []string
	for _, c := range v.history(func(c Claim) bool { return !c.anonymous() }) {
		switch {
		case c.Conversation == agent:
			return agent
		case strings.EqualFold(c.Name, agent):
			named = append(named, c.Conversation)
		case len(agent) >= api.MinActingPrefix && strings.HasPrefix(c.Conversation, agent):
			begun = append(begun, c.Conversation)
		}
	}
	if len(named) == 0 {
		named = begun
	}
	slices.Sort(named)
	named = slices.Compact(named)
	switch len(named) {
	case 0:
		v.fail(cmp.Or[error](err, api.Errorf(api.NotFound, "%q names no agent that runs, or has changed a file", agent)))
	case 1:
		return named[0]
	default:
		v.fail(api.Errorf(api.InvalidInput, "%q could mean %s", agent, fileList(named)))
	}
	return agent
}

// who lists the changes of a file or folder, in every worktree of its repository. A relative path
// that lies in none counts from the top of any.
func who(ctx context.Context, s *plugin.Scope, name string) (Writers, error) {
	if strings.TrimSpace(name) == "" {
		return Writers{}, api.Errorf(api.InvalidInput, "name one file or folder")
	}
	v, err := newView(ctx, s)
	if err != nil {
		return Writers{}, err
	}
	relative := path.Clean(filepath.ToSlash(name))
	workspace, hasWorkspace := s.Workspace.Get()
	_, placed := s.Lineage.Get()
	if !filepath.IsAbs(name) && (placed || s.Surface == plugin.SurfaceTool) {
		name = filepath.Join(workspace, name)
	}
	var file events.Write
	if filepath.IsAbs(name) || hasWorkspace {
		file, err = s.Locate(ctx, name)
	}
	all := v.history(func(c Claim) bool {
		if file.Repository != "" && c.Repository == file.Repository && isUnder(c.Path, file.Path) {
			return true
		}
		// The worktree may be gone.
		inWorktree := isUnder(path.Join(c.Worktree, c.Path), path.Join(file.Worktree, file.Path)) && file.Path != ""
		return inWorktree || file.Repository == "" && isUnder(c.Path, relative)
	})
	return Writers{all}, cmp.Or(err, v.err)
}

func isUnder(name, folder string) bool {
	return folder == "" || name == folder || strings.HasPrefix(name, folder+"/")
}
