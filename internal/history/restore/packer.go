package restore

import (
	"context"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/internal/storage/replay"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/reducer"
)

const packBytes = 256 << 10

// packer fills a new home with records, in full packs. Its user calls close.
type packer struct {
	// store takes each pack, and keep the state after the last.
	store    func(ctx context.Context, pack []byte) (sequence uint64, err error)
	keep     func(*reducer.Head) error
	close    func()
	records  [][]byte
	bytes    int
	sequence uint64
}

// newPacker makes a store in an empty home for the records after a base, which may be nil.
func newPacker(ctx context.Context, dir home.Home, base *reducer.Head) (*packer, error) {
	s, err := store.Create(ctx, dir)
	if err != nil {
		return nil, err
	}
	p := &packer{store: s.Append, keep: func(end *reducer.Head) error { return journal.WriteHead(dir, end) }, close: s.Close}
	if base == nil {
		return p, nil
	}
	base = withSequence(base)
	p.sequence = base.Sequence
	err = journal.WriteBase(dir, base)
	if err == nil {
		err = s.Trim(ctx)
	}
	if err != nil {
		s.Close()
	}
	return p, err
}

// withSequence gives a base whose sequence is a possible one. A file may say anything.
func withSequence(base *reducer.Head) *reducer.Head {
	base = new(*base)
	base.Sequence = min(max(base.Sequence, 1), base.Position)
	return base
}

func (p *packer) add(ctx context.Context, entry events.Entry) error {
	p.records = append(p.records, entry.Canonical)
	p.bytes += len(entry.Canonical)
	if p.bytes < packBytes {
		return nil
	}
	return p.flush(ctx)
}

func (p *packer) foldAndAdd(ctx context.Context, fold *projections.Fold, entry events.Entry) error {
	if _, err := fold.Apply(entry); err != nil {
		return err
	}
	return p.add(ctx, entry)
}

func (p *packer) flush(ctx context.Context) (err error) {
	if len(p.records) > 0 {
		p.sequence, err = p.store(ctx, events.Pack(p.records))
		p.records, p.bytes = nil, 0
	}
	return err
}

// finish appends what is left, and keeps the state after it.
func (p *packer) finish(ctx context.Context, fold *projections.Fold) error {
	if err := p.flush(ctx); err != nil || fold.Position == 0 {
		return err
	}
	return p.keep(replay.Cursor{Fold: fold, Sequence: p.sequence}.Head())
}
