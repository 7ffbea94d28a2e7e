//go:build unix

package hosts_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

// checkJournal holds what the node has made of a whole recording against its truth.
func (p *player) checkJournal() {
	t, hooks := p.t, p.journaled()
	if len(hooks) != len(p.rows) {
		t.Fatalf("%d of %d hooks were journaled", len(hooks), len(p.rows))
	}
	begun, spawns := map[string]bool{}, map[string]string{}
	for i, h := range hooks {
		if h.Conversation != p.rows[i].owner || h.Root != p.root() || h.Session != p.root() {
			t.Errorf("line %d, %s, is of %s under %s, not of %s", i+1, h.Event, h.Conversation, h.Root, p.rows[i].owner)
		}
		switch h.Kind {
		case events.ToolBefore:
			begun[h.Conversation+h.Call.ID] = h.Call.ID != ""
		case events.ToolAfter, events.ToolFailure:
			if !begun[h.Conversation+h.Call.ID] {
				t.Errorf("line %d ends the call %q, which is not open", i+1, h.Call.ID)
			}
			delete(begun, h.Conversation+h.Call.ID)
		}
		if h.Origin != nil && h.Origin.CallID != "" {
			spawns[h.Origin.CallID] = h.Conversation
		}
		if h.Child != nil && h.Child.Conversation != "" {
			spawns[h.Call.ID] = h.Child.Conversation
		}
	}
	if len(spawns) != len(p.agents)-1 {
		t.Errorf("of %d subagents, these are tied to a call: %v", len(p.agents)-1, spawns)
	}
	p.checkTree()
	stored, _ := json.Marshal(hooks)
	if content := regexp.MustCompile(`\[\[agent:|echo |touch |is done|not there`).Find(stored); content != nil {
		t.Errorf("the journal has %q", content)
	}
	p.verifies()
}

func (p *player) checkTree() {
	for _, want := range p.agents {
		got := p.agent(want.Conversation)
		isExact := want.Depth == 0 || got.Resolution == "transcript" && got.State == "stopped"
		if got.Parent != want.Parent || got.Root != want.Root || got.Depth != want.Depth || got.Type != want.Type || !isExact {
			p.t.Errorf("%+v should be %+v", got, want)
		}
	}
}

func TestEachNoticeReachesItsOwnAgentOnce(t *testing.T) {
	eachRecording(t, "*", func(t *testing.T, p *player) {
		waiting, published := map[string]string{}, 0
		publish := func(conversation string) {
			published++
			waiting[conversation] = fmt.Sprintf("only-%d-end", published)
			p.publish(api.PublishRequest{Recipient: api.Recipient{Conversation: conversation}, Text: waiting[conversation]})
		}
		for _, a := range p.agents {
			publish(a.Conversation)
		}
		reached := map[string]bool{}
		for i, r := range p.rows {
			shown := regexp.MustCompile(`only-\d+-end`).FindAllString(p.send(r), -1)
			if len(shown) == 0 {
				continue
			}
			if len(shown) > 1 || shown[0] != waiting[r.owner] || isLost(r) {
				t.Fatalf("line %d shows %v: %s", i+1, shown, r.Payload)
			}
			reached[r.owner] = true
			publish(r.owner)
		}
		if len(reached) != len(p.agents) {
			t.Errorf("of %d agents, these were reached: %v", len(p.agents), reached)
		}
		p.checkJournal()
	})
}

// isLost lists the hooks whose context the real hosts were seen to drop.
func isLost(r row) bool {
	switch r.Host {
	case "qwen":
		return r.has(`"PreToolUse"`) || r.has(`"SubagentStart"`)
	case "gemini":
		return r.has(`"BeforeTool"`) || r.has(`"tool_name":"complete_task"`) || r.has(`"error":{`)
	}
	return r.has(`"Notification"`) || r.has(`"hookName"`) || r.has(`"hook":"session`)
}

func TestAnIngestedRecordingMeansTheSame(t *testing.T) {
	eachRecording(t, "*", func(t *testing.T, p *player) {
		nodetest.WriteFile(t, p.Dir+"/capture", p.text)
		for range 2 {
			if output, code := p.Run("ingest", "capture"); code != 0 {
				t.Fatal(output)
			}
		}
		p.checkJournal()
	})
}

