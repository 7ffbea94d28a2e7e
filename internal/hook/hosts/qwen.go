package hosts

import (
	"encoding/json"
	"os"
	"path"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/jsonscan"
	"github.com/lineage-node/lineage-node/internal/hook/bell"
)

var _ = register(&Host{
	Name: "qwen", Title: "Qwen Code", Tested: "0.24.4", Colour: "light-dark(#c2479b, #ee82c8)",
	// Context is lost on PreToolUse and SubagentStart.
	events: []event{
		{name: "SessionStart", read: readSessionStart, context: additionalContext, greeting: additionalContext, hangsBell: true},
		{name: "UserPromptSubmit", kind: events.TurnStart, read: readQwenPrompt, context: additionalContext},
		{name: "PreToolUse", kind: events.ToolBefore, denial: permissionDenied},
		{name: "PostToolUse", kind: events.ToolAfter, context: additionalContext},
		{name: "PostToolUseFailure", kind: events.ToolFailure, context: additionalContext},
		{name: "PostToolBatch", kind: events.ToolBatch, read: readQwenBatch, context: additionalContext},
		{name: "SubagentStart", kind: events.AgentStart},
		{name: "SubagentStop", kind: events.AgentStop, heldStop: blockDecision},
		{name: "Stop", kind: events.TurnEnd, heldStop: blockDecision, hangsBell: true},
		{name: "StopFailure", kind: events.AgentStop, ending: events.Failed},
		{name: "Notification", kind: events.Notification, read: readQwenNotification},
		{name: "PreCompact", read: compaction(events.CompactionStart)},
		{name: "PostCompact", read: compaction(events.CompactionEnd)},
		{name: "SessionEnd", kind: events.SessionEnd},
		// Any answer denies the call, and the Notification that follows says as much as this.
		{name: "PermissionRequest", kind: events.Notification, unregistered: true, mute: true},
	},
	Ringing:     &Ringing{Message: qwenRing, tokenVariable: "QWEN_CODE_MESSAGING_TOKEN", address: qwenAddress},
	ToolTimeout: 10 * time.Minute,
	variables:   []string{"QWEN_CODE", "QWEN_CODE_SESSION_ID"},
	read:        readQwen, inspect: runBy("qwen"),
	gaps: gaps{isSpawn: hasSameID, spawnAt: events.AgentStart},
	tools: []tool{
		{names: []string{"run_shell_command"}, shell: true},
		{names: []string{"write_file", "edit"}, read: edits("file_path")},
		{names: []string{"notebook_edit"}, read: edits("notebook_path", "file_path")},
		{names: []string{qwenSpawnTool}, read: readQwenSpawn},
		{names: []string{"task_stop"}, read: readQwenStop},
	},
	mcpNames: commonMCPNames,
	Setup: Setup{
		Folder: ".qwen", FolderVariable: "QWEN_HOME", Commands: []string{"qwen"},
		Hooks: HookFile{
			User: "settings.json", Project: ".qwen/settings.json", Timeout: 5,
			Grouped: true, WindowsShell: "powershell", Syntax: Syntax{NoTrailingComma: true},
		},
		Server:     ServerFile{User: "settings.json", Project: ".qwen/settings.json", Home: "${HOME}"},
		Permission: Permission{Key: "mcpServers." + ServerName + ".trust", Value: "true"},
		Switches: Switches{
			User: []string{"settings.json"}, Project: []string{".qwen/settings.json"},
			Hooks:     []Switch{{Key: "disableAllHooks", Off: WhenTrue}},
			Server:    []Switch{{Key: "mcp.excluded", Off: WhenListed}, {Key: "mcp.allowed", Off: WhenLeftOut}},
			Variables: []string{"QWEN_CODE_SAFE_MODE", "QWEN_CODE_SIMPLE"},
		},
		Trust: FolderTrust{
			File: "trustedFolders.json", Refusal: "DO_NOT_TRUST", HowTo: "start it in the project, and type /trust",
			Settings: "settings.json", OnlyIf: Condition{"security.folderTrust.enabled", "true"},
		},
		Needs:  []string{newSession},
		Waking: "idle sessions are woken, and a subagent or headless run is held once at its stop",
	},
})

const qwenSpawnTool = "agent"

