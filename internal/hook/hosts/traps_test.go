//go:build unix

package hosts_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

func TestNothingIsPrintedWhereAnAnswerDeniesQwensCall(t *testing.T) {
	eachRecording(t, "qwen-*-terminal", func(t *testing.T, p *player) {
		request := p.playUntil(func(r row) bool { return r.has(`"PermissionRequest"`) })
		p.publish(api.PublishRequest{To: p.root(), Text: "news"})
		reply, err := p.node.Hook(t.Context(), "qwen", "", request.Payload)
		nodetest.Check(t, err)
		printed := []string{strings.TrimPrefix(string(reply.Answer), "null"), p.send(request), p.send(row{Host: "qwen", Payload: request.Payload[:80]})}
		p.node.Stop()
		if printed = append(printed, p.send(request)); strings.Join(printed, "") != "" {
			t.Errorf("over NATS, and with a whole payload, a cut one and no node, the answers are %q", printed)
		}
	})
}

func TestClaudeCodesHooksDoNothingWhenCopilotRunsThem(t *testing.T) {
	eachRecording(t, "copilot-*-terminal", func(t *testing.T, p *player) {
		id := p.publish(api.PublishRequest{Recipient: api.Recipient{Conversation: p.root()}, Text: "news"}).Notice.ID
		plain := p.Env
		for _, p.Env = range [][]string{plain, append(slices.Clone(plain), "COPILOT_CLI=1")} {
			for _, r := range p.rows {
				r.Host = "claude"
				if answer := p.send(r); answer != hosts.Silence {
					t.Errorf("%s is answered %s", r.Payload, answer)
				}
			}
		}
		status, err := p.node.Status(t.Context())
		nodetest.Check(t, err)
		if status.Hooks.Folded+status.Hooks.Rejected != 0 {
			t.Errorf("they were counted: %+v", status.Hooks)
		}
		shown, _ := p.Run("notice", "show", id)
		wantIn(t, "the notice", shown, "pending")

		// The real Claude Code may be started from Copilot's shell, and may one day send a timestamp.
		p.Env = append(p.Env, "CLAUDE_CODE_SESSION_ID=inner")
		p.send(row{Host: "claude", Payload: []byte(`{"hook_event_name":"SessionStart","session_id":"inner"}`)})
		p.Env = plain
		p.send(row{Host: "claude", Payload: []byte(`{"hook_event_name":"SessionStart","session_id":"new","timestamp":"x","transcript_path":"/p/new.jsonl"}`)})
		wantIn(t, "their hosts", p.agent("inner").Host+p.agent("new").Host, "claudeclaude")
	})
}

func TestCopilotsOddPayloads(t *testing.T) {
	patch, _ := json.Marshal("*** Begin Patch\n*** Add File: a.go\n+x\n*** End Patch")
	if writes := reduce("copilot", tool("Edit", string(patch))).Hook.Writes; len(writes) != 1 || writes[0].Path != "/w/a.go" {
		t.Errorf("a patch writes %+v", writes)
	}
	if d := reduce("copilot", `{"hook_event_name":"PostToolUse","session_id":"s","parent_agent_id":"s"}`); d.Rejected == nil {
		t.Errorf("a subagent without an id passes for %s", d.Hook.Conversation)
	}
	if call := reduce("copilot", tool("lineage-graph-query", "{}")).Hook.Call; call.Tool != "lineage-graph-query" {
		t.Errorf("another server's tool is taken for %s", call.Tool)
	}
	arrival := hosts.Arrival{ID: "e", Host: "copilot", Event: "SessionEnd", ObservedAt: 1, Disk: new(hosts.RecordedDisk)}
	if h := hosts.Reduce([]byte(`{"sessionId":"s"}`), arrival).Hook; h == nil || h.Kind != events.SessionEnd {
		t.Errorf("--event gives %+v", h)
	}
}

func TestASubagentWhoseParentIsUnknownGetsNothing(t *testing.T) {
	eachRecording(t, "[cop]*-nested", func(t *testing.T, p *player) {
		grandchild := p.agents[slices.IndexFunc(p.agents, func(a api.Node) bool { return a.Depth == 2 })]
		p.publish(api.PublishRequest{Recipient: api.Recipient{Root: grandchild.Parent}, Text: "news"})
		p.publish(api.PublishRequest{Recipient: api.Recipient{Root: grandchild.Conversation}, Text: "news"})
		for _, r := range p.rows {
			if r.owner == grandchild.Conversation && strings.Contains(p.send(r), "news") {
				t.Errorf("it is taken for a root, or its parent is, at %s", r.Payload)
			}
		}
		if got := p.agent(grandchild.Conversation); got.Conversation == "" || got.Root != "" {
			t.Errorf("it is %+v", got)
		}
	})
}

