// Package tally is a plugin of a page. It counts each agent's edits, and suggests a commit after
// every tenth.
package tally

import (
	"context"
	"fmt"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/plugin"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/reducer"
)

type count struct{ Edits int }

func (c *count) Facts(f *reducer.Facts) { f.Int("edits", &c.Edits) }

type counts = *reducer.Table[count]

// The state's one event is the id of a conversation that has made an edit.
var state = plugin.NewState(reducer.Definition[counts, string]{
	Name: "tally",
	Open: func(store *reducer.Store) counts { return reducer.NewTable[count](store, "count") },
	Rules: []reducer.Rule[counts, string]{func(all counts, conversation string) reducer.Outcome {
		c, _ := all.Get(conversation)
		all.Put(conversation, count{c.Edits + 1})
		return reducer.Outcome{}
	}},
})

var edits = plugin.Provide("edits", func(ctx context.Context, s *plugin.Scope) (int, error) {
	caller, placed := s.Lineage.Get()
	if !placed {
		return 0, fmt.Errorf("the caller is unknown: %s", s.Lineage.Reason)
	}
	snapshot, err := state.Read(ctx, s)
	if err != nil {
		return 0, err
	}
	c, _ := snapshot.State.Get(caller.Conversation)
	return c.Edits, nil
})

// Plugin runs unchanged in the node and as a program of its own.
var Plugin = plugin.Plugin{
	Name: "tally", Summary: "Count each agent's edits", State: state,
	Routes: []plugin.Route{{Kinds: []events.Kind{events.ToolBefore}, Run: countEdit}},
	Tools: []plugin.Tool{plugin.NewTool("edits", "Say how many edits you have made.",
		func(ctx context.Context, r *plugin.Request, _ struct{}) (int, error) { return edits.Get(ctx, r) })},
	Commands: []plugin.Command{{
		Name: "edits", Summary: "Print the edits of the conversation given with --as",
		Run: func(ctx context.Context, r *plugin.Request, _ []string) (any, error) { return edits.Get(ctx, r) },
	}},
}

func countEdit(ctx context.Context, r *plugin.Request, hook *events.Hook) error {
	caller, placed := r.Lineage.Get()
	if !placed || len(hook.Writes) == 0 {
		return nil
	}
	if _, err := state.Dispatch(ctx, r, caller.Conversation, plugin.Write{Key: r.ID}); err != nil {
		return err
	}
	n, err := edits.Get(ctx, r)
	if err == nil && n%10 == 0 {
		_, err = r.Publish(ctx, api.PublishRequest{To: caller.Conversation, Text: fmt.Sprintf("%d edits so far. Time to commit?", n), IdempotencyKey: r.ID})
	}
	return err
}
