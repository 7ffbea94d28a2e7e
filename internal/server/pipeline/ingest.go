package pipeline

import (
	"context"
	"log/slog"
	"slices"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/hook/spool"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/internal/server/repositories"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
	"github.com/lineage-node/lineage-node/internal/wire"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/projections/lineage"
)

// copiesAtOnce is half of what the tree remembers of a conversation. So an original that is stored
// while its copy is on the way is still remembered when the copy's turn comes.
const copiesAtOnce = 128

// Ingester records hooks that nobody waits for: a capture's or a spool's. They run no route and
// spend no notice.
type Ingester struct {
	Engine       *engine.Engine
	Home         home.Home
	Place        Place
	Repositories *repositories.Matcher
	Log          *slog.Logger
	originals    originals
}

// Ingest records a batch. A hook that an earlier batch or its own live request has brought is not
// journaled again.
func (in *Ingester) Ingest(ctx context.Context, _ lookup.Client, batch wire.Batch) (wire.Tally, error) {
	if len(batch.Deliveries) > wire.MaxBatch {
		return wire.Tally{}, api.Errorf(api.LimitExceeded, "deliveries holds more than %d hooks", wire.MaxBatch)
	}
	return in.ingest(ctx, batch.Deliveries, in.Place.sees)
}

func (in *Ingester) ingest(ctx context.Context, deliveries []wire.Delivery, watchable func(*events.Hook) bool) (tally wire.Tally, err error) {
	if err := in.Engine.Sync(ctx); err != nil {
		return tally, err
	}
	own := in.Home.Machine()
	for i, d := range deliveries {
		if d.Hook != nil {
			d.Hook.Machine = home.LastingMachine(d.Hook.Machine, own)
		}
		d = sanitize(in.Engine, d, watchable)
		in.Repositories.Correct(d.Hook)
		if _, _, via := d.Identity(); via != events.ViaSpool {
			d.SetVia(events.ViaIngest)
		}
		deliveries[i] = d
	}
	size := wire.MaxBatch
	if slices.ContainsFunc(deliveries, isCopy) {
		size = copiesAtOnce
		in.originals.mu.Lock()
		defer in.originals.mu.Unlock()
	}
	for len(deliveries) > 0 {
		part := fillFirstPart(in.Engine, deliveries[:min(size, len(deliveries))])
		if err := in.record(ctx, part, &tally); err != nil {
			return tally, err
		}
		deliveries = deliveries[len(part):]
	}
	return tally, nil
}

// isCopy reports whether the same hook may also have come as a live request.
func isCopy(d wire.Delivery) bool { return d.GaveUp && d.Hook != nil }

func (in *Ingester) record(ctx context.Context, deliveries []wire.Delivery, tally *wire.Tally) error {
	fresh := in.withoutIngested(deliveries, tally)
	var copies []*events.Hook
	for _, d := range fresh {
		if isCopy(d) {
			copies = append(copies, d.Hook)
		}
	}
	stored, err := in.findOriginals(ctx, copies)
	if err != nil {
		return err
	}
	var records []events.Body
	for _, d := range fresh {
		if isCopy(d) && stored[keyOf(d.Hook)] {
			tally.Duplicate++
		} else {
			records = append(records, d.Body())
		}
		if isCopy(d) {
			records = append(records, &events.Released{InvocationID: d.Hook.ID})
		}
	}
	applied, err := in.Engine.Append(ctx, records...)
	for _, a := range applied {
		tally.Position = a.Position
		_, isHook := a.Body.(*events.Hook)
		_, isRejection := a.Body.(*events.Rejected)
		switch {
		case a.Outcome.Status == lineage.Duplicate:
			tally.Duplicate++
		case isHook:
			tally.Folded++
		case isRejection:
			tally.Rejected++
		}
	}
	return err
}

// withoutIngested counts off the deliveries of earlier batches.
func (in *Ingester) withoutIngested(deliveries []wire.Delivery, tally *wire.Tally) (fresh []wire.Delivery) {
	for _, d := range deliveries {
		conversation, id, _ := d.Identity()
		var known bool
		in.Engine.View(func(f *projections.Fold) {
			known = f.Tree().HasHistory(conversation, id)
			tally.Position = f.Position
		})
		if known {
			tally.Duplicate++
		} else {
			fresh = append(fresh, d)
		}
	}
	return fresh
}

// DrainSpool folds what forwarders have spooled, and tells them that the node answers again.
func (in *Ingester) DrainSpool(ctx context.Context) error {
	spooled := spool.Spool(in.Home.Spool())
	err := spooled.Drain(func(deliveries []wire.Delivery) error {
		_, err := in.ingest(ctx, deliveries, in.Place.seesOrOutlived)
		return err
	})
	if err == nil {
		spooled.NoteReady()
	}
	return err
}
