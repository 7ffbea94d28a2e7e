package lineage

import (
	"iter"
	"slices"
	"strconv"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/reducer"
)

// process is a host's. It is kept for a while after its exit, to know its late hooks by.
type process struct {
	Machine string
	events.Process
	ExitedAt events.Time
}

func (p *process) Facts(f *reducer.Facts) {
	f.String("machine", &p.Machine)
	f.Int("id", &p.ID)
	f.String("start", &p.Start)
	f.String("boot", &p.Boot)
	f.String("namespace", &p.Namespace)
	f.Time("exitedAt", &p.ExitedAt)
}

func processKey(machine string, p *events.Process) string {
	return machine + "\x00" + p.Boot + "\x00" + p.Namespace + "\x00" + strconv.Itoa(p.ID) + "\x00" + p.Start
}

// Processes yields those on a machine whose exit has yet to be journaled.
func (t *Tree) Processes(machine string) iter.Seq[events.Process] {
	return func(yield func(events.Process) bool) {
		for p := range t.runningOn.Rows(machine) {
			if !yield(p.Process) {
				return
			}
		}
	}
}

// ProcessMachines yields the machines that have [Tree.Processes].
func (t *Tree) ProcessMachines() iter.Seq[string] { return t.runningOn.Groups() }

// keptLive reports whether a is the root that a running process holds now.
func (a *Agent) keptLive() bool { return a.process != "" && a.IsRoot() && !a.displaced && !a.stopped() }

// traceProcess fills in what the tree knows of the process that sent h.
func (t *Tree) traceProcess(h *hook, speaker *Agent) {
	if h.Process == nil {
		return
	}
	h.process = processKey(h.Machine, h.Process)
	if h.process == speaker.process {
		return
	}
	p, known := t.processes.Get(h.process)
	switch {
	case p.ExitedAt != 0:
		t.take(processDeadHook)
		h.exitedAt, h.leftBehind = p.ExitedAt, true
	case known && speaker.process != "" && (h.isStop() || h.trails()):
		t.take(processLeftHook)
		h.leftBehind = true
	}
}

// noteHost applies what h says of its host to its speaker a, which the caller stores.
func (t *Tree) noteHost(a *Agent, h hook) {
	if a.stopped() || a.Spoke && h.before(a.LastSeenAt) {
		return
	}
	a.headless = h.Headless || a.headless && h.Kind != events.SessionStart
	switch {
	case h.process == "":
		if a.process != "" && (h.Kind == events.SessionStart || h.Machine != a.Machine) {
			t.take(processDropped)
			a.process, a.displaced = "", false
		}
	case h.Kind == events.SessionEnd:
		// It must not displace the conversation that follows it.
	case h.process != a.process:
		t.enterProcess(a, h)
	case a.displaced && !h.isStop() && !h.trails():
		t.occupy(a, h)
	}
}

func (t *Tree) enterProcess(a *Agent, h hook) {
	if a.process == "" {
		t.take(processNoted)
	} else {
		t.take(processMoved)
	}
	t.processes.Put(h.process, process{Machine: h.Machine, Process: *h.Process})
	a.process = h.process
	if a.IsRoot() || h.RootOnly || h.Conversation == h.Root { // a new one has yet to be placed
		t.occupy(a, h)
	}
}

// occupy makes a the root that its process holds now. The one before is not stopped, since only
// its host can say that it has ended, but it goes stale if it stays silent.
func (t *Tree) occupy(a *Agent, h hook) {
	other, occupied := t.occupants.First(h.process)
	a.displaced = occupied && h.before(other.LastSeenAt)
	switch {
	case a.displaced:
		t.take(processOvertaken)
	case occupied:
		t.take(processDisplaces)
		other.displaced = true
		t.put(other)
	}
}

func (t *Tree) exit(e *events.Exited, at events.Time) reducer.Outcome {
	if !t.rules.followsHosts {
		return reducer.Refuse(unavailable, "processes are followed from lineage version %d on", VersionActivity)
	}
	key := processKey(e.Machine, &e.Process)
	if p, _ := t.processes.Get(key); p.ExitedAt != 0 {
		t.take(processRepeated)
		return reducer.Outcome{Status: Duplicate}
	}
	if e.Lost {
		t.take(processLost)
		t.processes.Delete(key)
	} else {
		t.processes.Put(key, process{e.Machine, e.Process, at})
		t.stopAgentsOf(key, at)
	}
	for _, a := range slices.Collect(t.byProcess.Rows(key)) {
		a.process, a.displaced = "", false
		t.put(a)
	}
	return reducer.Outcome{}
}

// stopAgentsOf stops those who run in a process, and the trees of the roots among them.
func (t *Tree) stopAgentsOf(key string, at events.Time) {
	var conversations []string
	for a := range t.byProcess.Rows(key) {
		conversations = append(conversations, a.Conversation)
		if a.IsRoot() {
			conversations = slices.AppendSeq(conversations, t.byRoot.Keys(a.Conversation))
			t.dropExpected(a.Conversation, at)
			for _, s := range slices.Collect(t.spawnsOf.Keys(a.Conversation)) {
				t.spawns.Delete(s)
			}
		}
	}
	for _, conversation := range conversations {
		a, _ := t.agents.Get(conversation)
		switch {
		case a.stopped():
		case a.process != key && a.process != "":
			t.take(processSpares)
		default:
			t.take(processExits)
			a.stoppedByExit = true
			t.stopAt(a, at)
		}
	}
}

func (t *Tree) forgetProcesses(cutoff events.Time) {
	for _, key := range slices.Collect(t.byExit.KeysBetween(everyone, 0, int64(cutoff)-1)) {
		t.take(processForgotten)
		t.processes.Delete(key)
	}
}
