package hosts

import (
	"cmp"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/jsonscan"
)

var _ = register(&Host{
	Name: "pi", Title: "Pi", Tested: "1.10.0", Colour: "light-dark(#8a5a2b, #c9a274)",
	events: []event{
		// What is said here waits for the first prompt, which may never come.
		{name: "session_start", read: readPiStart, greeting: pluginContext, hangsBell: true},
		{name: "before_agent_start", kind: events.TurnStart, read: readPiPrompt, context: pluginContext, hangsBell: true},
		{name: "tool_call", kind: events.ToolBefore, denial: pluginDenial, stamp: pluginStamp},
		{name: "tool_result", kind: events.ToolAfter, context: pluginContext},
		{name: "agent_before_settle", kind: events.TurnEnd, read: readPiOutcome, heldStop: textUnder("block"), recurs: true},
		{name: "agent_settled", kind: events.Notification, read: readPiSettled, hangsBell: true},
		{name: "ui_prompt_start", kind: events.Question},
		{name: "ui_prompt_end", kind: events.Answered},
		{name: "session_compact", kind: events.Notification},
		{name: "session_shutdown", kind: events.SessionEnd},
		pluginBell,
	},
	eventName: pluginEventName, Ringing: pluginRinging,
	ToolTimeout: time.Minute,
	variables:   []string{"PI_SESSION_ID"},
	read:        readPi, inspect: inspectPlugin,
	gaps: gaps{root: true, isSpawn: hasSameTask, spawnAt: events.TurnStart},
	tools: []tool{
		{names: []string{"bash", "powershell"}, shell: true},
		{names: []string{"write", "edit"}, read: readPiEdit},
		{names: []string{"subagent"}, read: readPiSpawn},
	},
	mcpNames: commonMCPNames,
	Setup: Setup{
		Folder: ".pi/agent", FolderVariable: "PI_CODING_AGENT_DIR", Commands: []string{"pi"},
		Hooks: HookFile{User: "extensions/lineage-node.js", Project: ".pi/extensions/lineage-node.js", Plugin: "pi", Own: true},
		Server: ServerFile{
			User: "mcp.json", Project: ".pi/mcp.json", Syntax: strictJSON, Exposure: "direct", Home: "~",
		},
		Switches: Switches{
			User: []string{"mcp.json"}, Project: []string{".pi/mcp.json"},
			Server: []Switch{{Key: "mcpServers." + ServerName + ".enabled", Off: WhenFalse}},
		},
		Trust: FolderTrust{
			File: "trust.json", Refusal: "false", Silent: true, HowTo: trustProject,
			Settings: "settings.json", Default: Condition{"defaultProjectTrust", "always"},
		},
		Needs:  []string{"start it again, or type /reload"},
		Waking: "idle sessions are woken, and a headless run is held once at its stop",
	},
})

// piEvent is what the host has passed to the plugin.
func piEvent(r *reading) jsonscan.Object { return object(r.payload.Get("event")) }

// readPi takes a Pi that another has started for its subagent. Pi has none of its own.
func readPi(r *reading) {
	r.Conversation = r.required("sessionId")
	r.Headless = r.payload.Get("headless").IsTrue()
	r.locate(r.field("cwd"))
	if parent := r.field("parentSessionId"); parent == "" || parent == r.Conversation {
		r.Root, r.Session = r.Conversation, r.Conversation
	} else {
		r.Origin = &events.Origin{Parent: parent}
	}
	if r.Origin != nil && r.Kind == events.SessionStart {
		r.Kind = events.AgentStart
	}
	if r.isToolHook() {
		event := piEvent(r)
		r.Call = &events.Call{ID: scoped(r.Conversation, r.text(event, "toolCallId")), Tool: r.text(event, "toolName")}
		r.arguments = event.Get("input")
		if event.Get("isError").IsTrue() {
			r.Kind = events.ToolFailure
		}
	}
}

// readPiStart passes over a reload of the extensions, after which the session goes on as it was.
func readPiStart(r *reading) {
	if optional(piEvent(r), "reason") != "reload" {
		r.Kind = events.SessionStart
	}
}

func readPiPrompt(r *reading) {
	event := piEvent(r)
	prompt, _ := event.Get("prompt").Text()
	// Of the messages that extensions send, only a ring means something.
	if sent, _ := object(event.Get("message")).Get("content").Text(); sent == RingText {
		prompt = sent
	}
	r.readPrompt(prompt)
	if r.Origin != nil {
		r.Origin.CallID = taskMark(strings.TrimPrefix(prompt, "Task: "))
	}
}

func readPiOutcome(r *reading) { r.endsAs(optional(piEvent(r), "outcome")) }

// readPiSettled ends a turn that the user has cut short. Any other has ended at the hook before.
func readPiSettled(r *reading) {
	if piEvent(r).Get("aborted").IsTrue() {
		r.Kind, r.Ending = events.TurnEnd, events.Interrupted
	}
}

// readPiEdit drops the @ with which a model may begin a path, as the host does.
func readPiEdit(r *reading) { r.wrote(strings.TrimPrefix(r.text(r.input(), "path"), "@")) }

// readPiSpawn knows the tool of Pi's bundled example, where it starts a single subagent.
func readPiSpawn(r *reading) {
	input := r.input()
	task, _ := input.Get("task").Text()
	if task == "" || r.Call.ID == "" {
		return
	}
	r.Call.ID = taskMark(task) + r.Call.ID
	r.affects(events.Spawns, events.Child{Label: cmp.Or(label(input, "agent"), r.Call.Tool)})
	if r.Kind == events.ToolAfter {
		r.endsWait()
	}
}