func TestOpenCodesResumedRootIsOne(t *testing.T) {
	eachRecording(t, "opencode-*-writes", func(t *testing.T, p *player) {
		p.publish(api.PublishRequest{Recipient: api.Recipient{Root: p.root()}, Text: "news"})
		prompt := p.rows[1] // a resume fires no session.created
		unsure := row{Host: prompt.Host, Payload: slices.Concat([]byte(`{"parentID":null,`), prompt.Payload[1:])}
		if answer := p.send(unsure); answer != hosts.Silence {
			t.Errorf("a session of which the plugin knows nothing is answered %s", answer)
		}
		wantIn(t, "the answer", p.send(prompt), "news")
	})
}

func geminiRecord(status, tool, arguments string) string {
	return fmt.Sprintf(`{"type":"gemini","toolCalls":[{"id":"c","name":%q,"args":%s,"status":%q}]}`+"\n", tool, arguments, status)
}

func geminiSubagent(id string) string { return `{"sessionId":"` + id + `","kind":"subagent"}` + "\n" }

func geminiCaller(root, first, second string) *events.Hook {
	disk := new(hosts.RecordedDisk)
	for name, text := range map[string]string{"/c/root.jsonl": root, "/c/s/a.jsonl": first, "/c/s/b.jsonl": second} {
		if text != "" {
			disk.Add(name, text)
		}
	}
	const payload = `{"hook_event_name":"AfterTool","session_id":"s","transcript_path":"/c/root.jsonl","tool_name":"glob","tool_input":{"pattern":"*"}}`
	return hosts.Reduce([]byte(payload), hosts.Arrival{ID: "e", Host: "gemini", ObservedAt: 1, Disk: disk}).Hook
}

func TestGeminisCallerIsNamedOnlyWhereNoOtherCouldBe(t *testing.T) {
	call, other := geminiRecord("scheduled", "glob", `{ "pattern": "*" }`), geminiRecord("scheduled", "glob", `{"pattern":"x"}`)
	ended, spawning := geminiRecord("success", "glob", `{"pattern":"*"}`), geminiRecord("scheduled", "invoke_agent", `{"prompt":"p"}`)
	both := strings.Replace(spawning, "}]}", `},{"id":"d","name":"glob","args":{"pattern":"*"},"status":"scheduled"}]}`, 1)
	a, b := geminiSubagent("a"), geminiSubagent("b")
	long := `{"type":"user","content":"` + strings.Repeat("x", 1<<20) + `"}` + "\n"
	for name, c := range map[string]struct{ root, a, b, want string }{
		"the root alone":                     {call, "", "", "s"},
		"the root beside its subagents":      {both, a + other, b, "s"},
		"one subagent":                       {spawning, a + call, b + other, "a"},
		"after its sibling's has ended":      {spawning, a + call + ended, b + call, "b"},
		"long records around it":             {long + spawning + long, a + long + call + long, b, "a"},
		"a line that is being written":       {spawning, a + call, b + other + call[:40], "a"},
		"a call quoted in a result":          {spawning, a + call, b + `{"type":"user","content":[` + call[:len(call)-1] + "]}\n", "a"},
		"Windows' line ends":                 {spawning, strings.ReplaceAll(a+call, "\n", "\r\n"), "", "a"},
		"two subagents":                      {spawning, a + call, b + call, ""},
		"the root and a subagent":            {both, a + call, "", ""},
		"nobody":                             {spawning, a + other, "", ""},
		"no transcript":                      {"", "", "", ""},
		"no transcript of the root":          {"", a + call, "", ""},
		"a renamed key":                      {strings.ReplaceAll(call, "toolCalls", "calls"), "", "", ""},
		"an unknown status beside it":        {both, a + strings.ReplaceAll(call, "scheduled", "queued"), "", ""},
		"a subagent in another format":       {both, "---\nkind: subagent\n", "", ""},
		"a transcript of another kind":       {spawning, strings.ReplaceAll(a, "subagent", "helper") + call, "", ""},
		"a record too long to look beyond":   {both, a + call + strings.Repeat(long, 17), "", ""},
		"a subagent that has its root's id":  {spawning, geminiSubagent("s") + call, "", ""},
		"calls that are no list of anything": {both, a + `{"toolCalls":7}` + "\n", "", ""},
	} {
		h, got := geminiCaller(c.root, c.a, c.b), ""
		if hosts.Carries(h) {
			got = h.Conversation
		}
		if got != c.want {
			t.Errorf("with %s, notices go to %q, want %q", name, got, c.want)
		}
	}
}

// Whatever a second subagent's transcript holds, the first's call is never given to anyone else.
func FuzzGeminiTranscript(f *testing.F) {
	f.Add(geminiSubagent("b") + `{"type":"user","content":[{"text":"p"}]}` + "\n" + geminiRecord("scheduled", "glob", `{"pattern":"*"}`))
	f.Fuzz(func(t *testing.T, text string) {
		h := geminiCaller(geminiRecord("scheduled", "invoke_agent", `{"prompt":"p"}`), geminiSubagent("a")+geminiRecord("scheduled", "glob", `{"pattern":"*"}`), text)
		if hosts.Carries(h) && h.Conversation != "a" {
			t.Fatalf("it is given to %s", h.Conversation)
		}
	})
}
