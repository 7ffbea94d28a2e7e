package hosts

import (
	"cmp"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/jsonscan"
)

var (
	_ = register(likeOpenCode(Host{
		Name: "opencode", Title: "OpenCode", Tested: "1.19.5", Colour: "light-dark(#6b7280, #a8b0bd)",
		variables: []string{"OPENCODE", "LINEAGE_OPENCODE_SESSION"},
		Setup:     setupLikeOpenCode("opencode", "OPENCODE_PURE"),
	}))
	_ = register(likeOpenCode(Host{
		Name: "kilo", Title: "Kilo", Tested: "7.7.9", Colour: "light-dark(#a08a00, #e3d04a)",
		variables: []string{"KILO"},
		Setup:     setupLikeOpenCode("kilo", "KILO_PURE"),
	}))
)

// likeOpenCode completes the descriptor of OpenCode, or of a host that is built on it.
func likeOpenCode(h Host) *Host {
	h.events = []event{
		{name: "session.created", kind: events.SessionStart},
		{name: "chat.message", kind: events.TurnStart, read: readOpenCodePrompt, context: pluginContext, hangsBell: true},
		{name: "tool.execute.before", kind: events.ToolBefore, denial: pluginDenial, stamp: pluginStamp},
		{name: "tool.execute.after", kind: events.ToolAfter, context: pluginContext},
		{name: "tool.execute.error", kind: events.ToolFailure},
		{name: "permission.asked", kind: events.Permission, read: readOpenCodeDialog},
		{name: "permission.replied", kind: events.Answered, read: readOpenCodeDialog},
		{name: "question.asked", kind: events.Question, read: readOpenCodeDialog},
		{name: "question.replied", kind: events.Answered, read: readOpenCodeDialog},
		{name: "question.rejected", kind: events.Answered, read: readOpenCodeDialog},
		{name: "session.compacting", kind: events.CompactionStart},
		{name: "session.compacted", kind: events.CompactionEnd},
		{name: "session.idle", kind: events.TurnEnd, read: readOpenCodeEnding, hangsBell: true},
		{name: "session.deleted", kind: events.SessionEnd},
		{name: "session.status", kind: events.Notification, unregistered: true},
		{name: "session.error", kind: events.Notification, unregistered: true},
		pluginBell,
	}
	h.eventName, h.Ringing = pluginEventName, pluginRinging
	h.ToolTimeout = time.Minute
	h.read, h.inspect = readOpenCode, inspectPlugin
	h.gaps = gaps{root: true, childStopsWithTurn: true, isSpawn: hasSameLabel, spawnAt: events.AgentStart}
	h.tools = []tool{
		{names: []string{"bash"}, shell: true},
		{names: []string{"write", "edit", "multiedit"}, read: edits("filePath")},
		{names: []string{"apply_patch", "patch"}, read: func(r *reading) { r.readPatch(r.input().Get("patchText")) }},
		{names: []string{"task"}, read: readOpenCodeSpawn},
	}
	h.mcpNames = commonMCPNames
	return &h
}

// setupLikeOpenCode is for OpenCode and its forks, which name their folders and files after themselves.
func setupLikeOpenCode(name, withoutPlugins string) Setup {
	const plugin = "plugins/lineage-node.js"
	project, settings := "."+name+"/", name+".json"
	return Setup{
		Folder: ".config/" + name, FolderVariable: "XDG_CONFIG_HOME", BelowVariable: name, Commands: []string{name},
		Hooks: HookFile{User: plugin, Project: project + plugin, Plugin: "opencode", Own: true},
		Server: ServerFile{
			User: settings, Project: project + settings, OtherEnding: ".jsonc",
			Key: "mcp", Type: "local", OneList: true, Home: "{env:HOME}",
		},
		Permission: Permission{Key: "permission." + ServerName + "_*", Value: `"allow"`},
		Switches: Switches{
			User:      []string{"config.json", settings, settings + "c"},
			Project:   []string{settings, settings + "c", project + settings, project + settings + "c"},
			Server:    []Switch{{Key: "mcp." + ServerName + ".enabled", Off: WhenFalse}},
			Variables: []string{withoutPlugins},
		},
		Needs:  []string{"start it again"},
		Waking: "idle sessions are woken; a headless run is not held at its stop",
	}
}

