package restore

import (
	"context"

	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/history/source"
	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/internal/storage/seek"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/reducer"
)

// ImportForCluster is [Import] into the home of a new cluster's node. It makes an archive of the whole
// journal and no store. The cluster's stream then begins after that, and the other nodes copy the archive.
func ImportForCluster(ctx context.Context, dir home.Home, from source.Source, rules projections.Rules, progress func(uint64)) (verify.Report, error) {
	return importWith(ctx, dir, from, rules, progress, newArchivePacker)
}

// newArchivePacker is [newPacker] for records that go straight into segments.
func newArchivePacker(_ context.Context, dir home.Home, base *reducer.Head) (*packer, error) {
	if err := dir.Create(); err != nil {
		return nil, err
	}
	segments := &journal.SegmentWriter{Folder: dir.Archive()}
	if base != nil {
		base = withSequence(base)
		chain, err := reducer.ParseChain(base.Chain)
		if err != nil {
			return nil, err
		}
		segments.At = journal.Boundary{Journal: base.Journal, Sequence: base.Sequence, Position: base.Position, Chain: chain}
	}
	p := &packer{sequence: segments.At.Sequence, close: func() {}}
	p.store = func(_ context.Context, pack []byte) (uint64, error) {
		if segments.At.Journal == "" {
			segments.At.Journal = journal.IDIn(pack)
		}
		if base != nil && segments.At.Sequence == base.Sequence {
			if err := seek.Begin(dir, base, pack); err != nil {
				return 0, err
			}
		}
		err := segments.Add(pack)
		return segments.At.Sequence, err
	}
	p.keep = func(end *reducer.Head) error {
		if err := segments.Flush(); err != nil {
			return err
		}
		return journal.WriteBase(dir, end)
	}
	return p, nil
}
