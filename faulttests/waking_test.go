package faulttests

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/hook/bell"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/projections/lineage"
)

// The promises of waking, besides those of every notice.
const (
	unrecorded  = "rung or held without a record"
	overWoken   = "rung or held beyond its budget"
	wrongWoken  = "rung or held for no waking notice of its own"
	unexplained = "a waking notice neither came nor says why"
)

// disturbance is what a host has seen the node do to one agent.
type disturbance struct {
	conversation          string
	signals, rings, holds int
}

// fate is what the sender of a waking notice that no hook has printed is told by notice why.
type fate struct {
	text, state string
	api.Candidate
}

// dormitory adds sleepers to a load: a few at a time, and each new one when another has had its notices.
type dormitory struct {
	*load
	machine  *nodetest.Machine
	sleepers []*sleeper
	begun    map[string]*atomic.Int64
	// stopSending ends the new sleepers and notices, and stopListening the answers to rings.
	stopSending, stopListening func()
}

const sleepersAtOnce = 2

// startDormitory needs a node that is up, and that was started after [installCodex].
func startDormitory(l *load, machine *nodetest.Machine) *dormitory {
	var senders, listeners sync.WaitGroup
	sending, endSending := context.WithCancel(context.Background())
	listening, endListening := context.WithCancel(context.Background())
	d := &dormitory{load: l, machine: machine}
	d.begun = map[string]*atomic.Int64{"FileChanged": {}, "UserPromptSubmit": {}, "SubagentStop": {}}
	d.stopSending = func() { endSending(); senders.Wait() }
	d.stopListening = func() { d.stopSending(); endListening(); listeners.Wait() }
	l.t.Cleanup(d.stopListening)
	for range 2 { // on each host, one that could be rung and has no waking notice
		bystander := d.admit()
		bystander.wakes = false
		bystander.beginTurn()
		bystander.endTurn()
		bystander.publish(agent{conversation: bystander.session.Root}, 1)
	}
	for range sleepersAtOnce {
		senders.Go(func() {
			for sending.Err() == nil {
				s := d.admit()
				s.beginTurn()
				s.runSubagent()
				s.endTurn()
				s.sleep(listening)
				listeners.Go(func() { s.listen(listening) })
			}
		})
	}
	return d
}

func (d *dormitory) admit() *sleeper {
	d.mu.Lock()
	defer d.mu.Unlock()
	s := d.newSleeper(100 + len(d.sleepers))
	d.sleepers = append(d.sleepers, s)
	return s
}

// hooksOf gives a function that counts the sleepers' hooks of one event that have been begun.
func (d *dormitory) hooksOf(event string) func() int {
	return func() int { return int(d.begun[event].Load()) }
}

// fates asks about each waking notice that has not been printed.
func (d *dormitory) fates(node *client.Client) (fates []fate) {
	d.t.Helper()
	d.mu.Lock()
	printed, publishes := d.timesPrinted(), slices.Clone(d.publishes)
	d.mu.Unlock()
	for _, publish := range publishes {
		if !publish.wakes || publish.id == "" || printed[publish.text] > 0 {
			continue
		}
		why, err := node.Why(d.t.Context(), api.NoticeRequest{ID: publish.id})
		nodetest.Check(d.t, err)
		f := fate{text: publish.text, state: why.Notice.State}
		for _, candidate := range why.Candidates {
			if candidate.Conversation == publish.to.conversation {
				f.Candidate = candidate
			}
		}
		fates = append(fates, f)
	}
	return fates
}

// causes are those for which a sleeper may go without its notice.
var causes = regexp.MustCompile("^stopped|budget|its ring failed|has been rung")

// cause is empty if the sender is given none that can be so.
func (f fate) cause() string {
	if *long && f.Outlook == api.OutlookWoken {
		return "" // only a short run cannot wait the 30 s after which a lost ring fails
	}
	return causes.FindString(f.Reason)
}

// finish lets the last rings be answered or fail, and ends the load.
func (d *dormitory) finish(node *client.Client) (felt []disturbance, fates []fate) {
	d.t.Helper()
	d.stopSending()
	d.stop()
	isOpen := func(f fate) bool { return f.state != api.NoticePending || f.cause() == "" }
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(200 * time.Millisecond) {
		fates = d.fates(node)
		if !slices.ContainsFunc(fates, isOpen) || time.Now().After(deadline) {
			break
		}
	}
	d.stopListening()
	for _, s := range d.sleepers {
		felt = append(felt, s.felt()...)
	}
	return felt, fates
}

