package engine_test

import (
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/reducer"
)

func TestAFewRecordsThatAreSlowToFoldGetAHead(t *testing.T) {
	r := newRig(t)
	for i, rule := range r.config.Rules.Lineage.Rules {
		r.config.Rules.Lineage.Rules[i] = func(tree *lineage.Tree, in reducer.Input) reducer.Outcome {
			time.Sleep(time.Second)
			return rule(tree, in)
		}
	}
	r.open()
	r.append("a", "b", "c")
	nodetest.Eventually(t, "there is a head", func() bool { return len(journal.Heads(r.config.Home)) > 0 })
}
