package hosts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/jsonscan"
	"github.com/lineage-node/lineage-node/internal/base/worktree"
	"github.com/lineage-node/lineage-node/internal/hook/bell"
)

// Example is the host that help and advice name where any would do.
var Example = register(&Host{
	Name: "claude", Title: "Claude Code", Tested: "2.1.328", Colour: "light-dark(#dd7a4c, #ee9468)",
	// WorktreeCreate is left out: a hook there takes the place of the host's own work.
	events: []event{
		{name: "SessionStart", read: readClaudeStart, context: additionalContext, greeting: additionalContext, hangsBell: true},
		{name: "UserPromptSubmit", kind: events.TurnStart, read: readClaudePrompt, context: additionalContext, dismissal: claudeDismissal},
		{name: "PreToolUse", kind: events.ToolBefore, context: additionalContext, denial: permissionDenied},
		{name: "PostToolUse", kind: events.ToolAfter, context: additionalContext},
		{name: "PostToolUseFailure", kind: events.ToolFailure, context: additionalContext},
		{name: "PostToolBatch", kind: events.ToolBatch, context: additionalContext},
		{name: "SubagentStart", kind: events.AgentStart, context: additionalContext},
		// Context holds a stop too, and unlike a reason it is not sent as the user's message.
		{name: "SubagentStop", kind: events.AgentStop, heldStop: additionalContext, holdCarries: true},
		{name: "Stop", kind: events.TurnEnd, heldStop: additionalContext, holdCarries: true},
		{name: "StopFailure", kind: events.AgentStop, ending: events.Failed},
		{name: "PermissionRequest", kind: events.Permission, read: readClaudeDialog},
		{name: "Elicitation", kind: events.Question, read: readClaudeElicitation},
		{name: "ElicitationResult", kind: events.Answered, read: readClaudeElicitation},
		{name: "Notification", kind: events.Notification},
		{name: "PreCompact", read: compaction(events.CompactionStart)},
		{name: "PostCompact", read: compaction(events.CompactionEnd)},
		{name: "SessionEnd", kind: events.SessionEnd},
		// A change of folder drops the watch on the bell.
		{name: "CwdChanged", kind: events.Notification, hangsBell: true, onlyForWaking: true},
		// The forwarder turns this answer into the exit code 2, at which the host begins a turn.
		{name: "FileChanged", kind: events.Notification, read: readClaudeBell, wake: textUnder("wake"), onlyForWaking: true},
	},
	Ringing:     &Ringing{watch: claudeWatch, WakesByExit: true},
	ToolTimeout: time.Hour, // it outlasts our longest wait, and no limit is known
	variables:   []string{"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PID"},
	read:        readClaude, inspect: inspectClaude,
	sentByOther: sentByCopilot, startedByOther: startedByCopilot,
	tools: []tool{
		{names: []string{"Bash", "PowerShell"}, shell: true},
		{names: []string{"Write", "Edit", "MultiEdit"}, read: edits("file_path")},
		{names: []string{"NotebookEdit"}, read: edits("notebook_path")},
		{names: claudeSpawnTools, read: readClaudeSpawn},
		{names: []string{"Skill"}, read: readClaudeSkill},
		{names: []string{"TaskStop"}, read: readClaudeStop},
	},
	mcpNames: commonMCPNames,
	mcpCaller: func(meta jsonscan.Object) Caller {
		call, _ := meta.Get("claudecode/toolUseId").Text()
		return Caller{CallID: call}
	},
	// The sidecar is written after an agent's first start, and the host drops the answer to any
	// later one.
	dropsAnswer: func(h *events.Hook) bool { return h.Event == "SubagentStart" && h.Origin != nil },
	Setup: Setup{
		Folder: ".claude", FolderVariable: "CLAUDE_CONFIG_DIR", Commands: []string{"claude"},
		// A shell command, not "args": Cursor runs these hooks too, and knows only "command".
		Hooks: HookFile{
			User: "settings.json", Project: ".claude/settings.local.json", Timeout: 5,
			Grouped: true, AlwaysPOSIX: true, Syntax: strictJSON,
		},
		Server:     ServerFile{User: ".claude.json", InHome: true, Project: ".mcp.json", Syntax: strictJSON, Home: "${HOME}"},
		Permission: Permission{InHooks: true, Key: "permissions.allow", Value: `"mcp__` + ServerName + `"`, Listed: true},
		Switches: Switches{
			User: []string{"settings.json"}, Project: []string{".claude/settings.json", ".claude/settings.local.json"},
			InMainWorktree: ".claude/settings.local.json",
			Hooks:          []Switch{{Key: "disableAllHooks", Off: WhenTrue}},
			Server:         []Switch{{Key: "disabledMcpjsonServers", Off: WhenListed}},
			Variables:      []string{"CLAUDE_CODE_SIMPLE"},
		},
		Needs:        []string{newSession},
		ProjectNeeds: []string{"approve the project's lineage server when it asks"},
		Waking:       "idle sessions are woken, and a subagent or headless run is held once at its stop",
	},
})

