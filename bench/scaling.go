package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/internal/nodetest"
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

// ingesting folds a capture of so many hooks into an empty node.
func (r *run) ingesting(hooks int) sample {
	var capture strings.Builder
	var w *workload
	for i, began := 0, time.Now().Add(-time.Hour); i < hooks; i++ {
		if i%1000 == 0 {
			w = newWorkload(uint64(i), "/t", "/srv/shop")
		}
		at := began.Add(time.Duration(i) * time.Millisecond).Format(time.RFC3339Nano)
		fmt.Fprintf(&capture, `{"host":"claude","observedAt":%q,"payload":%s}`+"\n", at, w.next().JSON())
	}
	file := r.TempDir() + "/capture.ndjson"
	nodetest.WriteFile(r, file, capture.String())
	return func() float64 {
		m := nodetest.NewMachine(r)
		defer m.Serve().Stop()
		return r.command(m, "ingest", file)()
	}
}
