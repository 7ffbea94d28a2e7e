// Package overview reads a node's state for the dashboard: the agents and notices worth showing, and
// exact counts of the rest.
//
// While a page is open it keeps an index of the present, and applies to it only the rows that have
// changed. So an answer costs what has changed and what it holds, however large the head is.
package overview

import (
	"context"
	"sync"
	"time"

	"github.com/lineage-node/lineage-node/internal/server/access"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/internal/server/query"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/reducer"
)

// indexLifetime is how long the index outlasts its last use. A node that nobody watches has none.
const indexLifetime = time.Minute

// Overview answers for the user of the node's own machine.
type Overview struct {
	reader *query.Reader
	policy access.Policy
	client lookup.Client

	spells  spellLog
	changes changeLog

	mu      sync.Mutex
	present *index
	expiry  *time.Timer
}

// New begins to follow the reader's engine.
func New(reader *query.Reader, policy access.Policy, client lookup.Client) *Overview {
	o := &Overview{reader: reader, policy: policy, client: client}
	reader.Engine.Observe(func(_ *projections.Fold, applied *reducer.Applied) {
		o.spells.note(applied)
		o.changes.note(applied)
	})
	return o
}

// Moment is a position, a time or an age. The zero value is the present.
type Moment struct {
	At   uint64
	When string
}

// look lends the index of a moment.
func (o *Overview) look(ctx context.Context, moment Moment, use func(*index) error) error {
	if moment != (Moment{}) {
		state, err := o.reader.At(ctx, moment.At, moment.When)
		if err != nil {
			return err
		}
		return use(newIndex(state))
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if err := o.catchUp(ctx); err != nil {
		return err
	}
	return use(o.present)
}

func (o *Overview) catchUp(ctx context.Context) error {
	if o.expiry == nil {
		o.expiry = time.AfterFunc(indexLifetime, o.dropIndex)
	}
	o.expiry.Reset(indexLifetime)
	o.changes.begin() // before the snapshot, so that nothing falls between the two
	state, err := o.reader.Present(ctx)
	if err != nil {
		return err
	}
	agents, notices := o.changes.take(state.Position)
	// A clock that is set back undoes expiries, and no row tells of that.
	if o.present == nil || state.Now < o.present.Now {
		o.present = newIndex(state)
	} else {
		o.present.advance(state, agents, notices)
	}
	return nil
}

func (o *Overview) dropIndex() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.present = nil
	o.changes.end()
}

// AwaitChange returns once the journal no longer ends at a position, or ctx has ended.
func (o *Overview) AwaitChange(ctx context.Context, position uint64) {
	e := o.reader.Engine
	advanced := e.Advanced()
	var end uint64
	e.View(func(f *projections.Fold) { end = f.Position })
	if end == position {
		select {
		case <-advanced:
		case <-ctx.Done():
		}
	}
}

// index is a state with the orders and counts that a page needs.
type index struct {
	lookup.State
	agents  *agentIndex
	notices *noticeIndex
}

func newIndex(state lookup.State) *index {
	return &index{state, newAgentIndex(state), newNoticeIndex(state)}
}

// advance takes the agents and notices whose rows may differ in the later state.
func (x *index) advance(later lookup.State, agents, notices set) {
	x.agents.advance(x.State, later, agents)
	x.notices.advance(x.State, later, agents, notices)
	x.State = later
}
