package lineage

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/lineage-node/lineage-node/events"
)

// raceWindow bounds how far two hooks that hosts were waiting on can overtake each other. A
// longer step backwards is a corrected clock, and then journal order decides.
const raceWindow = events.Minute

// before reports whether h happened before the given time, although it was journaled later.
func (h hook) before(at events.Time) bool {
	return h.ObservedAt < at && (h.Via != "" || at-h.ObservedAt < raceWindow)
}

func (h hook) isStop() bool {
	return h.Kind == events.AgentStop || h.Kind == events.TurnEnd || h.Kind == events.SessionEnd
}

// trails reports whether h only finishes or comments on what an earlier hook began.
func (h hook) trails() bool {
	return h.endsCalls() || h.Kind == events.Answered || h.Kind == events.CompactionEnd || h.Kind == events.Notification
}

func (h hook) endsCalls() bool {
	return h.Kind == events.ToolAfter || h.Kind == events.ToolFailure || h.Kind == events.ToolBatch
}

// revives reports whether h shows that its stopped speaker runs again.
func (t *Tree) revives(h hook, a *Agent) bool {
	switch {
	case h.leftBehind:
		return false
	case a.stoppedByExit:
		// It may have been resumed before the exit was noticed.
		return !h.before(a.LastSeenAt)
	case t.rules.onlyWorkRevives && h.trails():
		t.take(hearTrailing)
		return false
	}
	return !h.isStop() && !h.before(a.StoppedAt)
}

func (t *Tree) trackStops(h hook) {
	speaker := func() Agent { a, _ := t.agents.Get(h.Conversation); return a }
	switch {
	case h.Kind == events.AgentStop:
		t.take(stopOwn)
		t.stop(speaker(), h)
	case h.Kind == events.SessionEnd:
		t.endSession(speaker(), h)
	case h.Child == nil:
	case h.Kind == events.ChildStop:
		if child, found := t.byHandle.First(h.Child.Handle); found {
			t.take(stopByHandle)
			t.stop(child, h)
			t.expectNoChild(pair(child.Parent, child.SpawnCall))
		}
	case h.Kind == events.ToolAfter && h.Call != nil && h.Call.Effect == events.Stops:
		if target, found := t.target(speaker(), h.Child); found && !target.IsRoot() {
			t.take(stopByTool)
			t.stop(target, h)
		}
	}
}

// stop stops one agent, never its descendants, unless it has been heard since.
func (t *Tree) stop(a Agent, h hook) {
	if a.stopped() {
		return
	}
	if h.before(a.LastSeenAt) {
		t.take(stopOvertaken)
		return
	}
	t.stopAt(a, h.ObservedAt)
}

func (t *Tree) stopAt(a Agent, at events.Time) {
	a.StoppedAt = at
	if a.Activity != Failed {
		a.Activity, a.ActivitySince = "", 0
	}
	t.put(a)
	t.calls.DeletePrefixed(pair(a.Conversation, ""))
	t.dialogs.DeletePrefixed(pair(a.Conversation, ""))
}

func (t *Tree) endSession(speaker Agent, h hook) {
	if !speaker.IsRoot() {
		t.stop(speaker, h)
		return
	}
	t.take(stopSession)
	t.dropExpected(speaker.Root, h.ObservedAt)
	for _, a := range slices.Collect(t.byRoot.Rows(speaker.Root)) {
		t.stop(a, h)
	}
	for _, s := range slices.Collect(t.spawnsOf.Rows(speaker.Root)) {
		if !h.before(s.OpenedAt) {
			t.spawns.Delete(s.key())
		}
	}
}

// target finds the member of the speaker's tree that a stopping tool names.
func (t *Tree) target(speaker Agent, named *events.Child) (found Agent, ok bool) {
	if a, known := t.agents.Get(named.Conversation); known && a.Root == speaker.Root {
		return a, true
	}
	want := named.Path
	if want == "" || !strings.HasPrefix(want, "/") && speaker.Path == "" && !speaker.IsRoot() {
		return Agent{}, false
	}
	if !strings.HasPrefix(want, "/") {
		want = path.Join(cmp.Or(speaker.Path, "/root"), want)
	}
	for a := range t.byRoot.Rows(speaker.Root) {
		if a.Path == want {
			found, ok = a, true // the newest, should a name have been used again
		}
	}
	return found, ok
}
