package node

import (
	"context"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/hosts"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/projections/lineage"
)

// Ingest folds hooks that nobody waits for: a capture's or a spool's. They spend no notice and
// run no route. One that an earlier batch has brought is not even journaled again.
func (n *Node) Ingest(ctx context.Context, _ Client, batch hosts.Batch) (tally hosts.Tally, err error) {
	if len(batch.Deliveries) > hosts.MaxBatch {
		return tally, api.Errorf(api.LimitExceeded, "deliveries holds more than %d hooks", hosts.MaxBatch)
	}
	if err := n.engine.Sync(ctx); err != nil {
		return tally, err
	}
	var records []events.Body
	for _, d := range batch.Deliveries {
		d = screen(d)
		conversation, id, via := d.Identity()
		if via != events.ViaSpool {
			d.Mark(events.ViaIngest)
		}
		var known bool
		n.engine.View(func(f *projections.Fold) { known, tally.Position = f.Tree().HasHistory(conversation, id), f.Position })
		if known {
			tally.Duplicate++
			continue
		}
		if records = append(records, d.Body()); d.GaveUp && d.Hook != nil {
			records = append(records, &events.Released{InvocationID: id})
		}
	}
	applied, err := n.engine.Append(ctx, records...)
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
	return tally, err
}

// DrainSpool folds what forwarders have spooled, and tells them that the node answers again.
func (n *Node) DrainSpool(ctx context.Context) error {
	err := n.spool().Drain(func(deliveries []hosts.Delivery) error {
		_, err := n.Ingest(ctx, Client{}, hosts.Batch{Deliveries: deliveries})
		return err
	})
	if err == nil {
		n.spool().NoteReady()
	}
	return err
}
