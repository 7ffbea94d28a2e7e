package main

import (
	"fmt"
	"os"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

// seekRounds is how many moments are looked at. They are spread over the journal, latest first, so
// that no look begins where an earlier one has stopped.
const seekRounds = 15

// seeker is a running node whose past is looked at.
type seeker struct {
	*run
	machine *nodetest.Machine
	node    *nodetest.Server
	end     uint64
}

func (r *run) seeking() {
	short, long := r.newSeeker(r.records/20), r.newSeeker(r.records/2)
	r.compareSeeks("store", short, long)
	for _, s := range []*seeker{short, long} {
		r.command(s.machine, "archive")()
		s.node.Stop()
		s.serve()
	}
	r.compareSeeks("archive", short, long)
}

func (r *run) newSeeker(records int) *seeker {
	s := &seeker{run: r, machine: r.longJournal(records), end: uint64(records)}
	s.serve()
	return s
}

// serve returns once the node has done the work that follows a start.
func (s *seeker) serve() {
	s.node = s.start(s.machine)
	for snapshots := -1; ; time.Sleep(3 * time.Second) {
		entries, _ := os.ReadDir(s.machine.Home.Snapshots())
		if len(entries) == snapshots && s.hasChecked(s.node) {
			return
		}
		snapshots = len(entries)
	}
}

func (r *run) compareSeeks(where string, short, long *seeker) {
	for _, look := range []struct {
		name string
		args func(s *seeker, position uint64) []string
	}{
		{"journal --after, the last five", func(s *seeker, _ uint64) []string { return []string{"journal", "--after", fmt.Sprint(s.end - 10)} }},
		{"journal --after, any five", func(_ *seeker, at uint64) []string {
			return []string{"journal", "--after", fmt.Sprint(at), "--limit", "5"}
		}},
		{"tree --at a position", func(_ *seeker, at uint64) []string { return []string{"tree", "--at", fmt.Sprint(at)} }},
		{"tree --at a time", func(s *seeker, at uint64) []string { return []string{"tree", "--at", s.timeOf(at)} }},
	} {
		f := interleave(seekRounds, "ms", short.looking(look.args), long.looking(look.args))
		r.add(row{What: fmt.Sprintf("%s, in the %s of %d records", look.name, where, long.end), Measured: f[1], Against: "a tenth of them", Baseline: f[0], AtMost: 2})
	}
}

func (s *seeker) looking(args func(s *seeker, position uint64) []string) sample {
	var commands []sample
	for i := range uint64(seekRounds) {
		commands = append(commands, s.command(s.machine, args(s, s.end*(seekRounds-i)/(seekRounds+1))...))
	}
	s.node.Stop() // so that it remembers no earlier look
	s.node = s.start(s.machine)
	return func() float64 {
		next := commands[0]
		commands = commands[1:]
		return next()
	}
}

func (s *seeker) timeOf(position uint64) string {
	tree, err := s.node.Tree(ctx, api.TreeRequest{At: position})
	s.check(err)
	return tree.AsOf.Format(time.RFC3339Nano)
}
