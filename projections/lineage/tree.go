// Package lineage folds hooks into the tree of conversations: who spawned whom, who is live, what
// each is doing and what it is called.
//
// The rules know no host by name. They rest on what a hook says: whether it names its root, and
// what evidence it carries. Evidence beats a guess, and without either an agent stays unplaced.
package lineage

import (
	"strings"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/reducer"
)

// Name is the projection's name in records and heads.
const Name = "lineage"

// Definition returns the projection with every version of its rules.
func Definition() reducer.Definition[*Tree, reducer.Input] {
	return reducer.Definition[*Tree, reducer.Input]{
		Name:  Name,
		Open:  open,
		Rules: []reducer.Rule[*Tree, reducer.Input]{version1.apply, version2.apply},
		Cases: cases,
	}
}

// VersionActivity is where agents begin to have an activity, a name and a process. An older node
// could not read the records and fields for these, so they wait for the upgrade.
const VersionActivity = 2

// rules holds the points on which versions differ.
type rules struct {
	// followsHosts keeps each agent's activity and process.
	followsHosts bool
	// namesAgents gives each agent a unique name.
	namesAgents bool
	// onlyWorkRevives leaves an agent stopped when a hook merely trails its work.
	onlyWorkRevives bool
	// hidesLayout remembers past hooks in rows whose facts do not show how they are kept.
	hidesLayout bool
}

var (
	version1 = rules{}
	version2 = rules{followsHosts: true, namesAgents: true, onlyWorkRevives: true, hidesLayout: true}
)

// BeginVersion2 is the step to version 2. Every agent gets a name, and its activity is unknown
// until its next hook.
func (t *Tree) BeginVersion2() {
	t.rules = version2
	t.moveMemories()
	t.nameEveryone()
}

// The statuses of a hook's outcome. A hook that was simply folded has none.
const (
	Duplicate = "duplicate"
	// Resumed is the start of an agent that has run before.
	Resumed = "resumed"
	// Held is a stop that does not take effect, since a waking notice waits.
	Held = "held"
)

// The statuses of refusals, which are the error codes that their callers get.
const (
	invalidInput  = "invalid-input"
	limitExceeded = "limit-exceeded"
	notFound      = "not-found"
	unavailable   = "unavailable"
)

// Tree is the state of the projection.
type Tree struct {
	store *reducer.Store
	// rules are those of the record being applied. No query reads them.
	rules rules

	agents     *reducer.Table[Agent]
	byRoot     *reducer.Index[Agent]
	byParent   *reducer.Index[Agent]
	byHandle   *reducer.Index[Agent]
	awaiting   *reducer.Index[Agent]
	openRoots  *reducer.Index[Agent]
	openByTree *reducer.Index[Agent]
	needing    *reducer.Index[Agent]
	byName     *reducer.Index[Agent]
	byProcess  *reducer.Index[Agent]
	occupants  *reducer.Index[Agent]

	dialogs   *reducer.Table[dialog]
	processes *reducer.Table[process]
	runningOn *reducer.Index[process]
	byExit    *reducer.Index[process]

	denials   *reducer.Table[denial]
	denialsOf *reducer.Index[denial]

	wakings  *reducer.Table[Waking]
	spending *reducer.Index[Waking]
	holding  *reducer.Index[Waking]

	calls     *reducer.Table[Call]
	callsOf   *reducer.Index[Call]
	mcpCalls  *reducer.Index[Call]
	spawns    *reducer.Table[spawn]
	spawnsOf  *reducer.Index[spawn]
	spawnByID *reducer.Index[spawn]

	expected   *reducer.Table[Expected]
	expectedIn *reducer.Index[Expected]

	// memories takes the place of recent and history from version 2 on.
	memories *reducer.Table[memory]
	recent   *reducer.Table[recent]
	history  *reducer.Table[bucket]
	counts   *reducer.Table[Counts]
}

// everyone is the group of an index that has only one.
const everyone = ""

