package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"time"

	"github.com/lineage-node/lineage-node/internal/nodetest"
)

// memory reads what is resident in two nodes that have taken 200 hooks, finished the two checks of their
// journal that follow a start, and then idled for 40 seconds.
func (r *run) memory() {
	var samples []sample
	var nodes []*nodetest.Server
	for _, records := range []int{r.records / 10, r.records} {
		m, w := r.longJournal(records), r.project(1)[0]
		node := r.start(m)
		for range 200 {
			m.Hook("claude", w.next().JSON())
		}
		nodes, samples = append(nodes, node), append(samples, func() float64 { return r.resident(node.Pid) })
	}
	for _, node := range nodes {
		for !r.hasChecked(node) {
			time.Sleep(time.Second)
		}
	}
	time.Sleep(40 * time.Second)
	f := interleave(1, "MB", samples...)
	r.add(row{What: "Memory with ten times the journal", Measured: f[1], Against: "the smaller journal", Baseline: f[0], AtMost: 1.5})
	r.add(row{What: "Memory of that node, idle", Measured: f[1], AtMost: 45})
}

func (r *run) hasChecked(node *nodetest.Server) bool {
	status, err := node.Status(ctx)
	r.check(err)
	return status.Checks.Rules != nil && status.Checks.Chain != nil
}

func (r *run) resident(pid int) float64 { return r.megabytes(pid, "VmRSS") }
func (r *run) peak(pid int) float64     { return r.megabytes(pid, "VmHWM") }

// megabytes reads a field of a process's status.
func (r *run) megabytes(pid int, field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	r.check(err)
	kilobytes, err := strconv.ParseFloat(string(regexp.MustCompile(field + `:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	r.check(err)
	return kilobytes / 1024
}
