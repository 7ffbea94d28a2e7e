package projections

import (
	"fmt"
	"iter"
	"slices"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/projections/notices"
	"github.com/lineage-node/lineage-node/projections/pluginlog"
	"github.com/lineage-node/lineage-node/reducer"
)

// projection is a [reducer.Projection] without its state type.
type projection interface {
	Version() int
	Upgrade(from, to int) (reducer.Outcome, []reducer.Change, error)
	Entities() iter.Seq[reducer.Entity]
	Restore(reducer.Entity) error
}

func (f *Fold) projection(name string) (projection, error) {
	switch name {
	case lineage.Name:
		return f.lineage, nil
	case notices.Name:
		return f.notices, nil
	case pluginlog.Name:
		return f.plugins, nil
	}
	return nil, fmt.Errorf("projection %q is %w", name, events.ErrUnknown)
}

// Head takes down the whole state.
func (f *Fold) Head() *reducer.Head {
	part := func(name string, p projection) reducer.ProjectionHead {
		return reducer.ProjectionHead{Name: name, Version: p.Version(), Entities: slices.Collect(p.Entities())}
	}
	return &reducer.Head{
		Journal: f.Journal, Position: f.Position, Chain: f.Chain.String(),
		Projections: []reducer.ProjectionHead{
			part(lineage.Name, f.lineage), part(notices.Name, f.notices), part(pluginlog.Name, f.plugins),
		},
	}
}

// Resume returns the fold that a head was taken from.
func Resume(rules Rules, head *reducer.Head) (*Fold, error) {
	chain, err := reducer.ParseChain(head.Chain)
	if err != nil {
		return nil, err
	}
	f := &Fold{Journal: head.Journal, Position: head.Position, Chain: chain, rules: rules}
	if err := f.open(events.Versions{Lineage: head.Part(lineage.Name).Version, Notices: head.Part(notices.Name).Version}); err != nil {
		return nil, err
	}
	for _, part := range head.Projections {
		p, err := f.projection(part.Name)
		for i := 0; err == nil && i < len(part.Entities); i++ {
			err = p.Restore(part.Entities[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return f, nil
}