// openCodeInput is what the host has passed to the plugin.
func openCodeInput(r *reading) jsonscan.Object { return object(r.payload.Get("input")) }

func readOpenCode(r *reading) {
	input := openCodeInput(r)
	session := object(input.Get("info"))
	if r.Conversation = cmp.Or(r.text(input, "sessionID"), r.text(session, "id")); r.Conversation == "" {
		r.fail("sessionID is missing")
	}
	r.Headless = r.payload.Get("headless").IsTrue()
	r.locate(cmp.Or(r.text(session, "directory"), r.field("directory")))
	placeOpenCode(r, session)
	if r.isToolHook() {
		r.Call = &events.Call{ID: scoped(r.Conversation, r.text(input, "callID")), Tool: r.text(input, "tool")}
		r.respell(mcpNames{separator: "_"})
		if r.arguments = input.Get("args"); r.arguments == nil {
			r.arguments = object(r.payload.Get("output")).Get("args")
		}
	}
}

// placeOpenCode reads the parent, which the host names once, and the plugin each time that it knows it.
func placeOpenCode(r *reading, session jsonscan.Object) {
	isCreated := r.Kind == events.SessionStart
	said := r.payload.Get("parentID")
	switch parent := cmp.Or(r.text(session, "parentID"), r.field("parentID")); {
	case parent != "":
		r.Origin = &events.Origin{Parent: parent}
	case said.IsString() || isCreated && session != nil:
		r.Root, r.Session = r.Conversation, r.Conversation
	case said == nil:
		// Without the plugin's word, a prompt to a session that nobody knows is that of a resumed root.
		r.RootOnly = r.Kind == events.TurnStart
	}
	if isCreated && r.Origin != nil {
		r.Kind, r.AgentType = events.AgentStart, optional(session, "agent")
		// A root's title is made from its prompt. A subagent's is its call's description.
		title, _ := session.Get("title").Text()
		if description, found := strings.CutSuffix(title, " (@"+r.AgentType+" subagent)"); found {
			r.Origin.Label = shorten(description)
		}
	}
}

func hasSameLabel(origin *events.Origin, _, label string) bool {
	return origin.Label != "" && label == origin.Label
}

// readOpenCodePrompt passes over the parts that the host or a plugin has added.
func readOpenCodePrompt(r *reading) {
	var prompt string
	_ = object(r.payload.Get("output")).Get("parts").Each(func(m jsonscan.Member) error { // it may have none
		if part := object(m.Value); prompt == "" && !part.Get("synthetic").IsTrue() {
			prompt, _ = part.Get("text").Text()
		}
		return nil
	})
	r.readPrompt(prompt)
}

// readOpenCodeDialog goes by the request's own id, since one call may ask several times.
func readOpenCodeDialog(r *reading) {
	input := openCodeInput(r)
	r.Call = &events.Call{ID: cmp.Or(optional(input, "requestID"), optional(input, "id"))}
}

func readOpenCodeEnding(r *reading) {
	switch optional(object(openCodeInput(r).Get("error")), "name") {
	case "":
	case "MessageAbortedError":
		r.Ending = events.Interrupted
	default:
		r.Ending = events.Failed
	}
}

func readOpenCodeSpawn(r *reading) {
	input := r.input()
	if optional(input, "task_id") != "" {
		return // it resumes a subagent
	}
	result := object(object(r.payload.Get("output")).Get("metadata"))
	r.affects(events.Spawns, events.Child{
		Conversation: r.text(result, "sessionId"), AgentType: optional(input, "subagent_type"), Label: label(input, "description"),
	})
}
