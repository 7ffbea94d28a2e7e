package faulttests

import (
	"os/exec"
	"testing"

	"github.com/lineage-node/lineage-node/internal/hook/spool"
	"github.com/lineage-node/lineage-node/internal/nodetest"
)

// site is a node and the machine of its agents, which may be the node's own.
type site struct {
	server *nodetest.Server
	agents *nodetest.Machine
	on     target
}

// atBothSites runs a test for agents beside their node, and for agents that reach it by its URL.
func atBothSites(t *testing.T, test func(*testing.T, site)) {
	for _, name := range []string{"local", "remote"} {
		t.Run(name, func(t *testing.T) {
			machine := nodetest.NewMachine(t)
			s := site{server: machine.Serve(), agents: machine}
			if name == "remote" {
				endpoint, _ := machine.Home.Endpoint()
				s.agents = nodetest.NewMachine(t)
				s.agents.Env = append(s.agents.Env, "LINEAGE_URL="+endpoint.NATSURL)
			}
			s.on = target{clients: []requester{s.server.Client}, forwarder: forwardersOn(s.agents), onlyNotices: true}
			test(t, s)
		})
	}
}

// forwardersOn may be used by many workers at once.
func forwardersOn(machine *nodetest.Machine) func() *exec.Cmd {
	hook := machine.Command("lineage-hook", "--host", "claude")
	return func() *exec.Cmd { return copyOf(hook) }
}

func copyOf(command *exec.Cmd) *exec.Cmd {
	return &exec.Cmd{Path: command.Path, Args: command.Args, Env: command.Env, Dir: command.Dir}
}

// drain sends hooks until the spool is empty, since only a hook starts a remote machine's sender.
func (s site) drain(t *testing.T) {
	t.Helper()
	later := s.agents.Session("later")
	waiting := spool.Spool(s.agents.Home.Spool())
	nodetest.Eventually(t, "the spool is drained", func() bool {
		waiting.NoteReady()
		later.Work("")
		return waiting.Bytes() == 0
	})
}

// collectRest has every agent work until nothing waits for it. It returns the notices that no
// hook has ever printed, without a look at the journal.
func (l *load) collectRest() (missing []string) {
	for _, speaker := range l.agents {
		w := &worker{load: l, dice: dice(0), session: &nodetest.Session{Root: speaker.root}}
		for more := true; more; {
			payload := w.session.Call(speaker.conversation, "Read", "{}")
			payload.CallID += "-rest-" + speaker.conversation
			call := hookCall{call: payload.CallID, speaker: speaker}
			w.send(&call, payload.JSON())
			l.hooks = append(l.hooks, call)
			more = len(call.shown) > 0
		}
	}
	printed := l.timesPrinted()
	for _, publish := range l.publishes {
		if publish.id != "" && printed[publish.text] == 0 {
			missing = append(missing, publish.text)
		}
	}
	return missing
}

func (h *history) timesPrinted() map[string]int {
	times := map[string]int{}
	for _, hook := range h.hooks {
		for _, text := range hook.shown {
			times[text]++
		}
	}
	return times
}

// judgeDelivery judges a load of only notices, each of which must have been printed in the end.
func (s site) judgeDelivery(t *testing.T, l *load) {
	t.Helper()
	l.stop()
	s.drain(t)
	l.judge(s.server.Client)
	missing := l.collectRest()
	if len(missing) > 0 {
		t.Errorf("%d notices were never printed: %q", len(missing), missing[:min(len(missing), 5)])
	}
	repeated := 0
	for _, times := range l.timesPrinted() {
		repeated += times - 1
	}
	t.Logf("of %d notices, %d were never printed and %d printed twice", len(l.publishes), len(missing), repeated)
}

func TestForwardersEndedAtRandom(t *testing.T) {
	atBothSites(t, func(t *testing.T, s site) {
		s.on.killForwarders = true
		l := startLoad(t, s.on)
		for range rounds(1, 30) {
			l.awaitReplies(200)
		}
		s.judgeDelivery(t, l)

		j := readJournal(t, s.server.Client)
		var ended, early, unprinted, unconfirmed, confirmed int
		for _, hook := range l.hooks {
			if !hook.ended {
				continue
			}
			ended++
			switch {
			case !j.spent[hook.call]:
				early++
			case len(hook.shown) == 0:
				unprinted++
			case j.unconfirmed(hook):
				unconfirmed++
			default:
				confirmed++
			}
		}
		t.Logf("%d forwarders were ended: %d spent nothing, %d before printing, %d before confirming, %d before exiting",
			ended, early, unprinted, unconfirmed, confirmed)
		if ended == 0 {
			t.Error("no forwarder was ended, so the run proves too little")
		}
	})
}

// A forwarder that confirms an answer which its host never gets is what the judge must catch.
func TestCheckerCatchesAForwarderThatSwallowsItsAnswer(t *testing.T) {
	machine := nodetest.NewMachine(t)
	server := machine.Serve()
	swallow := machine.Command("/bin/sh", "-c", "lineage-hook --host claude | cat >/dev/null; echo {}")
	l := startLoad(t, target{clients: []requester{server.Client}, onlyNotices: true, forwarder: func() *exec.Cmd { return copyOf(swallow) }})
	l.awaitReplies(30)
	l.stop()
	found := l.check(readJournal(t, server.Client))
	if missing := l.collectRest(); len(found[unseen]) == 0 || len(missing) == 0 {
		t.Errorf("the judge finds %v, and misses %d notices", found, len(missing))
	}
}
