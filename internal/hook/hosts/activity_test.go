package hosts_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
)

func hookOf(host, event, fields string) *events.Hook {
	return reduce(host, `{"session_id":"s","hook_event_name":"`+event+`"`+fields+`}`).Hook
}

// The recordings in replaytests show the other events.
func TestWhatRareEventsMean(t *testing.T) {
	for _, c := range []struct {
		host, event, fields string
		kind                events.Kind
		ending              events.Ending
	}{
		{"claude", "SessionStart", `,"source":"clear"`, events.SessionStart, ""},
		{"claude", "Notification", `,"notification_type":"tomorrow"`, events.Notification, ""},
		{"claude", "Notification", `,"notification_type":7`, events.Notification, ""},
		{"claude", "PermissionRequest", `,"tool_name":7,"tool_input":[]`, events.Permission, ""},
		{"claude", "Elicitation", `,"mcp_server_name":"tickets"`, events.Question, ""},
		{"claude", "ElicitationResult", `,"action":"decline"`, events.Answered, ""},
		{"cursor", "sessionStart", "", events.SessionStart, ""},
		{"cursor", "beforeSubmitPrompt", "", events.TurnStart, ""},
		{"cursor", "stop", `,"status":"completed"`, events.TurnEnd, ""},
		{"cursor", "stop", `,"status":"aborted"`, events.TurnEnd, events.Interrupted},
		{"cursor", "stop", `,"status":"error"`, events.TurnEnd, events.Failed},
		{"cursor", "preCompact", `,"trigger":"auto"`, events.CompactionStart, ""},
		{"cursor", "preCompact", `,"trigger":"manual"`, events.Notification, ""},
	} {
		if h := hookOf(c.host, c.event, c.fields); h.Kind != c.kind || h.Ending != c.ending {
			t.Errorf("%+v gives %q, %q", c, h.Kind, h.Ending)
		}
	}
}

func TestADialogIsNeverAnswered(t *testing.T) {
	for _, host := range hosts.Names() {
		for _, event := range []string{"PermissionRequest", "Elicitation", "ElicitationResult", "Notification", "PreCompact", "PostCompact"} {
			for _, kind := range []hosts.AnswerKind{hosts.Context, hosts.Denial, hosts.HeldStop} {
				if hosts.Takes(&events.Hook{Host: host, Event: event}, kind) {
					t.Errorf("%s %s takes an answer of kind %d", host, event, kind)
				}
			}
		}
	}
}

func TestADialogHasTheDigestOfItsCall(t *testing.T) {
	const plain, described = `{"command":"ls"}`, `{"description":"why","command":"ls"}`
	for _, c := range []struct{ host, tool, called, asked string }{
		{"claude", "Bash", described, described},
		{"codex", "Bash", plain, described},
		{"codex", "Bash", plain, plain},
		{"codex", "mcp__tickets__file", described, described},
	} {
		call := reduce(c.host, tool(c.tool, c.called)).Hook.Call
		asked := hookOf(c.host, "PermissionRequest", fmt.Sprintf(`,"tool_name":%q,"tool_input":%s`, c.tool, c.asked)).Call
		if asked.InputDigest != call.InputDigest || asked.Tool != call.Tool {
			t.Errorf("%+v asks about %+v, but called %+v", c, asked, call)
		}
	}
}

func TestAnOlderForwardersHookIsCompleted(t *testing.T) {
	for _, c := range []struct{ sent, want events.Hook }{
		{events.Hook{Event: "UserPromptSubmit"}, events.Hook{Kind: events.TurnStart}},
		{events.Hook{Event: "PermissionRequest"}, events.Hook{Kind: events.Permission}},
		{events.Hook{Event: "StopFailure", Kind: events.TurnEnd}, events.Hook{Kind: events.TurnEnd, Ending: events.Failed}},
		// It has dropped the source and the trigger that these turn on.
		{events.Hook{Event: "SessionStart"}, events.Hook{}},
		{events.Hook{Event: "PostCompact"}, events.Hook{}},
	} {
		h := c.sent
		h.Host = "claude"
		hosts.Complete(&h)
		if h.Kind != c.want.Kind || h.Ending != c.want.Ending {
			t.Errorf("%s becomes %q, %q", h.Event, h.Kind, h.Ending)
		}
	}
}

