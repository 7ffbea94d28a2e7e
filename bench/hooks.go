package main

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/wire"
)

var ctx = context.Background()

// spawn times one process from its start to its exit, and checks what it printed.
func (r *run) spawn(m *nodetest.Machine, program string, stdin []byte, want string) float64 {
	return r.spawnAs("claude", m, program, stdin, want)
}

func (r *run) spawnAs(host string, m *nodetest.Machine, program string, stdin []byte, want string) float64 {
	command := m.Command(program, "--host", host)
	command.Stdin = bytes.NewReader(stdin)
	var output []byte
	var err error
	// Hooks do not follow each other without a pause, and the node's last work should not count twice.
	time.Sleep(time.Millisecond)
	took := milliseconds(func() { output, err = command.Output() })
	r.check(err)
	if !bytes.Contains(output, []byte(want)) {
		r.Fatalf("%s printed %q, without %q", program, output, want)
	}
	return took
}

func (r *run) baselineProgram(name string) string {
	program := filepath.Join(r.TempDir(), name)
	build := exec.Command("go", "build", "-o", program, "./bench/testdata/"+name)
	build.Dir = nodetest.Repository(r)
	r.check(build.Run())
	return program
}

// allFolded makes sure that no hook was quick because it went to the spool.
func (r *run) allFolded(m *nodetest.Machine, node *nodetest.Server, want int) {
	status, err := node.Status(ctx)
	r.check(err)
	if spooled, _ := filepath.Glob(m.Home.Spool()); len(spooled) > 0 || status.Hooks.Folded != want {
		r.Fatalf("%d of %d hooks were folded; spool: %v", status.Hooks.Folded, want, spooled)
	}
}

func (r *run) hooks() {
	const hook = "lineage-hook"
	m, w := nodetest.NewMachine(r), r.project(1)[0]
	node, empty, reader := m.Serve(), r.baselineProgram("empty"), r.baselineProgram("reader")
	small, files := after(w.session.Call("", "Read", "{}"), 600).JSON(), 0
	bare := func() float64 { return r.spawn(m, empty, small, "") }

	f := interleave(r.rounds, "ms", bare, func() float64 { return r.spawn(m, hook, w.next().JSON(), "{}") })
	r.add(row{What: "A whole hook, spawn to exit", Measured: f[1], Against: "an empty Go program", Baseline: f[0], AtMost: 2})
	perHook := figure{Median: float64(bytesUnder(m.Home.Store())) / float64(r.rounds), Unit: "bytes"}

	f = interleave(r.rounds, "ms", bare, func() float64 {
		files++
		return r.spawn(m, hook, w.session.Call("", "Edit", fmt.Sprintf(`{"file_path":"src/new-%d.go"}`, files)).JSON(), "{}")
	})
	r.add(row{What: "A hook that claims a new file", Measured: f[1], Against: "an empty Go program", Baseline: f[0], AtMost: 2.2})

	f = interleave(r.rounds, "ms", bare, func() float64 {
		_, err := node.Publish(ctx, api.PublishRequest{Recipient: api.Recipient{Session: w.session.Root}, Text: "Leave cart.go to me."})
		r.check(err)
		return r.spawn(m, hook, w.next().JSON(), "Leave cart.go")
	})
	r.add(row{What: "A hook that delivers a notice", Measured: f[1], Against: "an empty Go program", Baseline: f[0], AtMost: 2.4})

	large := after(w.session.Call("", "Read", "{}"), 5<<20)
	text := large.JSON()
	f = interleave(r.rounds/4, "ms", func() float64 { return r.spawn(m, reader, text, "") }, func() float64 {
		return r.spawn(m, hook, bytes.Replace(text, []byte(large.CallID), []byte(w.session.Call("", "Read", "{}").CallID), 1), "{}")
	})
	r.add(row{What: "A hook with a 5 MB tool result", Measured: f[1], Against: "one that reads that input", Baseline: f[0], AtMost: 4})
	r.add(row{What: "On disk for each hook", Measured: perHook})
	r.allFolded(m, node, 3*r.rounds+r.rounds/4)
}

func bytesUnder(dir string) (total int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			total += info.Size()
		}
		return nil
	})
	return total
}

func (r *run) crowd() {
	agents, notices := r.records/100, r.records/10
	quiet, crowded, w := nodetest.NewMachine(r), nodetest.NewMachine(r), r.project(1)[0]
	quietNode, crowdedNode := quiet.Serve(), crowded.Serve()
	r.addAgents(crowdedNode, agents, w.session.Cwd)
	var publishers sync.WaitGroup
	for first := range clients {
		publishers.Go(func() {
			for i := first; i < notices; i += clients {
				_, err := crowdedNode.Publish(ctx, api.PublishRequest{Recipient: api.Recipient{Conversation: fmt.Sprint("agent-", i%agents)}, Text: "Rebase first."})
				r.check(err)
			}
		})
	}
	publishers.Wait()
	time.Sleep(3 * time.Second) // for the head that so many records call for

	var payload []byte
	onQuiet := func() float64 { payload = w.next().JSON(); return r.spawn(quiet, "lineage-hook", payload, "{}") }
	onCrowded := func() float64 { return r.spawn(crowded, "lineage-hook", payload, "{}") }
	f := interleave(r.rounds, "ms", onQuiet, onCrowded)
	r.add(row{What: fmt.Sprintf("A hook among %d agents and %d notices", agents, notices), Measured: f[1], Against: "on an empty node", Baseline: f[0], AtMost: 1.3})

	// Each round lists the whole tree, and has the node take down a head.
	busy, stop := context.WithCancel(ctx)
	publishers.Go(func() {
		for busy.Err() == nil {
			for _, args := range [][]string{{"tree", "--all"}, {"export", "--until", "1", "-"}} {
				r.check(crowded.Command("lineage-node", args...).Run())
			}
		}
	})
	f = interleave(r.rounds, "ms", onQuiet, onCrowded)
	stop()
	publishers.Wait()
	r.add(row{What: "The same during big queries and heads", Measured: f[1], Against: "on an empty node meanwhile", Baseline: f[0]})
	r.add(row{What: "Its 99th percentile", Measured: f[1].tail(), Against: "on an empty node meanwhile", Baseline: f[0].tail(), AtMost: 1.3})
	r.allFolded(quiet, quietNode, 2*r.rounds)
	r.allFolded(crowded, crowdedNode, 2*r.rounds+agents)
}

// addAgents makes live agents, ten to a tree.
func (r *run) addAgents(node *nodetest.Server, agents int, workspace string) {
	batch := wire.Batcher{Send: func(d []wire.Delivery) error {
		return node.Request(ctx, wire.SubjectIngest, wire.Batch{Deliveries: d}, new(wire.Tally))
	}}
	for i := range agents {
		r.check(batch.Add(wire.Delivery{Hook: agentHook(i, workspace)}, 0))
	}
	r.check(batch.Flush())
}

// agentHook is the first of the agent with that number.
func agentHook(i int, workspace string) *events.Hook {
	id, root := fmt.Sprint("agent-", i), fmt.Sprint("agent-", i/10*10)
	return &events.Hook{
		ID: id, Host: "claude", Event: "PreCompact", Conversation: id, Root: root, Session: root, Workspace: workspace,
		Origin: &events.Origin{Parent: root, Depth: 1}, ObservedAt: events.TimeOf(time.Now()),
	}
}