func open(store *reducer.Store) *Tree {
	t := &Tree{
		store:     store,
		agents:    reducer.NewTable[Agent](store, "agent"),
		calls:     reducer.NewTable[Call](store, "call"),
		spawns:    reducer.NewTable[spawn](store, "spawn"),
		expected:  reducer.NewTable[Expected](store, "expected child"),
		dialogs:   reducer.NewTable[dialog](store, "dialog"),
		processes: reducer.NewTable[process](store, "process"),
		denials:   reducer.NewTable[denial](store, "denial"),
		wakings:   reducer.NewTable[Waking](store, "waking"),
		memories:  reducer.NewTable[memory](store, "past hooks"),
		recent:    reducer.NewTable[recent](store, "recent"),
		history:   reducer.NewTable[bucket](store, "history"),
		counts:    reducer.NewTable[Counts](store, "counts"),
	}
	byStart := func(group func(*Agent) (string, bool)) *reducer.Index[Agent] {
		return t.agents.Index(func(a *Agent) (string, int64, bool) {
			name, listed := group(a)
			return name, int64(a.StartedAt), listed
		})
	}
	t.byRoot = byStart(func(a *Agent) (string, bool) { return a.Root, a.Root != "" })
	t.byParent = byStart(func(a *Agent) (string, bool) { return a.Parent, a.Parent != "" })
	t.byHandle = byStart(func(a *Agent) (string, bool) { return a.Handle, a.Handle != "" })
	t.awaiting = byStart(func(a *Agent) (string, bool) { return everyone, a.announced() && !a.stopped() })
	t.openRoots = byStart(func(a *Agent) (string, bool) { return a.Project(), a.IsRoot() && !a.stopped() })
	t.openByTree = byStart(func(a *Agent) (string, bool) { return a.Root, a.Placed && !a.stopped() })
	t.needing = byStart(func(a *Agent) (string, bool) { return everyone, a.Activity.NeedsUser() && !a.stopped() })
	t.byProcess = byStart(func(a *Agent) (string, bool) { return a.process, a.process != "" })
	t.occupants = byStart(func(a *Agent) (string, bool) { return a.process, a.keptLive() })
	t.byName = t.agents.Index(func(a *Agent) (string, int64, bool) {
		return foldCase(a.UniqueName), a.nameScope(), a.UniqueName != "" && !a.stopped()
	})

	t.runningOn = t.processes.Index(func(p *process) (string, int64, bool) { return p.Machine, 0, p.ExitedAt == 0 })
	t.byExit = t.processes.Index(func(p *process) (string, int64, bool) { return everyone, int64(p.ExitedAt), p.ExitedAt != 0 })

	t.denialsOf = t.denials.Index(func(d *denial) (string, int64, bool) { return d.Conversation, int64(d.Position), true })
	t.spending = t.wakings.Index(func(w *Waking) (string, int64, bool) { return w.Root, 0, w.Spent > 0 })
	t.holding = t.wakings.Index(func(w *Waking) (string, int64, bool) { return w.HeldBy, 0, w.HeldBy != "" })

	t.callsOf = t.calls.Index(func(c *Call) (string, int64, bool) { return c.Conversation, int64(c.OpenedAt), true })
	t.mcpCalls = t.calls.Index(func(c *Call) (string, int64, bool) {
		return everyone, int64(c.OpenedAt), strings.HasPrefix(c.Tool, "mcp__") || strings.HasPrefix(c.Tool, "MCP:")
	})
	t.spawnsOf = t.spawns.Index(func(s *spawn) (string, int64, bool) { return s.Root, int64(s.OpenedAt), true })
	t.spawnByID = t.spawns.Index(func(s *spawn) (string, int64, bool) { return s.CallID, 0, true })
	t.expectedIn = t.expected.Index(func(e *Expected) (string, int64, bool) { return e.Root, int64(e.calledAt), true })
	return t
}

func (r rules) apply(t *Tree, in reducer.Input) reducer.Outcome {
	t.rules = r
	switch body := in.Body.(type) {
	case *events.Hook:
		if t.repeats(body) {
			t.count(func(c *Counts) { c.Duplicate++ })
			t.consentAgain(body)
			return reducer.Outcome{Status: Duplicate}
		}
		t.count(func(c *Counts) { c.Folded++ })
		return t.hearWaking(hook{Hook: body, position: in.Position})
	case *events.Rejected:
		if t.repeats(&events.Hook{ID: body.ID, Via: body.Via, ObservedAt: in.At}) {
			t.count(func(c *Counts) { c.Duplicate++ })
			return reducer.Outcome{Status: Duplicate}
		}
		t.take(rejectedCounted)
		t.count(func(c *Counts) {
			c.Rejected++
			c.LastRejection, c.LastRejectedAt = body.Reason, in.At
		})
	case *events.Exited:
		return t.exit(body, in.At)
	case *events.Named:
		return t.giveName(body)
	case *events.Ring:
		return t.ring(body, in.At)
	case *events.Denied:
		t.deny(body, in.Position)
	case *events.Moved:
		t.moveWorktree(body)
	case *events.Released:
		t.releaseHold(body.InvocationID, in.At)
	case *events.Swept:
		t.forget(body.Conversations, body.CutoffAt)
		t.forgetProcesses(body.CutoffAt)
	}
	return reducer.Outcome{}
}

// hook is a hook at its place in the journal.
type hook struct {
	*events.Hook
	position uint64

	// process is the key of the process that sent it, and exitedAt when that one's exit was noticed.
	process  string
	exitedAt events.Time
	// leftBehind is set if that process has exited, or the speaker has moved on from it. Such a
	// hook still shows who spawned whom, but nothing of the present.
	leftBehind bool
	// overtaken is set if a later hook has already told of the speaker's activity.
	overtaken bool
}

// hear folds what a hook says of the tree.
func (t *Tree) hear(h hook) (outcome reducer.Outcome) {
	before, known := t.agents.Get(h.Conversation)
	if !known && (h.Kind == events.SessionEnd || h.Kind == events.AgentStop && h.Origin == nil) {
		t.take(hearStray)
		return outcome
	}
	if h.Kind == events.AgentStart && (before.Spoke || before.stopped()) {
		t.take(hearResumed)
		outcome.Status = Resumed
	}
	if t.rules.followsHosts {
		t.traceProcess(&h, &before)
		h.overtaken = h.before(before.activityToldAt) || h.before(before.callEndedAt)
	}
	t.noteSpeaker(h, before, known)
	if h.Root != "" {
		t.placeUnderNamedRoot(h, h.Kind == events.AgentStart && outcome.Status != Resumed)
	} else {
		t.placeWithoutRoot(h)
	}
	if h.leftBehind {
		t.trackSpawns(h)
		return outcome
	}
	t.trackCalls(h)
	t.expect(h)
	t.trackSpawns(h)
	t.trackStops(h)
	return outcome
}

// pair joins two ids into a key. Ids hold no NUL.
func pair(a, b string) string { return a + "\x00" + b }