func TestClaudeCodeIsHeadlessByItsOwnEnvironment(t *testing.T) {
	t.Setenv("CLAUDE_PID", "")
	for _, c := range []struct {
		host, entry, session string
		want                 bool
	}{
		{"claude", "sdk-cli", "s", true}, {"claude", "sdk-cli", "", true},
		{"claude", "cli", "s", false}, {"claude", "sdk-ts", "s", false}, {"claude", "", "", false},
		{"claude", "sdk-cli", "outer", false}, {"codex", "sdk-cli", "", false}, {"cursor", "sdk-cli", "", false},
	} {
		t.Setenv("CLAUDE_CODE_ENTRYPOINT", c.entry)
		t.Setenv("CLAUDE_CODE_SESSION_ID", c.session)
		payload := `{"hook_event_name":"PermissionRequest","session_id":"s","conversation_id":"s"}`
		if reduce(c.host, payload).Hook.Headless {
			t.Errorf("%+v: reducing alone has read the environment", c)
		}
		h, err := hosts.Inspect([]byte(payload), hosts.Arrival{ID: "e", Host: c.host, ObservedAt: 1, Disk: new(hosts.RecordedDisk)})
		if err != nil {
			t.Fatal(err)
		}
		if h.Headless != c.want {
			t.Errorf("%+v is headless: %v", c, h.Headless)
		}
	}
}

func TestOnlyTheForwarderAsksTheEnvironmentForCopilot(t *testing.T) {
	t.Setenv("COPILOT_CLI", "1")
	t.Setenv("CLAUDE_CODE_SESSION_ID", "")
	payload := []byte(`{"hook_event_name":"SessionStart","session_id":"s"}`)
	arrival := hosts.Arrival{ID: "e", Host: "claude", ObservedAt: 1, Disk: hosts.LocalDisk{}}
	if d := hosts.Reduce(payload, arrival); d.Hook == nil {
		t.Errorf("a node started from Copilot rejects it: %+v", d.Rejected)
	}
	if _, err := hosts.Inspect(payload, arrival); !errors.Is(err, hosts.ErrRunByOther) {
		t.Errorf("the forwarder gets %v", err)
	}
}

func TestCodexIsHeadlessByItsRollout(t *testing.T) {
	for source, want := range map[string]bool{`"exec"`: true, `"cli"`: false, `"vscode"`: false, `{"custom":"exec"}`: false} {
		disk := new(hosts.RecordedDisk)
		disk.Add("/r-s.jsonl", `{"type":"session_meta","payload":{"id":"s","source":`+source+"}}\n")
		for _, event := range []string{"SessionStart", "PermissionRequest", "PreToolUse"} {
			payload := `{"session_id":"s","transcript_path":"/r-s.jsonl","tool_name":"request_user_input","hook_event_name":"` + event + `"}`
			if h := hosts.Reduce([]byte(payload), hosts.Arrival{ID: "e", Host: "codex", ObservedAt: 1, Disk: disk}).Hook; h.Headless != want {
				t.Errorf("%s of a run from %s is headless: %v", event, source, h.Headless)
			}
		}
	}
}

func TestATitleIsKeptUnlessItComesFromAPrompt(t *testing.T) {
	for fields, want := range map[string]string{
		`"payments"`:                                   "payments",
		`"payments","prompt":"Fix the payments"`:       "payments",
		`"payments (v2)"`:                              "payments (v2)",
		`"deploy TOKEN=hunter2"`:                       "deploy [REDACTED]",
		`"` + strings.Repeat("n", 9000) + `"`:          strings.Repeat("n", 59) + "…",
		`"Fix the cart (Branch)"`:                      "",
		`"Fix the cart (Branch 12)"`:                   "",
		`"Fix the cart (Fork)"`:                        "",
		`"Fix the cart…","prompt":"fix the\ncart now"`: "",
		`"payments","agent_id":"a"`:                    "",
		`" "`:                                          "",
		`7`:                                            "",
	} {
		for _, event := range []string{"SessionStart", "UserPromptSubmit"} {
			if got := hookOf("claude", event, `,"session_title":`+fields).Title; got != want {
				t.Errorf("%s with %.60s has the title %q, want %q", event, fields, got, want)
			}
		}
	}
}