func readQwen(r *reading) {
	r.Session = r.required("session_id")
	r.Root, r.Conversation = r.Session, r.Session
	r.locate(r.field("cwd"))
	if agent := r.speaker(); agent != "" {
		r.Conversation = qwenConversation(r, agent)
		r.AgentType = optional(r.payload, "agent_type")
		r.Origin = qwenOrigin(r, agent)
	} else if r.Kind == events.AgentStop {
		r.Kind = events.TurnEnd // a root whose turn failed is still there
	}
	if r.isToolHook() {
		// This id is the one in a batch, and in a subagent's own.
		r.Call = &events.Call{ID: r.field("tool_call_id"), Tool: r.field("tool_name")}
	}
}

// qwenConversation puts the session before a subagent's id, which is made of a model's call id.
func qwenConversation(r *reading, agent string) string { return r.Session + ":" + agent }

// qwenOrigin reads a subagent's sidecar. One in the background has none when it starts, but its id
// ends in that of its call.
func qwenOrigin(r *reading, agent string) *events.Origin {
	sidecar := qwenSidecar(r, agent)
	parent := sidecar.Get("parentAgentId")
	if parent == nil {
		if call, named := strings.CutPrefix(agent, r.AgentType+"-"); named && r.Kind == events.AgentStart {
			return &events.Origin{CallID: call}
		}
		return nil
	}
	origin := &events.Origin{Parent: r.Root, CallID: optional(sidecar, "toolUseId"), Label: label(sidecar, "description")}
	if string(parent) != "null" {
		origin.Parent = qwenConversation(r, r.text(sidecar, "parentAgentId"))
	}
	if depth := sidecar.Get("depth"); depth != nil {
		origin.Depth = max(depth.Int()+1, 0)
	}
	r.AgentType = optional(sidecar, "agentType")
	return origin
}

func qwenSidecar(r *reading, agent string) jsonscan.Object {
	transcript := r.transcript()
	if transcript == "" || strings.ContainsAny(r.Conversation, `/\`) {
		return nil
	}
	project := path.Dir(path.Dir(transcript))
	return object(jsonscan.Trim(r.disk.Read(project + "/subagents/" + r.Session + "/agent-" + agent + ".meta.json")))
}

func hasSameID(origin *events.Origin, callID, _ string) bool { return callID == origin.CallID }

// readQwenPrompt passes over the empty prompt that follows each round of tools. Only a person's has submitted_prompt.
func readQwenPrompt(r *reading) {
	if strings.TrimSpace(r.prompt()) == "" {
		r.Kind = events.Notification
	}
	typed, _ := r.payload.Get("submitted_prompt").Text()
	r.readPrompt(typed)
}

func readQwenNotification(r *reading) {
	if optional(r.payload, "notification_type") != "permission_prompt" {
		return
	}
	r.Kind = events.Permission
	if strings.HasSuffix(optional(r.payload, "message"), " ask_user_question") {
		r.Kind = events.Question
	}
}

func readQwenBatch(r *reading) {
	_ = r.payload.Get("tool_calls").Each(func(m jsonscan.Member) error { // a batch without calls closes none
		call := object(m.Value)
		if id := r.text(call, "tool_call_id"); id != "" {
			inBackground := string(object(call.Get("tool_input")).Get("run_in_background")) != "false"
			spawned := optional(call, "tool_name") == qwenSpawnTool && optional(call, "status") == "success"
			r.Batch = append(r.Batch, events.BatchCall{ID: id, NamesChild: spawned && inBackground})
		}
		return nil
	})
}

func readQwenSpawn(r *reading) {
	r.affects(events.Spawns, events.Child{Label: label(r.input(), "description")})
}

func readQwenStop(r *reading) {
	if task := optional(r.input(), "task_id"); task != "" {
		r.affects(events.Stops, events.Child{Conversation: qwenConversation(r, task)})
	}
}

func qwenAddress(jsonscan.Object) bell.Address {
	return bell.Address{Socket: os.Getenv("QWEN_CODE_MESSAGING_SOCKET")}
}

// qwenRing is two lines for the session's inbox. No prompt hook follows, so the model must call inbox.
func qwenRing(token string) (lines []byte) {
	type message struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}
	type frame struct {
		Version  int     `json:"msgV"`
		Type     string  `json:"type"`
		Token    string  `json:"token,omitempty"`
		ID       string  `json:"msgId,omitempty"`
		Priority string  `json:"priority,omitempty"`
		Message  message `json:"message,omitzero"`
	}
	for _, f := range []frame{
		{Version: 1, Type: "auth", Token: token},
		{Version: 1, Type: "user", ID: NewEventID(), Priority: "next", Message: message{"user", RingText}},
	} {
		line, _ := json.Marshal(f) // plain values
		lines = append(append(lines, line...), '\n')
	}
	return lines
}
