package main

import (
	"fmt"
	"time"

	"github.com/lineage-node/lineage-node/internal/history/archive"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

// archiving ingests a capture, times hooks while the node works through that backlog, and then
// measures the home that a stop leaves.
func (r *run) archiving() {
	hooks := r.records / 5
	quiet, busy := nodetest.NewMachine(r), nodetest.NewMachine(r)
	w := r.project(2)[1] // the first session is also the capture's, and its hooks would be duplicates
	quiet.Serve()
	node := busy.Serve()
	r.command(busy, "ingest", r.capture(hooks))()

	var payload []byte
	f := interleave(r.rounds, "ms",
		func() float64 { payload = w.next().JSON(); return r.spawn(quiet, "lineage-hook", payload, "{}") },
		func() float64 { return r.spawn(busy, "lineage-hook", payload, "{}") })
	r.allFolded(busy, node, hooks+r.rounds)
	if isArchived(busy) {
		r.Errorf("the node had archived everything before the last hook was timed")
	}
	r.add(row{What: "A hook while the node archives", Measured: f[1], Against: "on an empty node meanwhile", Baseline: f[0], AtMost: 1.3})

	took := milliseconds(func() {
		for !isArchived(busy) {
			time.Sleep(100 * time.Millisecond)
		}
	})
	node.Stop()
	r.add(row{What: "Archiving the rest once the node is idle", Measured: figure{Median: took / 1000, Unit: "s"}})
	size := figure{Median: float64(archive.Measure(busy.Home).Bytes) / 1e6, Unit: "MB"}
	r.add(row{What: fmt.Sprintf("The home after %d ingested hooks", hooks), Measured: size, AtMost: 50})
}

func isArchived(m *nodetest.Machine) bool { return archive.Measure(m.Home).StoreBytes < 5<<20 }
