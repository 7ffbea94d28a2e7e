package hosts

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/hostprocess"
	"github.com/lineage-node/lineage-node/internal/base/jsonscan"
	"github.com/lineage-node/lineage-node/internal/base/worktree"
	"github.com/lineage-node/lineage-node/internal/hook/bell"
)

var _ = register(&Host{
	Name: "codex", Title: "Codex", Tested: "0.169.0", Colour: "light-dark(#149c98, #3cc4be)",
	events: []event{
		// It fires only once there is a prompt to work on.
		{name: "SessionStart", kind: events.TurnStart, read: readCodexSource, context: additionalContext, greeting: additionalContext},
		{name: "UserPromptSubmit", kind: events.TurnStart, read: readCodexPrompt, context: additionalContext, dismissal: blockDecision, hangsBell: true},
		{name: "PreToolUse", kind: events.ToolBefore, context: additionalContext, denial: permissionDenied},
		{name: "PostToolUse", kind: events.ToolAfter, context: additionalContext},
		{name: "SubagentStart", kind: events.AgentStart, context: additionalContext},
		{name: "SubagentStop", kind: events.AgentStop, heldStop: blockDecision},
		{name: "Stop", kind: events.TurnEnd, heldStop: blockDecision, hangsBell: true},
		{name: "Interrupt", kind: events.TurnEnd, ending: events.Interrupted},
		{name: "PermissionRequest", kind: events.Permission, read: readCodexDialog},
		{name: "PreCompact", read: compaction(events.CompactionStart)},
		{name: "PostCompact", read: compaction(events.CompactionEnd)},
		{name: "SessionEnd", kind: events.SessionEnd},
	},
	Ringing:     &Ringing{Arguments: codexQueue, address: codexAddress},
	ToolTimeout: 300 * time.Second,
	ToolYield:   30 * time.Second, // where it calls tools from a script
	variables:   []string{"CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_SANDBOX"},
	read:        readCodex, inspect: inspectCodex,
	tools: []tool{
		{names: []string{"Bash", "shell", "exec_command"}, shell: true},
		{names: []string{"apply_patch"}, read: readCodexPatch},
		{names: []string{"request_user_input"}, read: readCodexQuestion},
		{names: []string{"spawn_agent", "collaborationspawn_agent", "multi_agent_v1spawn_agent"}, read: readCodexSpawn},
		{names: []string{"close_agent", "collaborationclose_agent", "multi_agent_v1close_agent"}, read: readCodexStop},
		{names: []string{"interrupt_agent", "collaborationinterrupt_agent"}, read: readCodexStop},
	},
	mcpNames:  commonMCPNames,
	mcpCaller: codexCaller,
	Setup: Setup{
		Folder: ".codex", FolderVariable: "CODEX_HOME", Commands: []string{"codex"},
		Hooks: HookFile{
			User: "hooks.json", Project: ".codex/hooks.json",
			Timeout: 3, // the most that SessionEnd and Interrupt are allowed
			Grouped: true, Syntax: Syntax{NoComment: true, NoTrailingComma: true, NoByteOrderMark: true},
			OnlyKeys: []string{"hooks", "description"}, OnlyTypes: []string{"command", "mcp_tool", "prompt", "agent"},
			FromMainWorktree: true, TrustFile: "config.toml", HowToTrust: codexTrust,
		},
		Server:     ServerFile{User: "config.toml", Project: ".codex/config.toml", TOML: true},
		Permission: Permission{Key: "mcp_servers." + ServerName + ".default_tools_approval_mode", Value: `"approve"`},
		Switches: Switches{
			User: []string{"config.toml"}, Project: []string{".codex/config.toml"},
			Hooks:  []Switch{{Key: "features.hooks", OldKey: "features.codex_hooks", Off: WhenFalse}},
			Server: []Switch{{Key: "mcp_servers." + ServerName + ".enabled", Off: WhenFalse}},
		},
		Needs:        []string{codexTrust},
		ProjectNeeds: []string{"trust the project when it asks, or it will not read .codex/"},
		Waking: "idle sessions are woken through codex queue, and a subagent or headless run is held once at its stop; " +
			"the hooks change, so Codex asks you to trust them again",
	},
})

const (
	codexTrust = "start codex, type /hooks and trust the lineage-hook entries; it skips new and changed ones until then"
)

func codexQueue(thread string) []string {
	return []string{"queue", "--thread", thread, "--message", RingText}
}

// codexAddress takes the folder from the rollout's path: under the daemon, a hook's environment is not the terminal's.
func codexAddress(payload jsonscan.Object) (address bell.Address) {
	rollout, _ := payload.Get("transcript_path").Text()
	rollout = worktree.Clean(rollout, "")
	if end := strings.LastIndex(rollout, "/sessions/"); end > 0 {
		address.Folder = rollout[:end]
	}
	if _, command := hostprocess.Caller(); isCodex(command) && path.IsAbs(command[0]) {
		address.Program = command[0]
	}
	return address
}

func isCodex(command []string) bool { return len(command) > 0 && path.Base(command[0]) == "codex" }

func readCodexPrompt(r *reading) { r.readPrompt(r.prompt(), "<hook_prompt") }

