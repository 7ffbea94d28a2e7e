// Package proximity warns agents that write the same file: in different worktrees of one
// repository, or from different trees in one worktree. Nothing is declared and nothing is blocked.
//
// It is the model plugin. It uses public packages only, and keeps no list of agents: who holds a
// claim, and whether they are live, it asks of the lineage.
package proximity

import (
	"context"

	"github.com/lineage-node/lineage-node/api/plugin"
	"github.com/lineage-node/lineage-node/events"
)

// Name is the plugin's name.
const Name = "proximity"

// New returns the plugin. Each node needs its own.
func New() plugin.Plugin {
	w := newWatcher()
	return plugin.Plugin{
		Name: Name, Summary: "Warn agents that write the same file", State: state,
		Routes: []plugin.Route{{Run: func(ctx context.Context, r *plugin.Request, hook *events.Hook) error {
			w.heard(r, hook)
			return claim(ctx, r, editsOf(r, hook))
		}}},
		Background: w.run,
		Tools: []plugin.Tool{plugin.NewTool("status",
			"List the files that you have written and the other agents who have written them too. Call it before you commit or merge.",
			func(ctx context.Context, r *plugin.Request, _ struct{}) (Topology, error) {
				return topology.Get(ctx, r)
			})},
		Commands: []plugin.Command{{
			Name: "status", Summary: "List the overlaps: all of them, or with --as one agent's",
			Run: func(ctx context.Context, r *plugin.Request, _ []string) (any, error) { return topology.Get(ctx, r) },
		}},
	}
}

// editsOf gives the claims for the files that an edit tool names. Files outside git have none.
func editsOf(r *plugin.Request, hook *events.Hook) (edits []Claim) {
	for _, write := range hook.Writes {
		if write.Repository != "" {
			edit := Claim{
				Repository: write.Repository, Path: write.Path, Machine: hook.Machine, Worktree: write.Worktree, Branch: write.Branch,
				At: events.TimeOf(r.StartedAt),
			}
			edits = append(edits, edit.by(writerOf(r)))
		}
	}
	return edits
}

// writer is a conversation with its root. The zero value is a writer that cannot be resolved.
type writer struct{ conversation, root string }

func writerOf(r *plugin.Request) writer {
	own, _ := r.Lineage.Get()
	return writer{own.Conversation, own.Root}
}
