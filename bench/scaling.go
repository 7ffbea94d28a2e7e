package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/wire"
)

func (r *run) addScaling(command string, small, large figure) {
	r.add(row{What: command + " on ten times the input", Measured: large, Against: "the smaller input", Baseline: small, AtMost: 12})
}

func (r *run) scaling() {
	f := interleave(3, "ms", r.ingesting(r.records/100), r.ingesting(r.records/10))
	r.addScaling("ingest", f[0], f[1])

	drawing := func(agents int) sample {
		m := nodetest.NewMachine(r)
		r.addAgents(m.Serve(), agents, "/srv/shop")
		return r.command(m, "tree")
	}
	f = interleave(5, "ms", drawing(r.records/200), drawing(r.records/20))
	r.addScaling("tree", f[0], f[1])
}

func (r *run) depth() {
	f := interleave(11, "ms", r.drawingChain(200), r.drawingChain(2000))
	r.addScaling("tree of one chain", f[0], f[1])
}

// drawingChain draws agents of which each has started the next. Their edges are confirmed ones,
// which are only as good as all the edges above them.
func (r *run) drawingChain(depth int) sample {
	m := nodetest.NewMachine(r)
	node := m.Serve()
	batch := wire.Batcher{Send: func(d []wire.Delivery) error {
		return node.Request(ctx, wire.SubjectIngest, wire.Batch{Deliveries: d}, new(wire.Tally))
	}}
	for i := range depth {
		id := fmt.Sprint("agent-", i)
		r.check(batch.Add(wire.Delivery{Hook: &events.Hook{
			ID: id, Host: "claude", Event: "PostToolUse", Kind: events.ToolAfter, Conversation: id, Root: "agent-0", Session: "agent-0",
			Call: &events.Call{ID: id, Tool: "Agent", Effect: events.Spawns}, Child: &events.Child{Conversation: fmt.Sprint("agent-", i+1)},
			ObservedAt: events.TimeOf(time.Now()),
		}}, 0))
	}
	r.check(batch.Flush())
	last, err := node.Lineage(ctx, api.LineageRequest{Conversation: fmt.Sprint("agent-", depth-1), NoPeers: true})
	r.check(err)
	if last.Node == nil || last.Node.Depth != depth-1 || last.Node.Resolution != "confirmed" {
		r.Fatalf("the chain ends in %+v", last.Node)
	}
	return r.command(m, "tree")
}

// ingesting folds a capture of so many hooks into an empty node.
func (r *run) ingesting(hooks int) sample {
	file := r.capture(hooks)
	return func() float64 {
		m := nodetest.NewMachine(r)
		defer m.Serve().Stop()
		return r.command(m, "ingest", file)()
	}
}

// capture writes a file of so many hooks, with a new session for every thousand.
func (r *run) capture(hooks int) (file string) {
	var capture strings.Builder
	var w *workload
	for i, began := 0, time.Now().Add(-time.Hour); i < hooks; i++ {
		if i%1000 == 0 {
			w = newWorkload(uint64(i), "/t", "/srv/shop")
		}
		at := began.Add(time.Duration(i) * time.Millisecond).Format(time.RFC3339Nano)
		fmt.Fprintf(&capture, `{"host":"claude","observedAt":%q,"payload":%s}`+"\n", at, w.next().JSON())
	}
	file = r.TempDir() + "/capture.ndjson"
	nodetest.WriteFile(r, file, capture.String())
	return file
}
