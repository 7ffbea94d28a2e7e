package hosts_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/lineage-node/lineage-node/events"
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