// judge is [load.judge] with the promises of waking.
func (d *dormitory) judge(node *client.Client) {
	d.t.Helper()
	felt, fates := d.finish(node)
	d.load.judge(node, d.machine.Home)
	d.checkWaking(readJournal(d.t, node), felt, fates).report(d.t)

	var rings, holds, waking int
	for _, agent := range felt {
		rings += agent.rings
		holds += agent.holds
	}
	for _, publish := range d.publishes {
		if publish.wakes && publish.id != "" {
			waking++
		}
	}
	byCause := map[string]int{}
	for _, f := range fates {
		byCause[f.cause()]++
	}
	d.t.Logf("%d waking notices to %d sessions, %d rings and %d held stops; %d notices wait, and say why: %v",
		waking, len(d.sleepers), rings, holds, len(fates), byCause)
	if rings == 0 || holds == 0 {
		d.t.Error("nobody was rung, or no stop was held, so the run proves too little")
	}
}

// checkWaking holds what the hosts have seen against a journal, and against what senders are told.
func (h *history) checkWaking(j *journaled, felt []disturbance, fates []fate) violations {
	found, wanted := violations{}, map[string]bool{}
	for _, publish := range h.publishes {
		if publish.wakes {
			wanted[publish.to.conversation] = true
		}
	}
	for _, a := range felt {
		rings, holds := j.rings[a.conversation], j.holds[a.conversation]
		switch {
		case a.signals+a.holds+rings+holds > 0 && !wanted[a.conversation]:
			found.add(wrongWoken, "%+v", a)
		case a.rings > rings || a.holds > holds || a.signals > 0 && rings == 0:
			found.add(unrecorded, "%+v, with records of %d rings and %d holds", a, rings, holds)
		case rings+holds > lineage.WakeBudget:
			found.add(overWoken, "%+v, with records of %d rings and %d holds", a, rings, holds)
		}
	}
	for _, f := range fates {
		recipient := f.Conversation
		switch {
		case f.state != api.NoticePending:
			found.add(unseen, "%+v", f)
		case f.cause() == "" || f.cause() == "budget" && j.rings[recipient]+j.holds[recipient] < lineage.WakeBudget:
			found.add(unexplained, "%+v", f)
		}
	}
	return found
}

func TestCheckerCatchesEachBrokenPromiseOfWaking(t *testing.T) {
	machine := nodetest.NewMachine(t)
	nodetest.Check(t, installCodex(machine))
	server := machine.Serve()
	d := startDormitory(&load{t: t, target: onMachine(t, machine), stop: func() {}}, machine)
	nodetest.Eventually(t, "a root is woken", func() bool { return d.hooksOf("FileChanged")() > 0 })
	felt, fates := d.finish(server.Client)
	j := readJournal(t, server.Client)
	if found := d.checkWaking(j, felt, fates); len(found) > 0 {
		t.Fatalf("with no fault, it finds %v", found)
	}
	rung := felt[slices.IndexFunc(felt, func(a disturbance) bool { return a.rings > 0 })]
	held := felt[slices.IndexFunc(felt, func(a disturbance) bool { return a.holds > 0 })]
	catches := func(promise string, felt []disturbance, fates ...fate) {
		t.Helper()
		if found := slices.Collect(maps.Keys(d.checkWaking(j, felt, fates))); !slices.Equal(found, []string{promise}) {
			t.Errorf("for %+v %+v: want %q, got %q", felt, fates, promise, found)
		}
	}

	claude, codex := d.sleepers[0], d.sleepers[1] // the bystanders
	nodetest.Check(t, bell.Bell(claude.bell()).Touch())
	catches(wrongWoken, claude.felt())
	nodetest.Check(t, machine.Command(machine.Dir+"/codex", "queue", "--thread", codex.session.Root).Run())
	catches(wrongWoken, codex.felt())

	catches(unrecorded, []disturbance{{conversation: rung.conversation, rings: j.rings[rung.conversation] + 1}})
	catches(unrecorded, []disturbance{{conversation: held.conversation, holds: j.holds[held.conversation] + 1}})
	catches(unrecorded, []disturbance{{conversation: held.conversation, signals: 1}})
	j.rings[rung.conversation] = lineage.WakeBudget + 1
	catches(overWoken, []disturbance{rung})

	catches(unseen, nil, fate{state: api.NoticeAttempted})
	catches(unexplained, nil, fate{state: api.NoticePending, Candidate: api.Candidate{Reason: "is idle, and will be woken"}})
	catches(unexplained, nil, fate{state: api.NoticePending, Candidate: api.Candidate{Conversation: codex.session.Root, Reason: "its budget is spent"}})
}
