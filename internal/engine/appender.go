package engine

import (
	"context"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/journal"
	"github.com/lineage-node/lineage-node/reducer"
)

const (
	// fullPackBytes is where a pack stops taking submissions.
	fullPackBytes = 256 << 10
	// idleSeal is how long evidence waits for a pack to ride in.
	idleSeal      = 500 * time.Millisecond
	appendTimeout = 10 * time.Second
)

// pack is one journal message in the making.
type pack struct {
	// entries ends with those of the submissions. A checkpoint may come before them.
	entries []events.Entry
	data    []byte
	// applied is set when the fold has passed the pack.
	applied []reducer.Applied
}

// appendQueued is the node's only writer. JetStream syncs once for each message, so it keeps one
// message in flight and packs into the next whatever has queued meanwhile. It never waits for more.
func (e *Engine) appendQueued(ctx context.Context) {
	idle := time.NewTicker(idleSeal)
	defer idle.Stop()
	for busy := false; ; {
		select {
		case <-ctx.Done():
			return
		case first := <-e.queue:
			e.write(ctx, e.gather(first))
			busy = true
		case <-idle.C:
			if !busy {
				e.write(ctx, nil)
			}
			busy = false
		}
	}
}

func (e *Engine) gather(first *Submission) []*Submission {
	submissions := []*Submission{first}
	for bytes := first.bytes; bytes < fullPackBytes && len(e.queue) > 0; {
		next := <-e.queue
		submissions, bytes = append(submissions, next), bytes+next.bytes
	}
	return submissions
}

func (e *Engine) write(ctx context.Context, submissions []*Submission) {
	p, err := e.takeOff(submissions)
	if err == nil && len(p.entries) > 0 {
		err = e.store(ctx, p)
	}
	e.mu.Lock()
	e.inFlight = nil
	applied := p.applied
	mark := journal.Mark{Sequence: e.sequence, Position: e.fold.Position, Link: e.fold.Chain.Link()}
	e.mu.Unlock()

	if applied != nil {
		// The mark goes first, so that nothing acknowledged lies beyond it.
		if err := e.mark.Write(mark); err != nil {
			e.config.Log.Warn("write the high-water mark", "error", err)
		}
		err = nil
	}
	for i := len(submissions) - 1; i >= 0; i-- {
		if s := submissions[i]; err == nil {
			applied, s.applied = applied[:len(applied)-len(s.entries)], applied[len(applied)-len(s.entries):]
		}
	}
	for _, s := range submissions {
		s.finish(err)
	}
}

// takeOff builds a pack and makes it the one in flight.
func (e *Engine) takeOff(submissions []*Submission) (*pack, error) {
	p := new(pack)
	e.mu.RLock()
	failure := e.failure
	evidence, recomputed := e.unsealed.next()
	e.mu.RUnlock()
	if failure != nil {
		return p, failure
	}
	if len(evidence) > 0 {
		checkpoint, err := events.Encode(reducer.Seal(e.Now(), e.config.Writer, recomputed, evidence))
		if err != nil {
			return p, err
		}
		p.entries = append(p.entries, checkpoint)
	}
	for _, s := range submissions {
		p.entries = append(p.entries, s.entries...)
	}
	records := make([][]byte, len(p.entries))
	for i, entry := range p.entries {
		records[i] = entry.Canonical
	}
	p.data = events.Pack(records)
	e.mu.Lock()
	e.inFlight = p
	e.mu.Unlock()
	return p, nil
}

// store appends a pack and folds the journal up to it.
func (e *Engine) store(ctx context.Context, p *pack) error {
	ctx, cancel := context.WithTimeout(ctx, appendTimeout)
	defer cancel()
	sequence, err := e.config.Journal.Append(ctx, p.data)
	if err != nil {
		e.config.Log.Error("append", "error", err)
		return api.Errorf(api.Unavailable, "the journal cannot be written: %v", err)
	}
	e.mu.RLock()
	next := e.sequence + 1
	e.mu.RUnlock()
	// Something lies in between only if an earlier append was stored although it seemed to fail.
	if err := e.config.Journal.Read(ctx, next, sequence-1, e.apply); err != nil {
		return err
	}
	if err := e.apply(journal.Message{Sequence: sequence, Pack: p.data}); err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if p.applied == nil {
		return e.fail(api.Errorf(api.Corrupt, "the store gave out sequence %d again; it has lost messages", sequence))
	}
	return nil
}
