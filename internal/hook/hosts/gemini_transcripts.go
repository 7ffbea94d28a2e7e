package hosts

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/jsonscan"
)

// Before a tool hook fires, Gemini CLI has written the call to its caller's transcript. The format is
// undocumented, so whatever is unexpected names nobody. Only a transcript's ends are read, and only ids
// are kept.

const (
	// A transcript's end is read in growing steps, since one record may hold a whole file.
	firstTailBytes, maxTailBytes = 16 << 10, 16 << 20
	// headBytes has room for the first line and a subagent's task.
	headBytes = 64 << 10
)

// geminiSession is the transcripts of one tree.
type geminiSession struct {
	disk Disk
	id   string
	root *geminiTranscript
	// folder holds those of its subagents.
	folder string
}

type geminiTranscript struct {
	file string
	// calls are the unfinished ones of its newest record that has any calls.
	calls []geminiCall
	// understood is false if it may have calls that could not be read.
	understood bool
	// id and task are a subagent's, once its head has been read.
	id, task string
}

type geminiCall struct {
	id, tool  string
	arguments jsonscan.Value
	calledAt  time.Time
}

func geminiSessionOf(r *reading) geminiSession {
	file := r.transcript()
	s := geminiSession{disk: r.disk, id: r.Session, root: new(geminiTranscript)}
	if file != "" && !strings.ContainsAny(s.id, `/\`) {
		s.folder = path.Join(path.Dir(file), s.id)
		s.root = s.readTail(file)
	}
	return s
}

// callerOf finds the one agent that has this very call open.
func (s geminiSession) callerOf(tool string, arguments jsonscan.Value) (caller *geminiTranscript, call geminiCall, found bool) {
	digest := arguments.DigestWithout(StampKey)
	isCall := func(c geminiCall) bool { return c.tool == tool && c.arguments.DigestWithout(StampKey) == digest }
	transcripts := []*geminiTranscript{s.root}
	// Subagents cannot spawn, and work only during their root's call.
	if tool != geminiSpawnTool && (len(s.spawns()) > 0 || !slices.ContainsFunc(s.root.calls, isCall)) {
		transcripts = append(transcripts, s.subagents()...)
	}
	for _, t := range transcripts {
		i := slices.IndexFunc(t.calls, isCall)
		switch {
		case !t.understood, i >= 0 && caller != nil:
			return nil, call, false
		case i >= 0:
			caller, call = t, t.calls[i]
		}
	}
	return caller, call, caller == s.root || caller != nil && s.readHead(caller)
}

// spawns lists the root's open calls for subagents.
func (s geminiSession) spawns() []geminiCall {
	return slices.DeleteFunc(slices.Clone(s.root.calls), func(c geminiCall) bool { return c.tool != geminiSpawnTool })
}

// subagents passes over those from before the root's open calls, so that a long session costs no more.
func (s geminiSession) subagents() (list []*geminiTranscript) {
	var since time.Time
	if spawns := s.spawns(); len(spawns) > 0 && !spawns[0].calledAt.IsZero() {
		since = spawns[0].calledAt.Add(-time.Minute) // a file's time may be coarse
	}
	for _, name := range s.disk.Files(s.folder, since) {
		if path.Ext(name) == ".jsonl" {
			list = append(list, s.readTail(s.folder+"/"+name))
		}
	}
	return list
}

// originOf ties a subagent to the one call with its task.
func (s geminiSession) originOf(subagent *geminiTranscript) (origin *events.Origin, agentType string) {
	origin = &events.Origin{Parent: s.id, Depth: 1}
	if spawns := s.spawnsFor(subagent.task); len(spawns) == 1 {
		arguments := object(spawns[0].arguments)
		origin.CallID, origin.Label = scoped(s.id, spawns[0].id), label(arguments, "agent_name")
		agentType = optional(arguments, "agent_name")
	}
	return origin, agentType
}

// childOf is the other way round. It gives "" unless call and subagent are alone with their task.
func (s geminiSession) childOf(spawn geminiCall) string {
	task := spawn.task()
	children := slices.DeleteFunc(s.subagents(), func(t *geminiTranscript) bool { return !s.readHead(t) || t.task != task })
	if len(children) != 1 || len(s.spawnsFor(task)) != 1 {
		return ""
	}
	return children[0].id
}

func (s geminiSession) spawnsFor(task string) []geminiCall {
	return slices.DeleteFunc(s.spawns(), func(c geminiCall) bool { return task == "" || c.task() != task })
}

func (c geminiCall) task() string {
	task, _ := object(c.arguments).Get("prompt").Text()
	return strings.TrimSpace(task)
}

// readHead reports whether a transcript is that of a subagent.
func (s geminiSession) readHead(t *geminiTranscript) bool {
	first, rest, _ := bytes.Cut(s.disk.Head(t.file, headBytes), []byte("\n"))
	header := object(jsonscan.Trim(first))
	t.id = optional(header, "sessionId")
	for line := range bytes.Lines(rest) {
		if record := object(line); optional(record, "type") == "user" {
			t.task = geminiText(record.Get("content"))
			break
		}
	}
	return t.id != "" && t.id != s.id && optional(header, "kind") == "subagent"
}

func geminiText(parts jsonscan.Value) string {
	var whole strings.Builder
	_ = parts.Each(func(part jsonscan.Member) error { // without a task, a subagent is tied to no call
		text, _ := object(part.Value).Get("text").Text()
		whole.WriteString(text)
		return nil
	})
	return strings.TrimSpace(whole.String())
}

// readTail finds the newest record with calls. A record is written anew each time that it changes.
func (s geminiSession) readTail(file string) *geminiTranscript {
	t := &geminiTranscript{file: file}
	for size := firstTailBytes; size <= maxTailBytes; size *= 4 {
		tail := s.disk.Tail(file, size)
		isWhole := len(tail) < size
		if !isWhole {
			_, tail, _ = bytes.Cut(tail, []byte("\n"))
		}
		if calls := newestCalls(tail); calls != nil {
			t.calls, t.understood = unfinished(calls)
			return t
		}
		if isWhole {
			// A subagent may have made no call yet, and its file is empty for an instant. A root has made one.
			t.understood = path.Dir(file) == s.folder && (len(tail) == 0 || s.readHead(t))
			break
		}
	}
	return t
}

func newestCalls(lines []byte) jsonscan.Value {
	for len(lines) > 0 {
		start := bytes.LastIndexByte(lines[:len(lines)-1], '\n') + 1
		line := lines[start:]
		lines = lines[:start]
		if !bytes.Contains(line, []byte(`"toolCalls"`)) {
			continue
		}
		if calls := object(jsonscan.Trim(line)).Get("toolCalls"); calls != nil {
			return calls
		}
	}
	return nil
}

func unfinished(calls jsonscan.Value) (open []geminiCall, understood bool) {
	err := calls.Each(func(m jsonscan.Member) error {
		fields := object(m.Value)
		call := geminiCall{id: optional(fields, "id"), tool: optional(fields, "name"), arguments: fields.Get("args")}
		call.calledAt, _ = time.Parse(time.RFC3339, optional(fields, "timestamp")) // it only saves work
		switch status := optional(fields, "status"); {
		case status == "success" || status == "error" || status == "cancelled":
		case status == "scheduled" && call.id != "" && call.tool != "" && call.arguments.IsObject():
			open = append(open, call)
		default:
			return jsonscan.ErrSyntax
		}
		return nil
	})
	return open, err == nil && calls.IsArray()
}
