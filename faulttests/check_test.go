package faulttests

import (
	"cmp"
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/history/source"
	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/internal/hook/spool"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/migrations"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/reducer"
)

// The promises that a history can break.
const (
	lost       = "acknowledged but lost"
	twice      = "applied twice"
	wrongAgent = "shown to the wrong agent"
	overBudget = "attempted beyond its budget"
	unseen     = "spent but not printed"
	unverified = "verify does not match"
	slowHook   = "a hook kept its host waiting"
)

// violations lists the cases of each broken promise.
type violations map[string][]string

func (v violations) add(promise, format string, args ...any) {
	v[promise] = append(v[promise], fmt.Sprintf(format, args...))
}

func (v violations) report(t *testing.T) {
	t.Helper()
	for promise, cases := range v {
		t.Errorf("%s, %d times: %q", promise, len(cases), cases[:min(len(cases), 5)])
	}
}

// hookLimit is strict only in a long run: a short one shares its machine with other tests.
func hookLimit() time.Duration {
	if *long {
		return 1200 * time.Millisecond
	}
	return 5 * time.Second
}

// judge stops the load, waits until the spools in the given homes are drained, and fails the test
// for whatever the node's journal and the history disagree on.
func (l *load) judge(node *client.Client, spools ...home.Home) {
	l.t.Helper()
	l.stop()
	for _, dir := range spools {
		nodetest.Eventually(l.t, "the spool is drained", func() bool { return spool.Spool(dir.Spool()).Bytes() == 0 })
	}
	journal := readJournal(l.t, node)
	// The node may still be waiting for the last confirmations.
	for deadline := time.Now().Add(10 * time.Second); len(l.check(journal)[unseen]) > 0 && time.Now().Before(deadline); {
		time.Sleep(200 * time.Millisecond)
		journal = readJournal(l.t, node)
	}
	l.t.Logf("seed %d: %s; %d records, %d compared by verify", *seed, &l.history, journal.report.Records, journal.report.Compared)
	l.check(journal).report(l.t)
	if l.shown() == 0 {
		l.t.Error("no notice was ever shown, so the run proves too little")
	}
}

// journaled is what a journal holds, by the names that a history uses.
type journaled struct {
	report verify.Report
	// folded says where each call's hook took effect, and callAt gives the call at a position.
	folded map[string][]string
	callAt map[uint64]string
	// stored lists the notices that were made of each text.
	stored map[string][]string
	// attempts counts the admissions of a notice to a conversation, released or not.
	attempts     map[ackCall]int
	acknowledged map[ackCall]bool
	// callOf gives the call of an event id. spent has the calls whose answer took notices, and
	// released those whose answer was given back.
	callOf          map[string]string
	spent, released map[string]bool
	// rings and holds count those that the rules have allowed, for each conversation.
	rings, holds map[string]int
}

func readJournal(t *testing.T, node *client.Client) *journaled {
	t.Helper()
	from, err := source.OfNode(context.Background(), node, true)
	nodetest.Check(t, err)
	j := &journaled{
		folded: map[string][]string{}, callAt: map[uint64]string{}, stored: map[string][]string{},
		attempts: map[ackCall]int{}, acknowledged: map[ackCall]bool{},
		callOf: map[string]string{}, spent: map[string]bool{}, released: map[string]bool{},
		rings: map[string]int{}, holds: map[string]int{},
	}
	fold := projections.New(migrations.Rules())
	j.report, _ = verify.Run(context.Background(), from, verify.Options{Rules: migrations.Rules(), Each: func(_ uint64, entry events.Entry) error {
		applied, err := fold.Apply(entry)
		j.add(applied)
		return err
	}})
	return j
}

