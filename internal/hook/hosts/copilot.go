package hosts

import (
	"cmp"
	"os"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/jsonscan"
)

var _ = register(&Host{
	Name: "copilot", Title: "Copilot CLI", Tested: "1.0.102", Colour: "light-dark(#3f9142, #6cc96f)",
	// Under these names its payloads are mostly in Claude Code's form. Its answers are not.
	events: []event{
		{name: "SessionStart", kind: events.SessionStart, context: copilotContext, greeting: copilotContext},
		{name: "UserPromptSubmit", kind: events.TurnStart, read: readCopilotPrompt, context: copilotContext},
		{name: "PreToolUse", kind: events.ToolBefore, context: copilotContext, denial: copilotDenial, stamp: argumentsUnder("modifiedArgs")},
		{name: "PostToolUse", kind: events.ToolAfter, context: copilotContext},
		{name: "PostToolUseFailure", kind: events.ToolFailure, context: copilotContext},
		{name: "SubagentStart", kind: events.AgentStart, context: copilotContext},
		{name: "SubagentStop", kind: events.AgentStop, heldStop: blockDecision},
		{name: "Stop", kind: events.TurnEnd, read: readCopilotStop, heldStop: blockDecision},
		{name: "Notification", kind: events.Notification, read: readCopilotNotification},
		{name: "SessionEnd", kind: events.SessionEnd, read: readCopilotEnd},
		// It fires even where nobody is asked.
		{name: "PermissionRequest", kind: events.Notification, unregistered: true},
	},
	eventName:   copilotEventName,
	ToolTimeout: time.Minute, // that of the usual MCP library, since its own is not documented
	variables:   []string{"COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"},
	read:        readCopilot, inspect: runBy("copilot"),
	gaps: gaps{root: true, callID: true, asker: true, earlyEnd: true, isSpawn: hasSameTask, spawnAt: events.TurnStart},
	tools: []tool{
		{names: []string{"Bash", "PowerShell", "powershell"}, shell: true},
		{names: []string{"Write", "Edit"}, read: readCopilotEdit},
		{names: []string{"Agent", "Task"}, spawns: true, read: readCopilotSpawn},
		{names: []string{"AskUserQuestion", "ask_user"}, read: asksUser},
	},
	mcpNames: commonMCPNames,
	Setup: Setup{
		Folder: ".copilot", FolderVariable: "COPILOT_HOME", Commands: []string{"copilot"},
		// It runs "command" in the system's shell, so no entry needs "bash" or "powershell".
		Hooks: HookFile{
			User: "hooks/lineage-node.json", Project: ".github/hooks/lineage-node.json", Own: true,
			Timeout: 5, TimeoutInSec: true, Versioned: true, NamesEvent: true, AlwaysSucceeds: true, Syntax: strictJSON,
		},
		// It passes over .github/mcp.json where there is an .mcp.json.
		Server:     ServerFile{User: "mcp-config.json", Project: ".mcp.json", Home: "${HOME}"},
		Permission: Permission{Otherwise: "start it with --allow-tool=" + ServerName + ", since no setting does that"},
		Switches: Switches{
			User:    []string{"config.json", "settings.json"},
			Project: []string{".github/copilot/settings.json", ".github/copilot/settings.local.json"},
			Hooks:   []Switch{{Key: "disableAllHooks", Off: WhenTrue, OnlyInProject: true}}, // whatever its help says
			Server:  []Switch{{Key: "disabledMcpServers", Off: WhenListed}},
		},
		Trust:  FolderTrust{File: "config.json", Key: "trustedFolders", Silent: true, HowTo: trustProject},
		Needs:  []string{newSession},
		Waking: "an agent is held once at its stop; one that is already idle cannot be woken",
	},
})

var copilotContext = textUnder("additionalContext")

func copilotDenial(_ string, answer Answer) any {
	return map[string]string{"permissionDecision": "deny", "permissionDecisionReason": answer.Text}
}

func copilotEventName(payload jsonscan.Object) string {
	switch {
	case optional(payload, "hookName") == "permissionRequest":
		return "PermissionRequest"
	case payload.Get("agentName") != nil && payload.Get("stopReason") == nil:
		return "SubagentStart"
	}
	return ""
}

func readCopilot(r *reading) {
	// In a subagent's hooks the session is the subagent, the root, or an id that is no agent's.
	session := cmp.Or(r.field("session_id"), r.field("sessionId"))
	r.Conversation = r.speaker()
	parent := r.field("parent_agent_id")
	switch {
	case r.Conversation != "":
		r.AgentType = optional(r.payload, "agent_type")
		r.Origin = &events.Origin{Parent: parent}
	case parent != "":
		r.fail("agent_id is missing")
	case session == "":
		r.fail("session_id is missing")
	default:
		r.Conversation, r.Root, r.Session = session, session, session
	}
	r.locate(r.field("cwd"))
	if r.isToolHook() {
		r.Call = &events.Call{Tool: r.field("tool_name")}
		r.respell(mcpNames{separator: "-"})
	}
	if r.Kind == events.ToolBefore {
		r.Call.ID = r.ID
	}
}

func readCopilotPrompt(r *reading) {
	prompt := r.prompt()
	r.readPrompt(prompt, "<system_notification>")
	if r.Origin != nil {
		r.Origin.CallID = taskMark(prompt)
	}
}

// readCopilotStop leaves a subagent's stop to the SubagentStop that follows.
func readCopilotStop(r *reading) {
	if r.Origin != nil {
		r.Kind = events.Notification
	}
}

func readCopilotNotification(r *reading) {
	if optional(r.payload, "notification_type") == "permission_prompt" {
		r.Kind = events.Permission
	}
}

func readCopilotEnd(r *reading) { r.Headless = optional(r.payload, "reason") == "complete" }

// readCopilotEdit also takes a patch, which some models give in place of arguments.
func readCopilotEdit(r *reading) {
	if r.arguments.IsString() && r.input() == nil {
		r.readPatch(r.arguments)
	} else {
		edits("path", "file_path")(r)
	}
}

func readCopilotSpawn(r *reading) {
	input := r.input()
	r.affects(events.Spawns, events.Child{Label: label(input, "name", "description")})
	switch {
	case r.Kind == events.ToolBefore:
		task, _ := input.Get("prompt").Text()
		r.Call.ID = taskMark(task) + r.Call.ID
	case optional(input, "mode") != "background":
		r.endsWait()
	}
}

// sentByCopilot is for a hook of Claude Code's: Copilot also runs those of a project. A timestamp
// alone could come from a later Claude Code.
func sentByCopilot(payload jsonscan.Object) bool {
	if payload.Get("timestamp") == nil {
		return false
	}
	session := optional(payload, "session_id")
	transcript, _ := payload.Get("transcript_path").Text()
	return session == "" || !strings.HasSuffix(transcript, session+".jsonl")
}

// startedByCopilot asks the environment the same. Copilot's variable alone could be that of a Claude
// Code started from its shell.
func startedByCopilot(payload jsonscan.Object) bool {
	if os.Getenv("COPILOT_CLI") != "1" {
		return false
	}
	session := optional(payload, "session_id")
	return session == "" || session != os.Getenv("CLAUDE_CODE_SESSION_ID")
}
