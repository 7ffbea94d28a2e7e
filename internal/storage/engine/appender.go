package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/internal/storage/replay"
	"github.com/lineage-node/lineage-node/reducer"
)

const (
	// fullPackBytes is where a pack stops taking submissions.
	fullPackBytes = 256 << 10
	// checkpointWait is how long evidence waits for a pack to ride in.
	checkpointWait = 500 * time.Millisecond
	appendTimeout  = 10 * time.Second
	// backlog is the number of records without a checkpoint at which any node of a cluster writes one.
	backlog = 4096
)

// appender is the node's only writer. JetStream syncs once for each message, so it keeps one
// message in flight and packs into the next whatever has queued meanwhile.
type appender struct {
	config   *Config
	queue    *queue
	state    *state
	follower *follower
	outage   *outage
	mark     *journal.MarkFile
	// replayedThrough is the last record that an earlier process applied first.
	replayedThrough uint64
}

// pack is one journal message in the making.
type pack struct {
	// entries holds a checkpoint or none, and from the index submitted on the submissions' records.
	entries   []events.Entry
	submitted int
	data      []byte
	// outcomes grows each time the fold passes these bytes. Another node may have sent the same.
	outcomes []outcomes
}

type outcomes struct {
	sequence uint64
	applied  []reducer.Applied
}

func (a *appender) run(ctx context.Context) {
	idle := time.NewTicker(checkpointWait)
	defer idle.Stop()
	for busy := false; ; {
		select {
		case <-ctx.Done():
			return
		case first := <-a.queue.waiting:
			a.write(ctx, a.queue.gather(first))
			busy = true
		case <-idle.C:
			if !busy {
				a.write(ctx, nil)
			}
			busy = false
		}
	}
}

// write appends the submissions as one pack, and answers each.
func (a *appender) write(ctx context.Context, submissions []*Submission) {
	ctx, abandon := context.WithTimeout(ctx, appendTimeout)
	defer abandon()
	outage := a.outage.abandonWith(abandon)
	evidence, failure := a.state.uncovered()
	var applied []reducer.Applied
	err := cmp.Or(failure, outage)
	if err == nil {
		applied, err = a.commit(ctx, evidence, submissions)
	}
	for _, s := range submissions {
		if err == nil {
			s.applied, applied = applied[:len(s.entries)], applied[len(s.entries):]
		}
		a.queue.bytes.Add(-int64(s.bytes))
		s.finish(err)
	}
}

// commit stores and folds a pack, and returns what the submissions' records did.
func (a *appender) commit(ctx context.Context, evidence []events.Evidence, submissions []*Submission) ([]reducer.Applied, error) {
	p, err := a.build(evidence, submissions)
	if err != nil || len(p.entries) == 0 {
		return nil, err
	}
	a.state.setInFlight(p)
	sequence, err := a.store(ctx, p.data)
	end := a.state.setInFlight(nil)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(p.outcomes, func(o outcomes) bool { return o.sequence == sequence })
	if i < 0 {
		reused := api.Errorf(api.Corrupt, "the store gave out sequence %d again; it has lost messages", sequence)
		return nil, a.state.fail(a.config.damaged(end.Position+1, reused))
	}
	// The mark is written before the answers, so that nothing acknowledged lies beyond it.
	mark := journal.Mark{Sequence: end.Sequence, Position: end.Position, Link: end.Chain.Link(), Journal: end.Journal}
	if err := a.mark.Write(mark); err != nil {
		a.config.Log.Warn("write the high-water mark", "error", err)
	}
	return p.outcomes[i].applied[p.submitted:], nil
}

func (a *appender) build(evidence []events.Evidence, submissions []*Submission) (*pack, error) {
	p := new(pack)
	evidence, recomputed := a.oneCheckpointOf(evidence)
	asked := slices.ContainsFunc(submissions, func(s *Submission) bool { return len(s.entries) == 0 })
	if len(evidence) > 0 && (a.config.Journal.Cluster().Leads() || asked || len(evidence) >= backlog) {
		checkpoint, err := events.Encode(reducer.Seal(events.TimeOf(a.config.Now()), a.config.Writer, recomputed, evidence))
		if err != nil {
			return nil, err
		}
		p.entries, p.submitted = append(p.entries, checkpoint), 1
	}
	for _, s := range submissions {
		p.entries = append(p.entries, s.entries...)
	}
	records := make([][]byte, len(p.entries))
	for i, entry := range p.entries {
		records[i] = entry.Canonical
	}
	p.data = events.Pack(records)
	return p, nil
}

// oneCheckpointOf gives as much of the evidence as fits a checkpoint: all recomputed, or all first-hand.
func (a *appender) oneCheckpointOf(evidence []events.Evidence) (_ []events.Evidence, recomputed bool) {
	recomputed = len(evidence) > 0 && evidence[0].Position <= a.replayedThrough
	bytes := 0
	for n, record := range evidence {
		if bytes >= replay.FullCheckpointBytes || recomputed && record.Position > a.replayedThrough {
			return evidence[:n], recomputed
		}
		bytes += replay.Size(record)
	}
	return evidence, recomputed
}

// store appends a pack, and folds the journal up to it.
func (a *appender) store(ctx context.Context, pack []byte) (sequence uint64, err error) {
	sequence, err = a.send(ctx, pack)
	switch {
	case errors.Is(err, journal.ErrGone):
		_ = a.state.fail(err)
		return 0, unwritable(err)
	case err != nil && errors.Is(ctx.Err(), context.Canceled):
		return 0, cmp.Or(a.outage.current(), unwritable(err))
	case err != nil:
		a.outage.set(err)
		return 0, unwritable(err)
	}
	// In between lie other nodes' packs, or an earlier one that was stored although it seemed to fail.
	if err := a.follower.await(ctx, sequence-1); err != nil {
		return 0, err
	}
	return sequence, a.state.apply(journal.Message{Sequence: sequence, Pack: pack})
}

func (a *appender) send(ctx context.Context, pack []byte) (sequence uint64, err error) {
	if a.config.InterceptAppend == nil {
		return a.config.Journal.Append(ctx, pack)
	}
	return a.config.InterceptAppend(pack, func() (uint64, error) { return a.config.Journal.Append(ctx, pack) })
}
