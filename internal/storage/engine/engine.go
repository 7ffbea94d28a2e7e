// Package engine joins the journal to the fold. It appends records durably, applies them in
// journal order, writes down the evidence of that first application, and keeps heads.
//
// It knows nothing of hooks or notices: conflicts between records are the reducers' to decide.
package engine

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/internal/storage/replay"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/reducer"
)

// Config is what an engine needs.
type Config struct {
	Home    home.Home
	Journal *journal.Journal
	Rules   projections.Rules
	// Writer names this node in its checkpoints.
	Writer string
	Now    func() time.Time
	Log    *slog.Logger
	// InterceptAppend, if set, is called in place of each append, so that a test can make one fail.
	InterceptAppend Interceptor
}

// Interceptor stands between the engine and the journal. Calling store appends the pack.
type Interceptor func(pack []byte, store func() (sequence uint64, err error)) (sequence uint64, err error)

// Observer is told of each record as it is applied, with the state just after it. It runs under
// the state's lock, so it must be quick and must keep nothing of the fold.
type Observer func(*projections.Fold, *reducer.Applied)

// Engine is a running fold of a journal. It starts and stops the parts, and leads callers to them.
type Engine struct {
	config   *Config
	state    *state
	queue    *queue
	follower *follower
	outage   *outage
	heads    *headSaver
	mark     *journal.MarkFile
	// later is the last submission of [Engine.SubmitLater], and laterOrder makes it the last in the queue.
	later      atomic.Pointer[Submission]
	laterOrder sync.Mutex
	// cluster is nil on a single node.
	cluster *journal.Cluster
	// stop ends the background work, and working waits for it.
	stop    context.CancelFunc
	working sync.WaitGroup
}

// Now is the time with which to stamp a record.
func (e *Engine) Now() events.Time { return events.TimeOf(e.config.Now()) }

// Journal gives the stream, for reading.
func (e *Engine) Journal() *journal.Journal { return e.config.Journal }

// Mark gives the file of the high-water mark.
func (e *Engine) Mark() *journal.MarkFile { return e.mark }

// Leads reports whether this node is the one to do what needs doing once.
func (e *Engine) Leads() bool { return e.cluster.Leads() }

// Submit queues records stamped with the given time. Submissions made one after another enter
// the journal in that order.
func (e *Engine) Submit(at events.Time, bodies ...events.Body) *Submission {
	return e.queue.submit(at, bodies, false)
}

// SubmitLater is [Engine.Submit] for records that nobody needs yet. They wait a moment for the next
// submission, which would otherwise have to wait for their sync before its own. [Engine.Sync] sends
// them at once, and so does a cluster, whose other nodes could not ask for them.
func (e *Engine) SubmitLater(at events.Time, bodies ...events.Body) *Submission {
	e.laterOrder.Lock()
	defer e.laterOrder.Unlock()
	submission := e.queue.submit(at, bodies, e.cluster == nil)
	e.later.Store(submission)
	return submission
}

// awaitLater returns once all that [Engine.SubmitLater] was given is folded, or has failed.
func (e *Engine) awaitLater(ctx context.Context) {
	if last := e.later.Load(); last != nil {
		last.hurry()
		_, _ = last.Wait(ctx) // its submitter is told of a failure
	}
}

// Append stamps records with the time, and returns what they did once they are durable and folded.
func (e *Engine) Append(ctx context.Context, bodies ...events.Body) ([]reducer.Applied, error) {
	if len(bodies) == 0 {
		return nil, nil
	}
	return e.Submit(e.Now(), bodies...).Wait(ctx)
}

// Checkpoint makes the evidence of every record applied so far durable.
func (e *Engine) Checkpoint(ctx context.Context) error {
	e.awaitLater(ctx)
	position := e.state.end().Position
	for e.state.lacksCheckpoint(position) {
		// A submission without records asks for a checkpoint.
		if _, err := e.Submit(0).Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Sync returns once the fold holds every record that has been acknowledged to anyone, by any
// node, and those given to [Engine.SubmitLater]. A query calls it first. It fails if the fold has stopped.
func (e *Engine) Sync(ctx context.Context) error {
	e.awaitLater(ctx)
	if err := e.Failure(); err != nil || e.cluster == nil {
		return err
	}
	if e.Outage() != nil {
		return journal.ErrNoQuorum
	}
	return e.follower.catchUp(ctx)
}

// View lends the state to look, which must be quick: appends wait for it.
func (e *Engine) View(look func(*projections.Fold)) { e.state.view(look) }

// Snapshot returns a copy of the state in constant time, for work that takes long.
func (e *Engine) Snapshot() replay.Cursor { return e.state.snapshot() }

// End is how far the fold has come.
func (e *Engine) End() journal.Boundary { return e.state.end() }

// Observe adds an observer, and returns the position after which it hears of everything.
func (e *Engine) Observe(observer Observer) uint64 { return e.state.observe(observer) }

// Advanced is closed when the fold next moves. Take it before looking at the state.
func (e *Engine) Advanced() <-chan struct{} { return e.state.nextMove() }

// Outage says why the journal takes no writes for now, or is nil. While it lasts, writes are
// refused at once. It ends by itself.
func (e *Engine) Outage() error { return e.outage.current() }

// Suspend begins an outage that lasts until resume is called.
func (e *Engine) Suspend(cause error) (resume func()) { return e.outage.suspend(cause) }

// Fail stops the fold for good, for damage that was found outside it.
func (e *Engine) Fail(err error) { _ = e.state.fail(err) }

// Failed is closed if the fold meets something that it cannot pass.
func (e *Engine) Failed() <-chan struct{} { return e.state.failed }

// Failure says why the fold has stopped, or is nil.
func (e *Engine) Failure() error { return e.state.err() }