var claudeSpawnTools = []string{"Agent", "Task"}

// ExamplePayload begins a session of [Example].
const ExamplePayload = `{"hook_event_name":"SessionStart","session_id":"s1"}`

// Probe is a payload of [Example] that makes no agent: the end of a session that never began.
func Probe(session string) string {
	return `{"hook_event_name":"SessionEnd","session_id":"` + session + `"}`
}

func readClaude(r *reading) {
	r.Session = r.required("session_id")
	r.Root, r.Conversation = r.Session, cmp.Or(r.speaker(), r.Session)
	r.Generation = optional(r.payload, "prompt_id")
	r.locate(r.field("cwd"))
	if r.Conversation != r.Root {
		r.AgentType = optional(r.payload, "agent_type")
		r.Origin = claudeOrigin(r)
	} else if r.Kind == events.AgentStop {
		r.Kind = events.TurnEnd // a root whose turn failed is still there
	}
	if r.Kind == events.ToolBatch {
		readClaudeBatch(r)
	}
}

func readClaudeStart(r *reading) {
	readSessionStart(r)
	readClaudeTitle(r)
}

func readClaudePrompt(r *reading) {
	r.readPrompt(r.prompt(), "<task-notification>", "Stop hook blocking error")
	readClaudeTitle(r)
}

func claudeDismissal(event string, answer Answer) any {
	return output{Decision: "block", Reason: answer.Text, Specific: specificOutput{Event: event, HidesPrompt: true}}
}

func claudeWatch(event string, answer []byte, b bell.Bell) []byte {
	var worded output
	if json.Unmarshal(answer, &worded) != nil {
		return answer
	}
	worded.Specific.Event = event
	worded.Specific.WatchPaths = []string{string(b)}
	watching, _ := json.Marshal(worded) // plain strings
	return watching
}

// readClaudeBell passes over the files that other hooks watch, and the bell of a conversation from before /clear.
func readClaudeBell(r *reading) {
	file, _ := r.payload.Get("file_path").Text()
	if path.Base(worktree.Clean(file, "")) == bell.Name(r.Host, r.Conversation) {
		r.Trigger = events.ByBell
	}
}

func readClaudeTitle(r *reading) {
	title, _ := r.payload.Get("session_title").Text()
	if title == "" || r.Conversation != r.Root {
		return
	}
	if !isBranchTitle(title) && !quotes(title, r.prompt()) {
		r.Title = shorten(title)
	}
}

// isBranchTitle finds what /branch makes of the first prompt, such as "Fix the cart (Branch 2)".
// The host sends it like a name that the user chose, also after /clear and on resuming.
func isBranchTitle(title string) bool {
	rest, closed := strings.CutSuffix(strings.TrimSpace(title), ")")
	rest = strings.TrimRight(rest, " 0123456789")
	return closed && (strings.HasSuffix(rest, "(Branch") || strings.HasSuffix(rest, "(Fork"))
}

