package hosts_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/wire"
)

func reduce(host, payload string) wire.Delivery {
	return hosts.Reduce([]byte(payload), hosts.Arrival{ID: "e", Host: host, ObservedAt: 1, Disk: new(hosts.RecordedDisk)})
}

func tool(name, input string) string {
	return fmt.Sprintf(`{"session_id":"s","cwd":"/w","hook_event_name":"PreToolUse","tool_use_id":"t","tool_name":%q,"tool_input":%s}`, name, input)
}

func TestUnreadableHooksAreRejectedWithTheirReason(t *testing.T) {
	start := `{"hook_event_name":"SessionStart",`
	for payload, reason := range map[string]string{
		"": "empty", "\ufeff\r\n": "empty", "[]": "not a JSON object", "\x00\xff": "not a JSON object", start: "cut short",
		`{"session_id":"s"}`: "hook_event_name is missing", start + `"session_id":" "}`: "session_id is missing",
		start + `"session_id":7}`: "session_id is missing", start + `"session_id":"s","agent_id":7}`: "agent_id is not a string",
		start + `"session_id":"\ud800"}`: "session_id is not valid Unicode", start + "\"session_id\":\"\xff\"}": "session_id is not valid Unicode",
		start + `"session_id":"a\u0000"}`:                          "NUL",
		start + `"session_id":"` + strings.Repeat("s", 513) + `"}`: "longer than 512",
		`{"hook_event_name":"SubagentStop","session_id":"s"}`:      "agent_id is missing",
		tool("Edit", `{"file_path":"C:\work\new.go"}`):             "file_path has an invalid escape",
	} {
		if d := reduce("claude", payload); d.Rejected == nil || !strings.Contains(d.Rejected.Reason, reason) {
			t.Errorf("%.60q gives %+v %+v, want %q", payload, d.Hook, d.Rejected, reason)
		}
	}
	if d := reduce("hal", start+`"session_id":"s"}`); d.Rejected == nil || d.Rejected.Host != "" {
		t.Errorf("an unknown host gives %+v", d)
	}
}

func TestOddPayloadsAreOrdinary(t *testing.T) {
	deep := strings.Repeat("[", 1<<20) + strings.Repeat("]", 1<<20)
	for name, payload := range map[string]string{
		"a byte order mark and CRLF":       "\ufeff{\r\n\"session_id\" : \"s\",\r\n\"hook_event_name\":\"Stop\"\r\n}\r\n",
		"an unknown event and field":       `{"session_id":"s","hook_event_name":"Tomorrow","x":{"y":[1,-2e3,null]},"agent_id":null}`,
		"control bytes and a bad escape":   "{\"prompt\":\"a\n\x00\\q\xff\\\\\",\"session_id\":\"\\u0073\",\"hook_event_name\":\"Stop\"}",
		"deep nesting in what is not kept": tool("Read", deep),
	} {
		if d := reduce("claude", payload); d.Hook == nil || d.Hook.Conversation != "s" {
			t.Errorf("%s gives %+v", name, d.Rejected)
		}
	}
}

func TestWrites(t *testing.T) {
	patch, _ := json.Marshal("*** Begin Patch\r\n*** Add File: docs/new file.md\r\n+*** Update File: content.txt\n*** Update File: ../b/x.go\n*** Move to: /abs/y.go\n*** Delete File: old.go\n")
	for _, c := range []struct {
		host, payload string
		want          []string
	}{
		{"claude", tool("Write", `{"content":"x","file_path":"/w/a\nb.go"}`), []string{"/w/a\nb.go"}},
		{"claude", tool("NotebookEdit", `{"notebook_path":"n.ipynb"}`), []string{"/w/n.ipynb"}},
		{"claude", tool("Read", `{"file_path":"/w/a.go"}`), nil},
		{"claude", tool("Edit", `{"file_path":"C:\temp\new.go"}`), nil},
		{"claude", tool("Edit", `{"file_path":"C:\\code\\shop\\src\\cart.go"}`), []string{"c:/code/shop/src/cart.go"}},
		{"claude", `{"cursor_version":"3","conversation_id":"c","hook_event_name":"afterFileEdit","file_path":"/c:/code/shop/src/cart.go"}`, []string{"c:/code/shop/src/cart.go"}},
		{"codex", tool("apply_patch", `{"command":`+string(patch)+`}`), []string{"/w/docs/new file.md", "/b/x.go", "/abs/y.go", "/w/old.go"}},
		{"codex", tool("Bash", `{"command":`+string(patch)+`}`), nil},
	} {
		var got []string
		for _, write := range reduce(c.host, c.payload).Hook.Writes {
			got = append(got, write.Path)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s writes %q, want %q", c.payload, got, c.want)
		}
	}
}

func TestInputDigestsIgnoreSpellingAlone(t *testing.T) {
	digest := func(input string) string { return reduce("claude", tool("mcp__x__y", input)).Hook.Call.InputDigest }
	if digest(`{"a":[1,"é"],"b":2.0}`) != digest(`{ "b":2, "a":[1, "\u00e9"] }`) || digest(`{}`) != digest(`null`) {
		t.Error("equal arguments have different digests")
	}
	if digest(`{"a":1,"b":2}`) == digest(`{"a":2,"b":1}`) || digest(`[1,2]`) == digest(`[2,1]`) || digest(`"1"`) == digest(`1`) {
		t.Error("different arguments have one digest")
	}
}

func TestLabelsAreShortAndHoldNoSecret(t *testing.T) {
	for description, want := range map[string]string{
		"Fix\nthe\x1b  cart":                              "Fix the cart",
		"Deploy with TOKEN=hunter2 now":                   "Deploy with [REDACTED] now",
		"Use ghp" + "_q7Zp2Lm9Xw4Rt8Kv1Nb6Hs3Jd5F":        "Use [REDACTED]",
		"Fetch https://ann:pw@example.com":                "Fetch [REDACTED]",
		"Revert 674efc546db758e233f87d53fec1a94efbcb7ca6": "Revert 674efc546db758e233f87d53fec1a94efbcb7ca6",
		strings.Repeat("注", 100):                          strings.Repeat("注", 59) + "…",
	} {
		quoted, _ := json.Marshal(description)
		if got := reduce("claude", tool("Agent", `{"description":`+string(quoted)+`}`)).Hook.Child.Label; got != want {
			t.Errorf("%q gives %q", description, got)
		}
	}
}

func TestOnlySomeEventsCarryNotices(t *testing.T) {
	all := strings.Fields(`SessionStart UserPromptSubmit SubagentStart PreToolUse PostToolUse PostToolUseFailure PostToolBatch Stop SubagentStop
		PreCompact PermissionRequest SessionEnd sessionStart beforeSubmitPrompt preToolUse postToolUse postToolUseFailure subagentStart stop`)
	for host, want := range map[string]string{
		"claude": "SessionStart UserPromptSubmit SubagentStart PreToolUse PostToolUse PostToolUseFailure PostToolBatch",
		"codex":  "SessionStart UserPromptSubmit SubagentStart PreToolUse PostToolUse",
		"cursor": "postToolUse postToolUseFailure",
	} {
		got := slices.DeleteFunc(slices.Clone(all), func(event string) bool {
			return !hosts.Carries(reduce(host, `{"session_id":"s","agent_id":"a","hook_event_name":"`+event+`"}`).Hook)
		})
		if strings.Join(got, " ") != want {
			t.Errorf("%s carries on %v", host, got)
		}
	}
}
