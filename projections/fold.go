// Package projections folds a journal into all of its projections at once.
package projections

import (
	"errors"
	"fmt"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/projections/notices"
	"github.com/lineage-node/lineage-node/projections/pluginlog"
	"github.com/lineage-node/lineage-node/reducer"
)

// ErrGenesis marks a journal that does not have exactly one genesis, at its start.
var ErrGenesis = errors.New("a journal has one genesis record, at position 1")

// Rules holds the definitions that a fold uses. Package migrations gives the released ones.
type Rules struct {
	Lineage reducer.Definition[*lineage.Tree, reducer.Input]
	Notices reducer.Definition[*notices.Ledger, reducer.Input]
}

// Latest gives the newest version of each projection.
func (r Rules) Latest() events.Versions {
	return events.Versions{Lineage: r.Lineage.Latest(), Notices: r.Notices.Latest()}
}

// Fold is the state of a journal up to a position. It is not safe for concurrent use.
type Fold struct {
	Journal  string
	Position uint64
	Chain    reducer.Chain

	rules   Rules
	lineage *reducer.Projection[*lineage.Tree, reducer.Input]
	notices *reducer.Projection[*notices.Ledger, reducer.Input]
	plugins *reducer.Projection[*pluginlog.Log, reducer.Input]
}

// New returns the fold of no records.
func New(rules Rules) *Fold {
	f := &Fold{rules: rules}
	if err := f.open(events.Versions{Lineage: 1, Notices: 1}); err != nil {
		panic(err) // a definition without rules
	}
	return f
}

func (f *Fold) open(versions events.Versions) error {
	tree, treeErr := reducer.New(f.rules.Lineage, versions.Lineage)
	ledger, ledgerErr := reducer.New(f.rules.Notices, versions.Notices)
	log, logErr := reducer.New(pluginlog.Definition(), 1)
	if err := errors.Join(treeErr, ledgerErr, logErr); err != nil {
		return err
	}
	f.lineage, f.notices, f.plugins = tree, ledger, log
	return nil
}

// Tree returns the lineage projection.
func (f *Fold) Tree() *lineage.Tree { return f.lineage.State }

// Ledger returns the notices projection.
func (f *Fold) Ledger() *notices.Ledger { return f.notices.State }

// Plugins returns the keys, revisions and events of plugins' states.
func (f *Fold) Plugins() *pluginlog.Log { return f.plugins.State }

// Versions gives the versions in force.
func (f *Fold) Versions() events.Versions {
	return events.Versions{Lineage: f.lineage.Version(), Notices: f.notices.Version()}
}

// Apply folds the next record. On an error the fold stays where it was and cannot go further:
// skipping a record would give a state that no other reader has.
func (f *Fold) Apply(entry events.Entry) (reducer.Applied, error) {
	applied := reducer.Applied{Input: reducer.Input{Position: f.Position + 1, Record: entry.Record}}
	if err := f.dispatch(&applied); err != nil {
		return applied, fmt.Errorf("position %d: %w", applied.Position, err)
	}
	f.Position, f.Chain = applied.Position, f.Chain.Next(entry.Canonical)
	applied.Link = f.Chain.Link()
	return applied, nil
}

func (f *Fold) dispatch(a *reducer.Applied) (err error) {
	if _, isGenesis := a.Body.(*events.Genesis); isGenesis != (a.Position == 1) {
		return ErrGenesis
	}
	switch body := a.Body.(type) {
	case *events.Checkpoint:
	case *events.Hook, *events.Rejected:
		a.Outcome, a.Changes = f.lineage.Apply(a.Input, nil)
	case *events.Plugin:
		a.Outcome, a.Changes = f.plugins.Apply(a.Input, nil)
	case *events.Swept:
		_, a.Changes = f.lineage.Apply(a.Input, nil)
		_, a.Changes = f.notices.Apply(a.Input, a.Changes)
	case *events.Genesis:
		if body.Format != events.Format {
			return fmt.Errorf("journal format %d is %w", body.Format, events.ErrUnknown)
		}
		if err = f.open(body.Versions); err == nil {
			f.Journal = body.Journal
		}
	case *events.Upgraded:
		p, err := f.projection(body.Projection)
		if err == nil {
			a.Outcome, a.Changes, err = p.Upgrade(body.From, body.To)
		}
		return err
	default:
		a.Outcome, a.Changes = f.notices.Apply(a.Input, nil)
	}
	return err
}

// Fork returns an independent copy in constant time. It counts as a write to f.
func (f *Fold) Fork() *Fold {
	fork := *f
	fork.lineage, fork.notices, fork.plugins = f.lineage.Fork(), f.notices.Fork(), f.plugins.Fork()
	return &fork
}

// Len counts the entities of all projections.
func (f *Fold) Len() int { return f.lineage.Len() + f.notices.Len() + f.plugins.Len() }
