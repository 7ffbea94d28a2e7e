package main

import (
	"fmt"
	"strings"

	"github.com/lineage-node/lineage-node/internal/nodetest"
)

// hostPlay makes the hooks of a subagent on one host. Each text has the session at %[1]s, the folder
// at %[2]s, the subagent at %[3]s, and in a call its number at %[4]d and its result at %[5]s.
type hostPlay struct {
	host, title   string
	start         []string
	before, after string
}

const (
	benchInput    = `{"command":"go test ./part%[4]d","description":"Run the tests"}`
	copilotChild  = `"session_id":"%[3]s","cwd":"%[2]s","agent_id":"%[3]s","agent_type":"general-purpose","parent_agent_id":"%[1]s"`
	qwenChild     = `"session_id":"%[1]s","cwd":"%[2]s","transcript_path":"%[2]s/../chats/%[1]s.jsonl","agent_id":"%[3]s"`
	qwenCall      = qwenChild + `,"tool_name":"run_shell_command","tool_call_id":"call_%[4]d","tool_input":` + benchInput
	openCodeCall  = `"directory":"%[2]s","parentID":"%[1]s","input":{"sessionID":"%[3]s","tool":"bash","callID":"call_%[4]d","args":` + benchInput + `}`
	piCall        = `"sessionId":"%[3]s","parentSessionId":"%[1]s","cwd":"%[2]s","event":{"toolName":"bash","toolCallId":"call_%[4]d","input":` + benchInput + `}`
	geminiPayload = `"session_id":"%[1]s","cwd":"%[2]s","transcript_path":"%[2]s/../chats/root.jsonl","tool_name":"run_shell_command","tool_input":` + benchInput
)

var hostPlays = []hostPlay{
	{
		host: "copilot", title: "Copilot CLI",
		start:  []string{`{"hook_event_name":"SessionStart","session_id":"%[1]s"}`},
		before: `{"hook_event_name":"PreToolUse",` + copilotChild + `,"tool_name":"Bash","tool_input":` + benchInput + `}`,
		after:  `{"hook_event_name":"PostToolUse",` + copilotChild + `,"tool_name":"Bash","tool_input":` + benchInput + `,"tool_result":%[5]s}`,
	},
	{
		host: "qwen", title: "Qwen Code",
		before: `{"hook_event_name":"PreToolUse",` + qwenCall + `}`,
		after:  `{"hook_event_name":"PostToolUse",` + qwenCall + `,"tool_response":%[5]s}`,
	},
	openCodePlay("opencode", "OpenCode"),
	openCodePlay("kilo", "Kilo"),
	{
		host: "pi", title: "Pi",
		start:  []string{`{"hook":"session_start","sessionId":"%[1]s"}`},
		before: `{"hook":"tool_call",` + piCall + `}`,
		after:  `{"hook":"tool_result",` + piCall + `}`,
	},
	{
		host: "gemini", title: "Gemini CLI, with transcripts of 50 MB",
		before: `{"hook_event_name":"BeforeTool",` + geminiPayload + `}`,
		after:  `{"hook_event_name":"AfterTool",` + geminiPayload + `,"tool_response":{"llmContent":%[5]s}}`,
	},
}

func openCodePlay(host, title string) hostPlay {
	return hostPlay{
		host: host, title: title,
		start:  []string{`{"hook":"session.created","parentID":"","input":{"sessionID":"%[1]s"}}`},
		before: `{"hook":"tool.execute.before",` + openCodeCall + `}`,
		after:  `{"hook":"tool.execute.after",` + openCodeCall + `}`,
	}
}

// otherHosts times a subagent's shell calls on the hosts that the workload does not play.
func (r *run) otherHosts() {
	m, w := nodetest.NewMachine(r), r.project(1)[0]
	node, empty := m.Serve(), r.baselineProgram("empty")
	result, sent := fmt.Sprintf("%q", strings.Repeat(sourceLine, 10)), 0
	for _, play := range hostPlays {
		root, child, hooks := play.host+"-root", play.host+"-child", 0
		fill := func(text string) string { return fmt.Sprintf(text, root, w.session.Cwd, child, hooks/2, result) }
		for _, text := range play.start {
			r.spawnAs(play.host, m, "lineage-hook", []byte(fill(text)), "{}")
		}
		beforeCall, atMost := r.hostFiles(play.host, w.dir, root, child)
		f := interleave(r.rounds, "ms", func() float64 { return r.spawn(m, empty, []byte(fill(play.before)), "") }, func() float64 {
			payload := fill(play.after)
			if hooks%2 == 0 {
				beforeCall(hooks/2, fill(benchInput))
				payload = fill(play.before)
			}
			hooks++
			return r.spawnAs(play.host, m, "lineage-hook", []byte(payload), "{}")
		})
		r.add(row{What: "A hook on " + play.title, Measured: f[1], Against: "an empty Go program", Baseline: f[0], AtMost: atMost})
		sent += len(play.start) + r.rounds
		r.hasChild(node, root)
	}
	r.allFolded(m, node, sent)
}