// Nothing makes these wait for the hooks from which their roots and call ids follow.
func TestHooksWithoutAReplySubjectMeanTheSame(t *testing.T) {
	eachRecording(t, "*-nested", func(t *testing.T, p *player) {
		endpoint, _ := p.Home.Endpoint()
		conn, err := nats.Connect(endpoint.NATSURL)
		nodetest.Check(t, err)
		defer conn.Close()
		for _, r := range p.rows {
			nodetest.Check(t, conn.Publish(api.SubjectHook+r.Host, r.Payload))
		}
		nodetest.Eventually(t, "all are journaled", func() bool { return len(p.journaled()) == len(p.rows) })
		p.checkJournal()
	})
}

func TestWhoeverWaitsForPermissionNeedsTheUser(t *testing.T) {
	eachRecording(t, "[^p]*-terminal", func(t *testing.T, p *player) {
		asks := func(r row) bool {
			return r.has(`"permission_prompt"`) || r.has(`"ToolPermission"`) || r.has(`"permission.asked"`)
		}
		asked := map[string]bool{}
		for _, r := range p.rows {
			p.send(r)
			tree, err := p.node.Tree(t.Context(), api.TreeRequest{})
			nodetest.Check(t, err)
			for _, a := range tree.Nodes {
				if want := asks(r) && a.Conversation == r.owner; want != (a.Activity == "permission") {
					t.Errorf("%s is %s after %s", a.Conversation, a.Activity, r.Payload)
				}
			}
			if asks(r) {
				asked[r.owner] = true
			}
		}
		if len(asked) != 2 {
			t.Errorf("these were asked: %v", asked)
		}
	})
}

func TestASubagentCanBeAddressedBeforeItSpeaks(t *testing.T) {
	eachRecording(t, "*-terminal", func(t *testing.T, p *player) {
		first := p.playUntil(func(r row) bool { return r.owner != p.root() })
		label := map[string]string{"copilot": "part", "gemini": "generalist", "pi": "worker"}[first.Host]
		if label == "" {
			label = "Part of the job"
		}
		p.publish(api.PublishRequest{As: p.root(), To: label, Text: "early word"})
		var shownTo []string
		for _, r := range append([]row{first}, p.rows...) {
			if strings.Contains(p.send(r), "early word") {
				shownTo = append(shownTo, r.owner)
			}
		}
		if len(shownTo) != 1 || shownTo[0] != first.owner {
			t.Errorf("it was shown to %v", shownTo)
		}
	})
}

func TestCopilotsEarlyEndStopsNobody(t *testing.T) {
	eachRecording(t, "copilot-*-background", func(t *testing.T, p *player) {
		ends := func(r row) bool { return r.has(`"SessionEnd"`) }
		for _, want := range []string{"live", "stopped"} {
			p.send(p.playUntil(ends))
			for _, a := range p.agents {
				if got := p.agent(a.Conversation).State; got != want {
					t.Errorf("%s is %s, want %s", a.Conversation, got, want)
				}
			}
		}
	})
}

func TestTheShortIDsOfQwensSubagentsAreTaken(t *testing.T) {
	eachRecording(t, "qwen-*-background", func(t *testing.T, p *player) {
		p.playUntil(func(r row) bool { return r.has(`"SubagentStop"`) })
		tree, _ := p.Run("tree")
		for _, a := range p.agents {
			short := a.Root[:8]
			if a.Depth > 0 {
				short += ":" + a.Conversation[len(a.Conversation)-8:]
			}
			wantIn(t, "the tree", tree, " "+short+"\n")
			found, _ := p.Run("lineage", short, "--json")
			wantIn(t, short, strings.Join(strings.Fields(found), ""), `"value":{"conversation":"`+a.Conversation+`"`)
			sent, _ := p.Run("notice", "publish", "hello", "--to", short, "--json")
			wantIn(t, short, strings.Join(strings.Fields(sent), ""), `"recipient":{"conversation":"`+a.Conversation+`"`)
		}
	})
}