func (j *journaled) add(a reducer.Applied) {
	switch body := a.Body.(type) {
	case *events.Hook:
		if a.Outcome.Status == lineage.Held {
			j.holds[body.Conversation]++
		}
		if body.Call == nil {
			break
		}
		j.callAt[a.Position] = body.Call.ID
		j.callOf[body.ID] = body.Call.ID
		if a.Outcome.Status != lineage.Duplicate {
			j.folded[body.Call.ID] = append(j.folded[body.Call.ID], fmt.Sprint(a.Position, " ", cmp.Or(body.Via, "live")))
		}
	case *events.Ring:
		if body.Step == events.RingSent && !a.Outcome.Refused() {
			j.rings[body.Conversation]++
		}
	case *events.Published:
		if a.Outcome.Status == "" {
			j.stored[body.Text] = append(j.stored[body.Text], body.ID)
		}
	case *events.Admitted:
		for _, id := range a.Outcome.Keys {
			j.attempts[ackCall{id, body.Principal.Conversation()}]++
			j.spent[j.callOf[body.InvocationID]] = true
		}
	case *events.Released:
		j.released[j.callOf[body.InvocationID]] = true
	case *events.Acknowledged:
		if !a.Outcome.Refused() {
			j.acknowledged[ackCall{body.ID, body.Principal.Conversation()}] = true
		}
	}
}

// spentUnseen reports whether a forwarder did not print an answer whose notices stay spent.
func (j *journaled) spentUnseen(hook hookCall) bool {
	forwarded := hook.took > 0
	return forwarded && len(hook.shown) == 0 && j.spent[hook.call] && !j.released[hook.call]
}

// unconfirmed reports whether a forwarder was ended between printing notices and saying so.
func (j *journaled) unconfirmed(hook hookCall) bool {
	return hook.ended && len(hook.shown) > 0 && j.released[hook.call]
}

// check holds a finished history against a journal.
func (h *history) check(j *journaled) violations {
	found := violations{}
	if j.report.Verdict != api.Match {
		found.add(unverified, "%s", j.report)
	}
	for _, hook := range h.hooks {
		switch {
		case len(j.folded[hook.call]) > 1:
			found.add(twice, "hook %s, at positions %v", hook.call, j.folded[hook.call])
		case hook.acknowledged && len(j.folded[hook.call]) == 0:
			found.add(lost, "hook %s", hook.call)
		case hook.position != 0 && j.callAt[hook.position] != hook.call:
			found.add(lost, "hook %s from position %d", hook.call, hook.position)
		}
		if j.spentUnseen(hook) && !hook.mayLose {
			found.add(unseen, "the answer to hook %s", hook.call)
		}
		if hook.took > hookLimit() {
			found.add(slowHook, "hook %s for %v", hook.call, hook.took)
		}
	}
	for _, publish := range h.publishes {
		switch ids := j.stored[publish.text]; {
		case len(ids) > 1:
			found.add(twice, "notice %s", publish.text)
		case publish.id != "" && (len(ids) == 0 || ids[0] != publish.id):
			found.add(lost, "notice %s", publish.text)
		}
	}
	for _, ack := range h.acks {
		if !j.acknowledged[ack] {
			found.add(lost, "the acknowledgement of %s by %s", ack.notice, ack.conversation)
		}
	}
	h.checkShown(j, found)
	return found
}

// checkShown judges address and budget from the clients' side alone, so that it does not share a
// mistake with the reducers.
func (h *history) checkShown(j *journaled, found violations) {
	asked := map[string]publishCall{}
	for _, publish := range h.publishes {
		asked[publish.text] = publish
	}
	seen := map[ackCall]int{}
	for _, hook := range h.hooks {
		for _, text := range hook.shown {
			publish, reader := asked[text], hook.speaker.conversation
			if !j.unconfirmed(hook) {
				seen[ackCall{text, reader}]++
			}
			switch times, ids := seen[ackCall{text, reader}], j.stored[text]; {
			case publish.to.conversation != reader && publish.to.root != hook.speaker.root:
				found.add(wrongAgent, "%s, for %v, to %s", text, publish.to, reader)
			case times > publish.budget:
				found.add(overBudget, "%s, to %s", text, reader)
			case len(ids) == 0 || j.attempts[ackCall{ids[0], reader}] < times:
				found.add(lost, "the admission of %s to %s", text, reader)
			}
		}
	}
}
