package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/lineage-node/lineage-node/internal/nodetest"
)

// workload makes the hooks of one Claude Code session as the recordings have them: a root and
// three subagents with sidecars, each call a hook before and one after, half of them reads, a
// third shell commands, and the rest edits.
type workload struct {
	dice    *rand.Rand
	session nodetest.Session
	agents  []string
	dir     string
	queue   []nodetest.Payload
}

var sourceLine = "\tif err := cart.Add(\"item\", 1); err != nil { return err }\n"

func newWorkload(seed uint64, dir, worktree string) *workload {
	w := &workload{dice: rand.New(rand.NewPCG(seed, 8)), dir: dir, agents: []string{""}}
	w.session = nodetest.Session{Root: fmt.Sprintf("%08x-f020-4ecc-84bb-%012x", w.dice.Uint32(), seed), Cwd: worktree}
	w.session.Deliver = func(p nodetest.Payload) string { w.queue = append(w.queue, p); return "" }
	for range 3 {
		w.agents = append(w.agents, fmt.Sprintf("a%016x", w.dice.Uint64()))
	}
	w.session.Spawn("", w.agents[1:]...)
	return w
}

// sidecars gives the host's files, by path.
func (w *workload) sidecars() map[string]string {
	files := map[string]string{}
	for _, agent := range w.agents[1:] {
		files[fmt.Sprintf("%s/%s/subagents/agent-%s.meta.json", w.dir, w.session.Root, agent)] = `{"agentType":"general-purpose","description":"Handle one part","spawnDepth":1}`
	}
	return files
}

func (w *workload) next() nodetest.Payload {
	if len(w.queue) == 0 {
		agent := w.dice.IntN(len(w.agents))
		file := fmt.Sprintf("%s/src/%.8s-%d-%d.go", w.session.Cwd, w.session.Root, agent, w.dice.IntN(8))
		tool, input := "Read", fmt.Sprintf(`{"file_path":%q}`, file)
		switch roll := w.dice.IntN(6); {
		case roll < 2:
			tool, input = "Bash", `{"command":"go test ./...","description":"Run the tests"}`
		case roll == 2:
			tool, input = "Edit", fmt.Sprintf(`{"file_path":%q,"old_string":%q,"new_string":""}`, file, sourceLine)
		}
		before := w.session.Call(w.agents[agent], tool, input)
		w.queue = append(w.queue, before, after(before, 100+w.dice.IntN(1000)))
	}
	p := w.queue[0]
	w.queue, p.Transcript = w.queue[1:], w.dir+"/"+w.session.Root+".jsonl"
	return p
}

// after is the hook at the end of a call, with about so many bytes of source code as its result.
func after(p nodetest.Payload, resultBytes int) nodetest.Payload {
	p.Event = "PostToolUse"
	p.Response, _ = json.Marshal(strings.Repeat(sourceLine, resultBytes/len(sourceLine)))
	return p
}

// project makes a git repository, and returns the workloads of so many sessions in it.
func (r *run) project(sessions int) []*workload {
	dir := nodetest.TempDir(r)
	nodetest.WriteFile(r, dir+"/shop/src/cart.go", "package cart\n")
	for _, args := range []string{"init -q", "add .", "commit -qm start"} {
		nodetest.Git(r, dir+"/shop", strings.Fields(args)...)
	}
	workloads := make([]*workload, sessions)
	for i := range workloads {
		workloads[i] = newWorkload(uint64(i), dir, dir+"/shop")
		for name, text := range workloads[i].sidecars() {
			nodetest.WriteFile(r, name, text)
		}
	}
	return workloads
}
