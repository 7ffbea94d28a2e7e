package tally_test

import (
	"fmt"
	"testing"

	"example.com/tally"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/plugintest"
	"github.com/lineage-node/lineage-node/events"
)

func TestTheTenthEditBringsANotice(t *testing.T) {
	h := plugintest.New(t, tally.Plugin)
	agent := plugintest.Caller{Host: "claude", Lineage: &api.Lineage{Conversation: "a", Root: "a"}}
	for i := range 11 {
		edit := events.Hook{ID: fmt.Sprint(i), Kind: events.ToolBefore, Writes: []events.Write{{Path: "cart.go"}}}
		if err := h.Event(agent, edit); err != nil {
			t.Fatal(err)
		}
	}
	if n, err := h.Tool(agent, "edits", "{}"); n != 11 || err != nil || len(h.Notices()) != 1 {
		t.Errorf("%v edits (%v), and the notices %+v", n, err, h.Notices())
	}
}
