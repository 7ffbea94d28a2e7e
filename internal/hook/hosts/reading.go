package hosts

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/jsonscan"
	"github.com/lineage-node/lineage-node/internal/base/worktree"
)

// reading is one payload on its way to becoming a hook. The first thing that cannot be read is
// kept in err and rejects the hook, so descriptors need not check each step.
type reading struct {
	*events.Hook
	// raw is the payload as it came, and payload its fields.
	raw     []byte
	payload jsonscan.Object
	// arguments are those of a tool hook's call.
	arguments jsonscan.Value
	disk      Disk
	// cwd is the folder from which relative paths count.
	cwd string
	err error
}

func (r *reading) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// text reads a string that must be exact, such as an id or path. A blank one counts as absent.
func (r *reading) text(object jsonscan.Object, key string) string {
	text, err := object.Get(key).Text()
	if err != nil {
		r.fail("%s %w", key, err)
	}
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return text
}

// field reads a top-level string.
func (r *reading) field(key string) string { return r.text(r.payload, key) }

func (r *reading) required(key string) string {
	text := r.field(key)
	if text == "" {
		r.fail("%s is missing", key)
	}
	return text
}

// speaker reads the agent_id of a host that sends one only inside subagents. An id that is there
// but unreadable must not pass for an absent one: the subagent would get its root's notices.
func (r *reading) speaker() string {
	if raw := r.payload.Get("agent_id"); raw != nil && !raw.IsString() && string(raw) != "null" {
		r.fail("agent_id is not a string")
	}
	agent := r.field("agent_id")
	if agent == "" && (r.Event == "SubagentStart" || r.Event == "SubagentStop") {
		r.fail("agent_id is missing")
	}
	return agent
}

// object opens a value that is an object, or a string that holds one. Anything else is empty.
func object(v jsonscan.Value) jsonscan.Object {
	const maxEmbedded = 64 << 10
	if v.IsString() && len(v) < maxEmbedded {
		text, _ := v.Text()
		v = jsonscan.Trim([]byte(text))
	}
	if fields, err := v.Object(); err == nil {
		return fields
	}
	return nil
}

// optional reads a string that a hook can do without.
func optional(object jsonscan.Object, key string) string {
	text, _ := object.Get(key).Text()
	if len(text) > api.MaxIDBytes || strings.ContainsRune(text, 0) || strings.TrimSpace(text) == "" {
		return ""
	}
	return text
}

// locate sets the workspace from the agent's working directory.
func (r *reading) locate(cwd string) {
	if len(cwd) > api.MaxPathBytes {
		r.fail("cwd is longer than %d bytes", api.MaxPathBytes)
	} else if r.cwd = worktree.Clean(cwd, ""); r.cwd != "" {
		r.Workspace = r.disk.Real(r.cwd)
		if w, found := r.disk.Worktree(r.Workspace, r.Machine); found {
			r.Workspace, r.Repository, r.Branch = w.Top, w.Repository, w.Branch
		}
	}
}

func (r *reading) isToolHook() bool {
	return r.Kind == events.ToolBefore || r.Kind == events.ToolAfter || r.Kind == events.ToolFailure
}

// readCall sets the call of a tool hook, unless its host has, and what that does.
func (r *reading) readCall(host *Host) {
	if r.Call == nil {
		r.Call = &events.Call{ID: cmp.Or(r.field("tool_use_id"), r.field("tool_call_id")), Tool: r.field("tool_name")}
	}
	if r.Kind == events.ToolBefore || host.gaps.callID {
		r.Call.InputDigest = r.arguments.DigestWithout(StampKey)
	}
	tool := host.tool(r.Call.Tool)
	if tool.read != nil {
		tool.read(r)
	}
	// The worktree may be one that the command makes, so its end is read too.
	if tool.shell {
		r.readReaches()
	}
}

// scoped makes the id of a call unique among conversations. A model's provider may only count its calls.
func scoped(conversation, id string) string {
	if id == "" {
		return ""
	}
	return conversation + ":" + id
}

// readDialog names the call that a request for permission is about. No host gives its id, so the
// tree finds it by its tool and arguments.
func (r *reading) readDialog(inputDigest string) {
	r.Call = &events.Call{Tool: optional(r.payload, "tool_name"), InputDigest: inputDigest}
}

// readSessionStart passes over the start that comes in the midst of a compaction.
func readSessionStart(r *reading) {
	if optional(r.payload, "source") != "compact" {
		r.Kind = events.SessionStart
	}
}

// endsAs reads how a turn has ended, in the words that several hosts use.
func (r *reading) endsAs(outcome string) {
	switch outcome {
	case "aborted":
		r.Ending = events.Interrupted
	case "error":
		r.Ending = events.Failed
	}
}

// transcript is the clean path of the session's transcript. A hook can do without it.
func (r *reading) transcript() string {
	name, _ := r.payload.Get("transcript_path").Text()
	return worktree.Clean(name, "")
}

// compaction reads either end of one. Without its trigger, nobody can say what follows it.
func compaction(kind events.Kind) func(*reading) {
	return func(r *reading) {
		r.Kind = kind
		r.Manual = optional(r.payload, "trigger") == "manual"
	}
}

func (r *reading) input() jsonscan.Object { return object(r.arguments) }

func (r *reading) prompt() string {
	prompt, _ := r.payload.Get("prompt").Text()
	return prompt
}

// wrote notes a file that an edit tool names. Its worktree comes from the file, not from the
// working directory: agents edit across worktrees.
func (r *reading) wrote(name string) {
	switch {
	case r.Kind == events.ToolFailure || r.err != nil:
		return
	case len(name) > api.MaxPathBytes:
		r.fail("a path is longer than %d bytes", api.MaxPathBytes)
		return
	case len(r.Writes) == api.MaxPaths:
		r.fail("the hook names more than %d paths", api.MaxPaths)
		return
	}
	write := events.Write{Path: r.disk.Real(worktree.Clean(name, r.cwd))}
	if write.Path == "" {
		return
	}
	if w, found := r.disk.Worktree(path.Dir(write.Path), r.Machine); found {
		write = events.Write{
			Path: strings.TrimPrefix(write.Path[len(w.Top):], "/"), Worktree: w.Top, Repository: w.Repository, Branch: w.Branch,
		}
	}
	if !slices.Contains(r.Writes, write) {
		r.Writes = append(r.Writes, write)
	}
}

// affects notes what the call does to another agent.
func (r *reading) affects(effect events.Effect, child events.Child) {
	r.Call.Effect = effect
	r.describe(child)
}

// describe sets the child that the hook is about, unless nothing is known of it.
func (r *reading) describe(child events.Child) {
	if child != (events.Child{}) {
		r.Child = &child
	}
}
