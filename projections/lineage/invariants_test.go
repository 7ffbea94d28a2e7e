package lineage_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/nodetest/transcript"
	"github.com/lineage-node/lineage-node/projections/lineage"
)

// seeds is how many random journals a test plays. A mutant's run is short, since its steps are bounded.
func seeds() uint64 {
	if testing.Short() {
		return 50
	}
	return 3000
}

func TestNoRecordsGiveTwoAgentsOneNameOrLeaveAStoppedOneWaiting(t *testing.T) {
	shapes := []string{
		"hook x? rootOnly=true",
		"hook x? permission title=n? process.id=?",
		"hook x? session-start root=x? process.id=?",
		"hook x? question root=x? origin.parent=x? origin.label=n?",
		"hook x? origin.callId=x?",
		"hook x? child-start child.handle=x?",
		"hook x? agent-stop root=x?",
		"hook x? session-end process.id=?",
		"name x? N?",
		"exited ?",
	}
	for seed := range seeds() {
		dice := rand.New(rand.NewPCG(seed, 0))
		stage, err := transcript.NewStage("journal", 3)
		if err != nil {
			t.Fatal(err)
		}
		var played []string
		for range 14 {
			line := shapes[dice.IntN(len(shapes))]
			for strings.Contains(line, "?") {
				line = strings.Replace(line, "?", fmt.Sprint(dice.IntN(4)), 1)
			}
			played = append(played, line)
			if err := stage.Play(line); err != nil && !strings.Contains(err.Error(), "it is refused") {
				t.Fatal(err)
			}
			if fault := cmp.Or(faultIn(stage.Fold.Tree()), faultInListings(stage.Fold.Tree())); fault != "" {
				t.Fatalf("%s after:\n%s", fault, strings.Join(played, "\n"))
			}
		}
	}
}

// faultInListings holds what a listing remembers on its way against a walk for each agent.
func faultInListings(tree *lineage.Tree) string {
	for _, now := range []events.Time{0, math.MaxInt64 / 2} {
		for _, a := range slices.Concat(tree.List(true, now), tree.ListNeedingUser(now)) {
			if a.State != tree.State(a.Agent, now) || a.Resolution != tree.Resolution(a.Agent) {
				return fmt.Sprint(a.Conversation, " is listed as ", a.State, " and ", a.Resolution)
			}
		}
	}
	return ""
}

func faultIn(tree *lineage.Tree) string {
	for id, a := range tree.Prefixed("") {
		switch {
		case a.UniqueName == "":
			return id + " has no name"
		case a.StoppedAt != 0 && a.Activity != "":
			return id + " has stopped, and is " + string(a.Activity)
		}
		for otherID, other := range tree.Prefixed("") {
			rivals := id != otherID && a.StoppedAt == 0 && other.StoppedAt == 0 && (a.IsRoot() || a.Root == other.Root)
			if rivals && other.HasName(a.UniqueName) {
				return id + " and " + otherID + " are both called " + a.UniqueName
			}
		}
	}
	return ""
}

// The second of two siblings is listed by what was remembered of their parent.
func TestAListingKnowsOfAGuessAboveEachSibling(t *testing.T) {
	stage, err := transcript.NewStage("journal", 3)
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{
		"hook r session-start root=r",
		"hook r tool-before root=r call.id=c1 call.effect=spawns",
		"hook guessed agent-start root=r",
		"hook guessed tool-after root=r call.id=c2 call.effect=spawns child.conversation=parent",
		"hook parent tool-after root=r call.id=c3 call.effect=spawns child.conversation=first",
		"hook parent tool-after root=r call.id=c4 call.effect=spawns child.conversation=second",
	} {
		if err := stage.Play(line); err != nil {
			t.Fatal(err)
		}
	}
	var resolutions []lineage.Resolution
	for _, a := range stage.Fold.Tree().List(true, 0) {
		if !a.IsRoot() {
			resolutions = append(resolutions, a.Resolution)
		}
	}
	if !slices.Equal(resolutions, slices.Repeat([]lineage.Resolution{lineage.Registry}, 4)) {
		t.Errorf("they are listed as %q", resolutions)
	}
}