func codexCaller(meta jsonscan.Object) Caller {
	turn, _ := meta.Get("x-codex-turn-metadata").Object()
	ofTurn, _ := turn.Get("thread_id").Text()
	thread, _ := meta.Get("threadId").Text()
	return Caller{Conversation: cmp.Or(ofTurn, thread)}
}

func readCodex(r *reading) {
	r.Session = r.required("session_id")
	r.Generation = optional(r.payload, "turn_id")
	r.locate(r.field("cwd"))
	rollout := worktree.Clean(r.field("transcript_path"), "")
	r.Root, r.Conversation = r.Session, r.speaker()
	if r.Conversation == "" {
		// A reviewer's hooks look like its root's. Only the rollout's name gives it away.
		r.Conversation = cmp.Or(threadOf(r, rollout), r.Session)
	}
	switch {
	case r.Conversation == r.Root:
	case r.Kind == events.AgentStop:
		// Here alone, transcript_path is the parent's.
		r.Origin = codexOrigin(r, worktree.Clean(r.field("agent_transcript_path"), ""))
		if parent := threadOf(r, rollout); r.Origin == nil && parent != "" && parent != r.Conversation {
			r.Origin = &events.Origin{Parent: parent}
		}
	default:
		r.Origin = codexOrigin(r, rollout)
	}
	if r.Conversation != r.Root {
		r.AgentType = optional(r.payload, "agent_type")
	}
}

// threadOf names the thread of a rollout, from a file name such as
// rollout-2026-01-05T10-00-00-THREAD.jsonl, or else from its first line.
func threadOf(r *reading, rollout string) string {
	const stamp = "rollout-2026-01-05T10-00-00-"
	name := strings.TrimSuffix(path.Base(rollout), ".jsonl")
	switch {
	case rollout == "":
		return ""
	case strings.HasSuffix(name, "-"+r.Session):
		return r.Session
	case len(name) > len(stamp) && strings.HasPrefix(name, "rollout-") && name[18] == 'T' && name[len(stamp)-1] == '-':
		return name[len(stamp):]
	}
	return optional(rolloutHead(r, rollout), "id")
}

func rolloutHead(r *reading, rollout string) jsonscan.Object {
	line := object(jsonscan.Trim(r.disk.FirstLine(rollout)))
	if optional(line, "type") != "session_meta" {
		return nil
	}
	return object(line.Get("payload"))
}

func codexOrigin(r *reading, rollout string) *events.Origin {
	head := rolloutHead(r, rollout)
	subagent := object(head.Get("source")).Get("subagent")
	spawn := object(object(subagent).Get("thread_spawn"))
	origin := &events.Origin{
		Parent: cmp.Or(optional(spawn, "parent_thread_id"), optional(head, "parent_thread_id")),
		Depth:  max(spawn.Get("depth").Int(), 0),
		Path:   cmp.Or(optional(spawn, "agent_path"), optional(head, "agent_path")),
	}
	if optional(head, "id") != r.Conversation || origin.Parent == "" {
		return nil
	}
	role, _ := subagent.Text() // "review", for a thread that no tool spawned
	origin.Label = cmp.Or(shorten(origin.Path[strings.LastIndexByte(origin.Path, '/')+1:]), label(spawn, "agent_nickname"), shorten(role))
	return origin
}

// readCodexSource finds out whether the run is headless. A rollout's first line is long, so it is
// read only where that matters.
func readCodexSource(r *reading) {
	head := rolloutHead(r, worktree.Clean(r.field("transcript_path"), ""))
	r.Headless = optional(head, "source") == "exec"
}

func readCodexDialog(r *reading) {
	input := r.payload.Get("tool_input")
	digest := input.Digest()
	if !strings.HasPrefix(optional(r.payload, "tool_name"), commonMCPNames.prefix) {
		digest = input.DigestWithout("description") // the reason for asking, which the call's own hook lacks
	}
	r.readDialog(digest)
	readCodexSource(r)
}

func readCodexQuestion(r *reading) {
	asksUser(r)
	readCodexSource(r)
}

// inspectCodex takes the process that runs the hook, unless that is a server. One of those outlives
// the terminals and windows whose conversations it runs.
func inspectCodex(h *events.Hook) {
	id, command := hostprocess.Caller()
	serves := func(word string) bool { return strings.HasSuffix(word, "-server") || word == "daemon" }
	if isCodex(command) && !slices.ContainsFunc(command[1:], serves) {
		h.Process = process(id)
	}
}

func readCodexSpawn(r *reading) {
	result := object(r.payload.Get("tool_response"))
	r.affects(events.Spawns, events.Child{
		Conversation: r.text(result, "agent_id"), Path: optional(result, "task_name"),
		Label: cmp.Or(label(r.input(), "task_name"), label(result, "nickname")),
	})
}

func readCodexStop(r *reading) {
	// The target is a thread id or a task name; the tree knows which.
	input := r.input()
	target := cmp.Or(optional(input, "target"), optional(input, "id"))
	r.affects(events.Stops, events.Child{Conversation: target, Path: target})
}

func readCodexPatch(r *reading) {
	if r.arguments.IsString() {
		r.readPatch(r.arguments)
	} else {
		r.readPatch(r.input().Get("command"))
	}
}