// quotes reports whether a title is the beginning of a prompt.
func quotes(title, prompt string) bool {
	words := func(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }
	return strings.HasPrefix(words(prompt), words(strings.TrimRight(title, ".…")))
}

// readClaudeElicitation names the server that asks. The hook names the root whoever has called it.
func readClaudeElicitation(r *reading) {
	if server := optional(r.payload, "mcp_server_name"); server != "" {
		r.Call = &events.Call{Tool: commonMCPNames.beginning(server)}
	}
}

func readClaudeDialog(r *reading) {
	r.readDialog(r.payload.Get("tool_input").Digest())
	if r.Call.Tool == "AskUserQuestion" {
		r.Kind = events.Question
	}
}

func inspectClaude(h *events.Hook) {
	// Whatever is started inside a session inherits its variables, and may run these same hooks.
	if session := os.Getenv("CLAUDE_CODE_SESSION_ID"); session != "" && session != h.Session {
		return
	}
	h.Headless = os.Getenv("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli"
	h.Process = processIn("CLAUDE_PID")
}

func readClaudeSpawn(r *reading) {
	if input := r.input(); optional(input, "resume") == "" {
		r.affects(events.Spawns, claudeChild(r, label(input, "name", "description")))
	}
}

// readClaudeSkill counts only a result that names an agent, since most skills spawn nothing.
func readClaudeSkill(r *reading) {
	if child := claudeChild(r, label(r.input(), "skill")); child.Conversation != "" {
		r.affects(events.Spawns, child)
	}
}

func readClaudeStop(r *reading) {
	r.affects(events.Stops, events.Child{Conversation: optional(r.input(), "task_id")})
}

func claudeChild(r *reading, name string) events.Child {
	result := object(r.payload.Get("tool_response"))
	return events.Child{
		Conversation: r.text(result, "agentId"), AgentType: optional(result, "agentType"), Label: name,
		Completed: optional(result, "status") == "completed",
	}
}

func readClaudeBatch(r *reading) {
	_ = r.payload.Get("tool_calls").Each(func(m jsonscan.Member) error { // a batch without calls closes none
		call := object(m.Value)
		if id, tool := r.text(call, "tool_use_id"), optional(call, "tool_name"); id != "" {
			spawned := slices.Contains(claudeSpawnTools, tool) && bytes.Contains(call.Get("tool_response"), []byte("agentId"))
			r.Batch = append(r.Batch, events.BatchCall{ID: id, NamesChild: spawned})
		}
		return nil
	})
}

// claudeOrigin reads the sidecar that Claude Code keeps beside a subagent's transcript.
func claudeOrigin(r *reading) *events.Origin {
	transcript := r.transcript()
	if transcript == "" || strings.ContainsAny(r.Conversation, `/\`) {
		return nil
	}
	folder, file := strings.TrimSuffix(transcript, ".jsonl")+"/subagents", "/agent-"+r.Conversation+".meta.json"
	if sidecar := object(jsonscan.Trim(r.disk.Read(folder + file))); sidecar != nil {
		return sidecarOrigin(sidecar, r.Root, label(sidecar, "name", "description"))
	}
	for _, run := range r.disk.Folders(folder + "/workflows") {
		if sidecar := object(jsonscan.Trim(r.disk.Read(folder + "/workflows/" + run + file))); sidecar != nil {
			// A workflow agent's description is its prompt.
			return sidecarOrigin(sidecar, r.Root, label(sidecar, "name"))
		}
	}
	return nil
}

func sidecarOrigin(sidecar jsonscan.Object, root, name string) *events.Origin {
	origin := &events.Origin{
		Parent: optional(sidecar, "parentAgentId"), Depth: max(sidecar.Get("spawnDepth").Int(), 0),
		CallID: optional(sidecar, "toolUseId"), Label: name,
	}
	if origin.Parent == "" && origin.Depth == 1 {
		origin.Parent = root
	}
	if origin.Parent == "" {
		return nil
	}
	return origin
}
