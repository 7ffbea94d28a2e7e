package hosts

import (
	"encoding/json"
	"time"

	"github.com/lineage-node/lineage-node/events"
)

var _ = register(&Host{
	Name: "gemini", Title: "Gemini CLI", Tested: "0.72.0", Colour: "light-dark(#2f7fe0, #74b0fa)",
	events: []event{
		{name: "SessionStart", kind: events.SessionStart, context: additionalContext, greeting: additionalContext},
		{name: "BeforeAgent", kind: events.TurnStart, read: readPlainPrompt, context: additionalContext},
		// A subagent stops by a call, and goes on if that is denied.
		{name: "BeforeTool", kind: events.ToolBefore, denial: geminiDenial, heldStop: geminiDenial, stamp: geminiStamp},
		{name: "AfterTool", kind: events.ToolAfter, context: additionalContext},
		{name: "AfterAgent", kind: events.TurnEnd, heldStop: geminiDenial},
		{name: "Notification", kind: events.Notification, read: readGeminiNotification},
		{name: "SessionEnd", kind: events.SessionEnd},
	},
	ToolTimeout: 10 * time.Minute,
	variables:   []string{"GEMINI_CLI"},
	read:        readGemini, inspect: runBy("gemini"),
	gaps: gaps{asker: true},
	tools: []tool{
		{names: []string{"run_shell_command"}, shell: true},
		{names: []string{"write_file", "replace"}, read: edits("file_path")},
		{names: []string{geminiSpawnTool}, spawns: true},
		{names: []string{"ask_user"}, read: asksUser},
	},
	mcpNames: commonMCPNames,
	// Context is lost after a call that has failed or ended a subagent, and nobody knows whose an unmatched call is.
	dropsAnswer: func(h *events.Hook) bool {
		return h.Kind == events.ToolFailure || h.Kind == events.Notification
	},
	Setup: Setup{
		Folder: ".gemini", FolderVariable: "GEMINI_CLI_HOME", BelowVariable: ".gemini", Commands: []string{"gemini"},
		Hooks: HookFile{
			User: "settings.json", Project: ".gemini/settings.json", Timeout: 5000,
			Grouped: true, Syntax: Syntax{NoTrailingComma: true, NoByteOrderMark: true},
		},
		Server:     ServerFile{User: "settings.json", Project: ".gemini/settings.json", Home: "${HOME}"},
		Permission: Permission{Key: "mcpServers." + ServerName + ".trust", Value: "true"},
		Switches: Switches{
			User: []string{"settings.json"}, Project: []string{".gemini/settings.json"},
			Hooks:  []Switch{{Key: "hooksConfig.enabled", Off: WhenFalse}, {Key: "hooksConfig.disabled", Off: WhenListed}},
			Server: []Switch{{Key: "mcp.excluded", Off: WhenListed}, {Key: "mcp.allowed", Off: WhenLeftOut}},
		},
		Trust: FolderTrust{
			File: "trustedFolders.json", Refusal: "DO_NOT_TRUST", StopsAll: true,
			HowTo:    "start it in this folder, and type /permissions trust",
			Settings: "settings.json", Unless: Condition{"security.folderTrust.enabled", "false"},
		},
		Needs:  []string{"start a new session, and trust the folder when it asks: elsewhere it runs no hooks"},
		Waking: "an agent is held once at its stop; one that is already idle cannot be woken",
	},
})

const geminiSpawnTool, geminiStopTool = "invoke_agent", "complete_task"

func geminiDenial(_ string, answer Answer) any { return output{Decision: "deny", Reason: answer.Text} }

func geminiStamp(arguments json.RawMessage) member {
	return member{"hookSpecificOutput", specificOutput{Event: "BeforeTool", Arguments: arguments}}
}

func readGemini(r *reading) {
	r.Session = r.required("session_id")
	r.Root, r.Conversation = r.Session, r.Session
	r.locate(r.field("cwd"))
	if r.isToolHook() {
		readGeminiCall(r)
	}
}

// readGeminiCall finds the speaker too: a subagent's payloads are the same as its root's.
func readGeminiCall(r *reading) {
	tool := r.field("tool_name")
	r.Call = &events.Call{Tool: tool}
	if server := object(r.payload.Get("mcp_context")); optional(server, "server_name") == ServerName {
		r.Call.Tool = commonMCPNames.ours(optional(server, "tool_name"))
	}
	session := geminiSessionOf(r)
	caller, call, found := session.callerOf(tool, r.arguments)
	if !found {
		r.Kind = events.Notification // it only shows that the tree is alive
		return
	}
	if caller != session.root {
		r.Conversation = caller.id
		r.Origin, r.AgentType = session.originOf(caller)
	}
	r.Call.ID = scoped(r.Conversation, call.id)
	failure := object(r.payload.Get("tool_response")).Get("error")
	switch {
	case tool == geminiStopTool && r.Origin != nil && r.Kind == events.ToolBefore:
		r.Kind = events.AgentStop
	case tool == geminiStopTool:
		r.Kind = events.Notification
	case failure != nil && string(failure) != "null":
		r.Kind = events.ToolFailure
	}
	if tool == geminiSpawnTool {
		readGeminiSpawn(r, session, call)
	}
}

func readGeminiSpawn(r *reading, session geminiSession, call geminiCall) {
	child := events.Child{Label: label(r.input(), "agent_name"), AgentType: optional(r.input(), "agent_name")}
	if r.Kind != events.ToolBefore {
		// A subagent that runs out of time or turns says nothing of its stop.
		child.Conversation, child.Completed = session.childOf(call), true
	}
	if child.Completed && child.Conversation == "" {
		r.endsWait()
	}
	r.affects(events.Spawns, child)
}

// readGeminiNotification leaves a question to the hook of its call.
func readGeminiNotification(r *reading) {
	isQuestion := optional(object(r.payload.Get("details")), "type") == "ask_user"
	if optional(r.payload, "notification_type") == "ToolPermission" && !isQuestion {
		r.Kind = events.Permission
	}
}
