package hosts_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/worktree"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/wire"
)

func fuzzedArrival(host string) hosts.Arrival {
	return hosts.Arrival{ID: "e", Host: host, ObservedAt: 1_700_000_000_000, Disk: new(hosts.RecordedDisk)}
}

// Any payload becomes a delivery that is within the limits, reaches the node unchanged and can be stored.
func FuzzPayload(f *testing.F) {
	f.Add([]byte(`{"hook_event_name":"PreToolUse","session_id":"s","cwd":"/w","tool_name":"Edit","tool_use_id":"c","tool_input":{"file_path":"../a"}}`))
	f.Add([]byte(`{"hook_event_name":"PostToolUse","session_id":"s","agent_id":"a","tool_name":"Agent","tool_input":{"description":"\ud83d\ude00"},"tool_response":{"agentId":"b"}}`))
	f.Add([]byte(`{"hook_event_name":"SubagentStop","session_id":"s","agent_id":"a","transcript_path":"/r/rollout-2026-01-05T10-00-00-p.jsonl"}`))
	f.Add([]byte(`{"hook_event_name":"subagentStart","cursor_version":"2","conversation_id":"c","subagent_id":"x","workspace_roots":["/w"]}`))
	f.Add([]byte(`{"hook":"session.created","input":{"sessionID":"a","info":{"parentID":"s","agent":"x","title":"t (@x subagent)"}}}`))
	f.Add([]byte(`{"hook":"tool.execute.before","input":{"sessionID":"s","tool":"lineage_inbox","callID":"c"},"output":{"args":{}}}`))
	f.Add([]byte(`{"hook":"tool_result","sessionId":"a","parentSessionId":"s","event":{"toolName":"subagent","toolCallId":"c","input":{"task":"t"}}}`))
	f.Add([]byte(`{"hook_event_name":"PreToolUse","session_id":"a","agent_id":"a","parent_agent_id":"s","tool_name":"lineage-wait","tool_input":{}}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		for _, host := range hosts.Names() {
			sent := hosts.Reduce(payload, fuzzedArrival(host))
			answer := hosts.Exchange{Host: host, Hook: sent.Hook, Payload: payload}.Finish([]byte(hosts.Silence))
			if len(answer) > 0 && !json.Valid(answer) {
				t.Fatalf("%s is answered %s", host, answer)
			}
			var received wire.Delivery
			wire := wire.Request{Delivery: sent}.JSON()
			if err := json.Unmarshal(wire, &received); err != nil || received.Check() != nil {
				t.Fatalf("%s: %v, %v", wire, err, received.Check())
			}
			want, err := events.Encode(events.Record{At: 1, Body: sent.Body()})
			if got, _ := events.Encode(events.Record{At: 1, Body: received.Body()}); err != nil || !reflect.DeepEqual(want, got) {
				t.Fatalf("%s is stored as %+v: %v", wire, got.Body, err)
			}
		}
	})
}

// Whatever a patch adds to a file, the hook names that file alone and keeps none of the content.
func FuzzPatch(f *testing.F) {
	f.Add("*** Add File: other\n*** End Patch")
	f.Add("a\r*** Delete File: b\r\n\x00\u2028*** Move to: c")
	f.Fuzz(func(t *testing.T, content string) {
		reduce := func(patch string) wire.Delivery {
			quoted, _ := json.Marshal(patch)
			return hosts.Reduce([]byte(`{"hook_event_name":"PostToolUse","session_id":"s","cwd":"/w","tool_use_id":"c",`+
				`"tool_name":"apply_patch","tool_input":{"command":`+string(quoted)+`}}`), fuzzedArrival("codex"))
		}
		adding := func(text string) wire.Delivery {
			return reduce("*** Begin Patch\n*** Add File: a.go\n+" + strings.ReplaceAll(text, "\n", "\n+") + "\n*** End Patch\n")
		}
		if got := adding(content); got.Hook == nil || len(got.Hook.Writes) != 1 || !reflect.DeepEqual(got, adding("")) {
			t.Fatalf("the content shows in %+v", got.Body())
		}
		if err := reduce(content).Check(); err != nil {
			t.Fatal(err)
		}
	})
}

func jsonString(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// A session's title is kept as one short line, and never if the host has made it of the prompt.
func FuzzTitle(f *testing.F) {
	f.Add("payments", "fix the cart")
	f.Add("Fix the\tcart…", " fix the cart")
	f.Add("a\x1b[0m\u202e TOKEN=hunter2hunter2 "+strings.Repeat("注", 100), hosts.RingText)
	f.Fuzz(func(t *testing.T, title, prompt string) {
		titleOf := func(title, prompt string) string {
			d := reduce("claude", `{"hook_event_name":"UserPromptSubmit","session_id":"s","session_title":`+jsonString(title)+`,"prompt":`+jsonString(prompt)+`}`)
			if d.Hook == nil || d.Hook.Trigger == events.ByRing && !strings.Contains(prompt, hosts.RingText) {
				t.Fatalf("it gives %+v", d.Body())
			}
			return d.Hook.Title
		}
		if kept := titleOf(title, prompt); utf8.RuneCountInString(kept) > api.MaxLabelChars || api.OneLine(kept) != kept {
			t.Fatalf("the title is %q", kept)
		}
		if kept := titleOf(title, title+" "+prompt); kept != "" {
			t.Fatalf("%q is kept of the prompt", kept)
		}
	})
}

// Whatever a host's file about a subagent holds, the hook is kept, and stays that subagent's.
func FuzzSubagentFile(f *testing.F) {
	f.Add(`{"parentAgentId":"p","spawnDepth":2,"toolUseId":"c","name":"tests"}`)
	f.Add(`{"type":"session_meta","payload":{"id":"a","source":{"subagent":{"thread_spawn":{"parent_thread_id":"p","depth":-1,"agent_path":"/root/x"}}}}}`)
	f.Add(`{"parentAgentId":"a\u0000","spawnDepth":1e99}`)
	f.Add(`{"parentAgentId":"` + strings.Repeat("p", 600) + `","spawnDepth":99999999999}`)
	f.Fuzz(func(t *testing.T, text string) {
		disk := new(hosts.RecordedDisk)
		disk.Add("/t/s/subagents/agent-a.meta.json", text)
		disk.Add("/t/s.jsonl", text)
		for _, host := range []string{"claude", "codex"} {
			arrival := fuzzedArrival(host)
			arrival.Disk = disk
			d := hosts.Reduce([]byte(`{"hook_event_name":"SubagentStart","session_id":"s","agent_id":"a","transcript_path":"/t/s.jsonl"}`), arrival)
			if d.Hook == nil || d.Hook.Conversation != "a" || d.Hook.Root != "s" || d.Check() != nil {
				t.Fatalf("%s gives %+v", host, d.Body())
			}
		}
	})
}

// twoWorktrees is a disk with the worktrees /w and /other.
type twoWorktrees struct{ hosts.RecordedDisk }

func (*twoWorktrees) Worktree(folder, _ string) (worktree.Worktree, bool) {
	for _, top := range []string{"/w", "/other"} {
		if strings.HasPrefix(folder+"/", top+"/") {
			return worktree.Worktree{Top: top, Repository: "r"}, true
		}
	}
	return worktree.Worktree{}, false
}

// Of a shell command nothing is kept but the other worktrees that it names.
func FuzzShellCommand(f *testing.F) {
	f.Add(`sed -i "s/a/b/" 'src/a b.go' >/tmp/out`)
	f.Add(`cd .. && git -C w commit -m "unfinished`)
	f.Fuzz(func(t *testing.T, command string) {
		arrival := fuzzedArrival("claude")
		arrival.Disk = new(twoWorktrees)
		reaches := func(command string) []string {
			d := hosts.Reduce([]byte(tool("Bash", `{"command":`+jsonString(command)+`}`)), arrival)
			if d.Hook == nil {
				t.Fatalf("it is rejected: %s", d.Rejected.Reason)
			}
			return d.Hook.Reaches
		}
		other := []string{"/other"}
		if got := reaches(command); got != nil && !slices.Equal(got, other) {
			t.Fatalf("it reaches %q", got)
		}
		if got := reaches("cd ../other; " + command); len(command) < 1000 && !slices.Equal(got, other) {
			t.Fatalf("after cd it reaches %q", got)
		}
	})
}
