// Package query reads a node's state, at present or in the past, and answers the requests that
// only read: the tree, a watch, and the journal itself.
package query

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/history/past"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/projections/pluginlog"
	"github.com/lineage-node/lineage-node/reducer"
)

// States is where a query gets its state: from a [Reader], or from a journal that no node serves.
type States interface {
	Present(context.Context) (lookup.State, error)
	// At takes the fields of a request that look back.
	At(ctx context.Context, at uint64, when string) (lookup.State, error)
}

// Reader gives a node's state.
type Reader struct {
	Engine  *engine.Engine
	History *engine.History
	Checks  *Checks
}

// Present returns the state with everything that has been acknowledged. It is a snapshot, so a
// query may take its time without holding up a hook.
func (r *Reader) Present(ctx context.Context) (lookup.State, error) {
	if err := r.Engine.Sync(ctx); err != nil {
		return lookup.State{}, err
	}
	return lookup.State{Fold: r.Engine.Snapshot().Fold, Now: r.Engine.Now()}, nil
}

// At returns the state just after a position, as of that record's time, or the state at a time.
// With neither it is the present.
func (r *Reader) At(ctx context.Context, at uint64, when string) (lookup.State, error) {
	state, err := r.Present(ctx)
	if err != nil {
		return state, err
	}
	moment, err := past.Parse(at, when, state.Now)
	if err != nil || moment == (past.Moment{}) {
		return state, err
	}
	position, err := moment.Find(state.Position, func(t events.Time) (uint64, events.Time, error) { return r.History.LastBy(ctx, t) })
	if err != nil {
		return state, err
	}
	if moment.Time != 0 && position == state.Position {
		return lookup.State{Fold: state.Fold, Now: moment.Time}, nil
	}
	if _, err := r.Checks.allowHistory(ctx, position); err != nil {
		return state, err
	}
	state.Fold, err = r.History.Replay(ctx, position-1, func(_ *projections.Fold, applied *reducer.Applied) bool {
		state.Now = cmp.Or(moment.Time, applied.At)
		return false
	})
	return state, err
}

// PluginWrites folds the journal again for a plugin's writes, also those that a baseline has replaced.
func (r *Reader) PluginWrites(ctx context.Context, request api.PluginRead) (writes []pluginlog.Write, err error) {
	// The node's rules say which writes count, and number them. A plugin whose own rules have
	// changed needs the writes to show where.
	if _, err := r.Checks.allowHistory(ctx, math.MaxUint64); err != nil && !r.Checks.BlamesPlugin.Load() {
		return nil, err
	}
	var after uint64
	if request.Partial {
		earliest, err := r.History.Earliest(ctx)
		if err != nil {
			return nil, err
		}
		after, writes = earliest.Position, slices.Collect(earliest.Plugins().After(request.Plugin, request.After))
	}
	_, err = r.History.Replay(ctx, after, func(_ *projections.Fold, applied *reducer.Applied) bool {
		if p, ok := applied.Body.(*events.Plugin); ok && p.Plugin == request.Plugin && applied.Outcome.Status == "" {
			if revision := pluginlog.Revision(applied.Outcome); revision > request.After {
				writes = append(writes, pluginlog.WriteOf(p, revision, applied.At))
			}
		}
		return true
	})
	return writes, err
}
