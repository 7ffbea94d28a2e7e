package hosts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/jsonscan"
	"github.com/lineage-node/lineage-node/internal/base/worktree"
)

var _ = register(&Host{
	Name: "cursor", Title: "Cursor", Colour: "light-dark(#9a5fdc, #bd8ff3)",
	signature: "cursor_version",
	// preToolUse and subagentStart are permission hooks, which take the forwarder's {} as no decision.
	events: []event{
		// Cursor does not wait for the answer to sessionStart, so no notice is spent on it.
		{name: "sessionStart", kind: events.SessionStart, greeting: textUnder("additional_context")},
		{name: "beforeSubmitPrompt", kind: events.TurnStart, read: readPlainPrompt},
		{name: "preToolUse", kind: events.ToolBefore, denial: cursorDenial},
		{name: "postToolUse", kind: events.ToolAfter, context: textUnder("additional_context")},
		{name: "postToolUseFailure", kind: events.ToolFailure, context: textUnder("additional_context")},
		{name: "afterFileEdit"},
		{name: "subagentStart", kind: events.ChildStart},
		// The parent speaks here, so a follow-up would not hold the speaker's own stop.
		{name: "subagentStop", kind: events.ChildStop},
		{name: "stop", kind: events.TurnEnd, read: readCursorStop, heldStop: textUnder("followup_message")},
		{name: "preCompact", read: readCursorCompaction},
		{name: "sessionEnd", kind: events.SessionEnd},
	},
	variables: []string{"CURSOR_AGENT"},
	read:      readCursor,
	tools: []tool{
		{names: []string{"Shell"}, shell: true},
		{names: []string{"Write", "Edit", "StrReplace", "Delete", "EditNotebook"}, read: edits("file_path", "path", "target_notebook")},
		{names: []string{"Task"}, read: readCursorSpawn},
	},
	mcpNames: mcpNames{prefix: "MCP:"},
	Setup: Setup{
		Folder: ".cursor", Commands: []string{"cursor", "cursor-agent"},
		Hooks:  HookFile{User: "hooks.json", Project: ".cursor/hooks.json", Timeout: 5, Versioned: true, Untyped: true},
		Server: ServerFile{User: "mcp.json", Project: ".cursor/mcp.json", Home: "${userHome}"},
		// A list in its permissions.json would replace the one that the user keeps in the editor.
		Permission: Permission{Otherwise: "add " + ServerName + ":* to the MCP allowlist in its settings"},
		Needs:      []string{"switch on the lineage server in its MCP settings"},
		Waking:     "an agent is given one more turn when it stops; one that is already idle cannot be woken",
	},
})

func readCursor(r *reading) {
	if r.Conversation = cmp.Or(r.field("conversation_id"), r.field("session_id")); r.Conversation == "" {
		r.fail("conversation_id is missing")
	}
	r.Session = cmp.Or(r.field("session_id"), r.Conversation)
	r.Generation = optional(r.payload, "generation_id")
	locateCursor(r)
	if call := r.field("parent_tool_call_id"); call != "" {
		r.Origin = &events.Origin{CallID: call}
	}
	switch r.Event {
	case "sessionStart", "sessionEnd", "beforeSubmitPrompt", "stop", "preCompact", "workspaceOpen":
		r.RootOnly = r.Origin == nil
	case "afterFileEdit":
		r.wrote(r.field("file_path"))
	case "subagentStart", "subagentStop":
		r.Call = &events.Call{ID: cmp.Or(r.field("tool_call_id"), r.field("subagent_id"))}
		r.describe(events.Child{
			Handle: cmp.Or(r.field("subagent_id"), r.Call.ID), Conversation: r.field("child_conversation_id"),
			Parent: r.field("parent_conversation_id"), AgentType: optional(r.payload, "subagent_type"),
			Parallel: r.payload.Get("is_parallel_worker").IsTrue(),
		})
		if r.Kind == events.ChildStop {
			r.Call = nil // a child that is sent back to work stops again under the same call
		}
	}
}

func locateCursor(r *reading) {
	var roots []string
	_ = r.payload.Get("workspace_roots").Each(func(m jsonscan.Member) error { // a window may have no folder
		if root := worktree.Clean(r.text(jsonscan.Object{{Key: "workspace_roots", Value: m.Value}}, "workspace_roots"), ""); root != "" {
			roots = append(roots, root)
		}
		return nil
	})
	cwd := r.field("cwd")
	if len(roots) > 0 {
		cwd = cmp.Or(worktree.Clean(cwd, roots[0]), roots[0])
		slices.Sort(roots)
		r.Scope = strconv.FormatUint(xxhash.Sum64String(strings.Join(roots, "\x00")), 16)
	}
	r.locate(cwd)
}

func cursorDenial(_ string, answer Answer) any {
	return map[string]string{"permission": "deny", "agent_message": answer.Text, "user_message": answer.Text}
}

func readCursorStop(r *reading) { r.endsAs(optional(r.payload, "status")) }

// readCursorCompaction counts only one within a turn, which the turn's next hook ends. Nothing
// would end one that the user has asked for.
func readCursorCompaction(r *reading) {
	r.Kind = events.CompactionStart
	if optional(r.payload, "trigger") == "manual" {
		r.Kind = events.Notification
	}
}

func readCursorSpawn(r *reading) {
	r.affects(events.Spawns, events.Child{Label: label(r.input(), "description")})
}
