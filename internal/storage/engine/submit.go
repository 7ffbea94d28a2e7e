package engine

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/reducer"
)

const (
	maxQueued      = 4096
	maxQueuedBytes = 64 << 20
	// queueWait is how long a submission may wait for room before it is refused.
	queueWait = 250 * time.Millisecond
	// rideWait is how long a submission that nobody needs yet waits for another to share its sync.
	rideWait = 200 * time.Millisecond
)

var (
	errStopping   = api.Errorf(api.Unavailable, "the node is stopping")
	errOverloaded = api.Errorf(api.Unavailable, "the node is overloaded; try again")
)

// Submission is some records on their way into the journal, where they will stand together.
type Submission struct {
	entries []events.Entry
	bytes   int
	stopped <-chan struct{}
	// needed is nil unless the submission may wait for a ride. A send on it ends that wait.
	needed  chan struct{}
	done    chan struct{}
	applied []reducer.Applied
	err     error
}

// queue holds the submissions that wait for the appender.
type queue struct {
	waiting chan *Submission
	// bytes counts those in flight too.
	bytes   atomic.Int64
	stopped <-chan struct{}
}

func (q *queue) submit(at events.Time, bodies []events.Body, mayWait bool) *Submission {
	s := &Submission{stopped: q.stopped, done: make(chan struct{})}
	if mayWait {
		s.needed = make(chan struct{}, 1)
	}
	for _, body := range bodies {
		entry, err := events.Encode(events.Record{At: at, Body: body})
		if err != nil {
			return s.finish(api.Errorf(api.InvalidInput, "%v", err))
		}
		s.entries, s.bytes = append(s.entries, entry), s.bytes+len(entry.Canonical)
	}
	if s.bytes > api.MaxRecordBytes {
		return s.finish(api.Errorf(api.LimitExceeded, "the request's records come to more than %d MiB", api.MaxRecordBytes>>20))
	}
	queued := q.bytes.Add(int64(s.bytes))
	if queued > maxQueuedBytes || !q.enqueue(s) {
		q.bytes.Add(-int64(s.bytes))
		return s.finish(errOverloaded)
	}
	return s
}

func (q *queue) enqueue(s *Submission) bool {
	select {
	case q.waiting <- s:
		return true
	default:
	}
	select {
	case q.waiting <- s:
		return true
	case <-time.After(queueWait):
		return false
	}
}

// gather adds to the first submission those that wait behind it, up to a full pack.
func (q *queue) gather(first *Submission) []*Submission {
	submissions, bytes := []*Submission{first}, first.bytes
	add := func(next *Submission) {
		submissions = append(submissions, next)
		bytes += next.bytes
	}
	if first.needed != nil && bytes < fullPackBytes {
		select {
		case next := <-q.waiting:
			add(next)
		case <-first.needed:
		case <-time.After(rideWait):
		}
	}
	for bytes < fullPackBytes && len(q.waiting) > 0 {
		add(<-q.waiting)
	}
	return submissions
}

// hurry ends the wait for a ride, if there is one.
func (s *Submission) hurry() {
	select {
	case s.needed <- struct{}{}:
	default:
	}
}

func (s *Submission) finish(err error) *Submission {
	s.err = err
	close(s.done)
	return s
}

// Wait returns what the records did. After an error they may still have been stored.
func (s *Submission) Wait(ctx context.Context) ([]reducer.Applied, error) {
	select {
	case <-s.done:
		return s.applied, s.err
	case <-s.stopped:
		return nil, errStopping
	case <-ctx.Done():
		return nil, api.Errorf(api.Unavailable, "the journal did not answer in time")
	}
}
