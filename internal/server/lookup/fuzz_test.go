package lookup_test

import (
	"strings"
	"testing"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/nodetest/transcript"
	"github.com/lineage-node/lineage-node/internal/render/view"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/migrations"
)

// A name that a root has been given is no relation, and leads from anywhere to that root or to a refusal, never to another agent.
func FuzzName(f *testing.F) {
	for _, name := range []string{"payments", " Code Review ", "tests", "shop", "b7c2", "b7c2d0:e", "Parent", "a\u202e", "\u00a0"} {
		f.Add(name)
	}
	stage, err := transcript.NewStage("j", migrations.Rules().Latest().Notices)
	if err != nil {
		f.Fatal(err)
	}
	err = stage.Play("hook a3f9c1 root=a3f9c1 workspace=/till", "hook b7c2d0 root=b7c2d0 workspace=/shop branch=main",
		"hook b7c2d0:e5 root=b7c2d0 origin.parent=b7c2d0 origin.label=tests")
	if err != nil {
		f.Fatal(err)
	}
	stranger, _ := stage.Fold.Tree().Agent("b7c2d0")
	f.Fuzz(func(t *testing.T, name string) {
		state := lookup.State{Fold: stage.Fold.Fork(), Now: stranger.LastSeenAt}
		entry, err := events.Encode(events.Record{At: state.Now, Body: &events.Named{Conversation: "a3f9c1", Name: name}})
		if err != nil {
			return
		}
		applied, err := state.Apply(entry)
		if err != nil {
			t.Fatal(err)
		}
		if applied.Outcome.Refused() {
			return
		}
		name = strings.TrimSpace(name)
		if view.IsRelative(name) {
			t.Fatalf("%q means a relation", name)
		}
		if target, found, err := state.Named("to", name, lookup.Viewpoint{}); !found || target.Conversation != "a3f9c1" {
			t.Fatalf("for a person, %q means %q: %v", name, target.Conversation, err)
		}
		if target, _, err := state.Named("to", name, lookup.ViewpointOf(stranger)); err == nil && target.Conversation != "a3f9c1" {
			t.Fatalf("for another tree, %q means %q", name, target.Conversation)
		}
	})
}
