//go:build unix

package hosts_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

const recordings = "testdata/recordings/"

// row is one hook of a recording.
type row struct {
	Host    string
	Payload json.RawMessage
	Files   map[string]string
	// owner is the conversation that it belongs to.
	owner string
}

func (r row) has(texts ...string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(string(r.Payload), text) })
}

// player plays a recording to a node, in a home of its own with the recording's repository.
type player struct {
	*nodetest.Machine
	t    *testing.T
	node *nodetest.Server
	text string
	rows []row
	// agents has the root first.
	agents []api.Node
	flags  []string
}

// eachRecording runs a test for all whose names match. Each text of changes is replaced with the next.
func eachRecording(t *testing.T, pattern string, test func(*testing.T, *player), changes ...string) {
	t.Parallel()
	files, _ := filepath.Glob(recordings + pattern + ".ndjson")
	if len(files) == 0 {
		t.Fatalf("no recording is named %s", pattern)
	}
	for _, file := range files {
		name := strings.TrimSuffix(file, ".ndjson")
		t.Run(filepath.Base(name), func(t *testing.T) { test(t, newPlayer(t, name, changes)) })
	}
}

func newPlayer(t *testing.T, name string, changes []string) *player {
	p := &player{Machine: nodetest.NewMachine(t), t: t}
	text, err := os.ReadFile(name + ".ndjson")
	nodetest.Check(t, err)
	p.text = strings.NewReplacer(append(slices.Clone(changes), "/home/dev", p.Dir)...).Replace(string(text))
	var truth struct {
		Nodes []api.Node
		Lines []string
	}
	expected, err := os.ReadFile(name + ".expected.json")
	nodetest.Check(t, errors.Join(err, json.Unmarshal(expected, &truth)))
	conversation := func(id string) string {
		if root := truth.Nodes[0].Root; strings.Contains(name, "qwen") && id != root && id != "" {
			return root + ":" + id
		}
		return id
	}
	for _, a := range truth.Nodes {
		a.Conversation, a.Parent = conversation(a.Conversation), conversation(a.Parent)
		p.agents = append(p.agents, a)
	}
	for i, line := range slices.Collect(strings.Lines(p.text)) {
		r := row{owner: conversation(truth.Lines[i])}
		nodetest.Check(t, json.Unmarshal([]byte(line), &r))
		p.rows = append(p.rows, r)
	}
	nodetest.WriteFile(t, p.Dir+"/shop/src/cart.txt", "one\ntwo\nthree\n")
	for _, args := range []string{"init -q", "add .", "commit -qm start"} {
		nodetest.Git(t, p.Dir+"/shop", strings.Fields(args)...)
	}
	p.node = p.Serve()
	return p
}

func (p *player) root() string { return p.agents[0].Conversation }

// send gives what the forwarder prints.
func (p *player) send(r row) string {
	p.t.Helper()
	for name, text := range r.Files {
		nodetest.WriteFile(p.t, name, text)
	}
	command := p.Command("lineage-hook", append([]string{"--host", r.Host}, p.flags...)...)
	command.Stdin = strings.NewReader(string(r.Payload))
	answer, err := command.Output()
	nodetest.Check(p.t, err)
	return strings.TrimSpace(string(answer))
}

// playUntil sends the rows before the first that fits, and takes that one out.
func (p *player) playUntil(fits func(row) bool) row {
	p.t.Helper()
	i := slices.IndexFunc(p.rows, fits)
	if i < 0 {
		p.t.Fatal("the recording has no such hook")
	}
	for _, r := range p.rows[:i] {
		p.send(r)
	}
	found := p.rows[i]
	p.rows = p.rows[i+1:]
	return found
}

func (p *player) publish(request api.PublishRequest) api.PublishReply {
	p.t.Helper()
	reply, err := p.node.Publish(p.t.Context(), request)
	nodetest.Check(p.t, err)
	return reply
}

func (p *player) agent(conversation string) api.Node {
	p.t.Helper()
	tree, err := p.node.Tree(p.t.Context(), api.TreeRequest{All: true})
	nodetest.Check(p.t, err)
	for _, a := range slices.Concat(tree.Nodes, tree.Unplaced) {
		if a.Conversation == conversation {
			return a
		}
	}
	return api.Node{}
}

// journaled lists the hooks in the journal.
func (p *player) journaled() (hooks []events.Hook) {
	p.t.Helper()
	output, _ := p.Run("journal", "--type", "hook", "--limit", "1000", "--json")
	var log struct{ Records []struct{ Data events.Hook } }
	nodetest.Check(p.t, json.Unmarshal([]byte(output), &log))
	for _, record := range log.Records {
		hooks = append(hooks, record.Data)
	}
	return hooks
}

// verifies ends a test by verifying the journal that it has made.
func (p *player) verifies() {
	p.t.Helper()
	p.node.Stop()
	if output, code := p.Run("verify"); code != 0 {
		p.t.Errorf("verify exits with %d: %s", code, output)
	}
}
