package overview

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/history/export"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/migrations"
	"github.com/lineage-node/lineage-node/projections"
)

// follower folds records, and now and then holds an index that has followed against a new one.
type follower struct {
	t       *testing.T
	dice    *rand.Rand
	fold    *projections.Fold
	now     events.Time
	changes changeLog
	index   *index
	// awaited is the most that any notice has awaited, which shows that audiences were put to the test.
	awaited int
}

func newFollower(t *testing.T, seed uint64, fold *projections.Fold) *follower {
	f := &follower{t: t, dice: rand.New(rand.NewPCG(seed, 19)), fold: fold}
	f.changes.begin()
	f.index = newIndex(lookup.State{Fold: f.fold.Fork()})
	return f
}

func (f *follower) apply(entry events.Entry) error {
	applied, err := f.fold.Apply(entry)
	if err != nil {
		return err
	}
	f.changes.note(&applied)
	f.now = max(f.now, applied.At)
	if f.dice.IntN(3) > 0 {
		return nil
	}
	state := lookup.State{Fold: f.fold.Fork(), Now: f.now}
	agents, notices := f.changes.take(state.Position)
	f.index.advance(state, agents, notices)
	followed, fresh := contentsOf(f.index), contentsOf(newIndex(state))
	if !reflect.DeepEqual(followed, fresh) {
		return fmt.Errorf("at position %d the index has\n%+v\nand a new one\n%+v", state.Position, followed, fresh)
	}
	for _, u := range followed.unreached {
		f.awaited = max(f.awaited, u.Awaited)
	}
	return nil
}

type contents struct {
	live, ended, byLastHook []ranked
	shelves                 map[shelf][]ranked
	agents, notices         groups[axis]
	unreached               map[string]Unreached
}

func contentsOf(x *index) contents {
	shelves := map[shelf][]ranked{}
	for s, shelved := range x.notices.shelves {
		shelves[s] = shelved.Items()
	}
	maps.DeleteFunc(shelves, func(_ shelf, items []ranked) bool { return len(items) == 0 })
	a := x.notices.audiences
	return contents{x.agents.live.Items(), x.agents.ended.Items(), x.agents.byLastHook.Items(), shelves, a.agents, a.notices, a.unreached}
}

func TestAnIndexFollowsTheFrozenJournals(t *testing.T) {
	names, _ := filepath.Glob("../../../replaytests/frozen/*.jsonl")
	if len(names) == 0 {
		t.Fatal("there are no journals")
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			file, err := os.Open(name)
			if err != nil {
				t.Fatal(err)
			}
			defer file.Close()
			journal, err := export.Open(file, name)
			if err != nil {
				t.Fatal(err)
			}
			fold, err := journal.Outline().Fold(migrations.Rules())
			if err != nil {
				t.Fatal(err)
			}
			f := newFollower(t, 1, fold)
			err = journal.Records(t.Context(), func(record []byte) error {
				entry, err := events.Decode(record)
				if err != nil {
					return err
				}
				return f.apply(entry)
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
}

func (f *follower) record(body events.Body) {
	f.t.Helper()
	entry, err := events.Encode(events.Record{At: f.now, Body: body})
	if err == nil {
		err = f.apply(entry)
	}
	if err != nil {
		f.t.Fatal(err)
	}
}

// randomRecord is about three trees whose members come, move, stop and are forgotten, and notices for many of them.
func (f *follower) randomRecord(n int) events.Body {
	root := fmt.Sprint("root-", f.dice.IntN(3))
	member, workspace := f.dice.IntN(5), fmt.Sprint("/work/", f.dice.IntN(2))
	idOf := func(member int) string { return root + "+++++"[:member] }
	earlier := fmt.Sprint("n-", f.dice.IntN(n+1))
	switch f.dice.IntN(10) {
	case 0, 1:
		recipient := []events.Recipient{{Root: root}, {Host: "a-host"}, {Session: root, Workspace: workspace}}[f.dice.IntN(3)]
		expiry := f.now + events.Time(1+f.dice.IntN(200))*events.Minute
		return &events.Published{ID: fmt.Sprint("n-", n), Recipient: recipient, Audience: api.AudienceEach, Text: "x", ExpiresAt: expiry}
	case 2:
		a, _ := f.fold.Tree().Agent(idOf(member))
		return &events.Admitted{InvocationID: fmt.Sprint("i-", n), Principal: a.Principal()}
	case 3:
		return &events.Withdrawn{ID: earlier}
	case 4:
		cutoff := f.now - events.Hour
		finished, _ := f.fold.Ledger().Outdated(cutoff, 5)
		return &events.Swept{CutoffAt: cutoff, Expired: f.fold.Ledger().Sweepable(f.now, 1), Notices: finished, Conversations: f.fold.Tree().Silent(cutoff)}
	}
	h := &events.Hook{
		ID: fmt.Sprint("h-", n), Host: "a-host", Event: "an-event", ObservedAt: f.now, Conversation: idOf(member), Root: root, Session: root, Workspace: workspace,
		Kind: []events.Kind{events.TurnStart, events.TurnStart, events.AgentStart, events.AgentStop}[f.dice.IntN(4)],
	}
	if member > 0 && f.dice.IntN(2) == 0 {
		h.Origin = &events.Origin{Parent: idOf(f.dice.IntN(member))}
	}
	return h
}

func TestAnIndexFollowsRandomRecords(t *testing.T) {
	for seed := range uint64(20) {
		f := newFollower(t, seed, projections.New(migrations.Rules()))
		f.now = 1_800_000_000_000
		f.record(&events.Genesis{Journal: "test", Format: events.Format, Versions: migrations.Rules().Latest()})
		for n := range 400 {
			f.now += events.Time(f.dice.IntN(6)) * events.Minute
			f.record(f.randomRecord(n))
		}
		if f.awaited < 2 {
			t.Errorf("with seed %d no notice awaited several agents", seed)
		}
	}
}
