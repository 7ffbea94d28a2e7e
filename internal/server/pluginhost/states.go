package pluginhost

import (
	"cmp"
	"context"
	"slices"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/render/view"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/internal/server/query"
	"github.com/lineage-node/lineage-node/internal/storage/engine"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/projections/pluginlog"
	"github.com/lineage-node/lineage-node/reducer"
)

// States keeps the writes of plugins' states, whether the plugins are mounted or run elsewhere.
type States struct {
	Engine *engine.Engine
	Reader *query.Reader
	Pages  *query.Pages
}

// prepare checks a write to a plugin's state, and says what it would become after as many
// other writes as are ahead of it.
func (s *States) prepare(write api.PluginWrite, ahead uint64) (*events.Plugin, api.PluginWritten, error) {
	record, err := view.PluginRecord(write)
	if err = cmp.Or(err, lookup.CheckID("plugin", write.Plugin), lookup.CheckID("key", write.Key)); err != nil {
		return nil, api.PluginWritten{}, err
	}
	trial := *record
	if expected := write.ExpectedRevision; expected != nil && *expected >= ahead {
		trial.ExpectedRevision = new(*expected - ahead)
	}
	var outcome reducer.Outcome
	s.Engine.View(func(f *projections.Fold) { outcome = f.Plugins().Foresee(&trial) })
	written, err := view.PluginWritten(outcome)
	if !written.Replayed {
		written.Revision += ahead
	}
	return record, written, err
}

// Write adds a revision to a plugin's state.
func (s *States) Write(ctx context.Context, _ lookup.Client, write api.PluginWrite) (api.PluginWritten, error) {
	if err := s.Engine.Sync(ctx); err != nil {
		return api.PluginWritten{}, err
	}
	record, written, err := s.prepare(write, 0)
	if err != nil || written.Replayed {
		return written, err
	}
	applied, err := s.Engine.Append(ctx, record)
	if err != nil {
		return api.PluginWritten{}, err
	}
	return view.PluginWritten(applied[0].Outcome)
}

// Read gives a plugin's writes after a revision.
func (s *States) Read(ctx context.Context, client lookup.Client, request api.PluginRead) (api.PluginRevisions, error) {
	if request.Cursor != "" {
		return query.NextPage[api.PluginRevisions](s.Pages, client, request.Cursor)
	}
	if err := s.Engine.Sync(ctx); err != nil {
		return api.PluginRevisions{}, err
	}
	revisions, err := s.revisions(ctx, request)
	if err != nil {
		return api.PluginRevisions{}, err
	}
	size := func(r *api.PluginRevision) int { return 128 + len(r.Body) }
	return query.FirstPage(s.Pages, client, revisions, size, func(page []api.PluginRevision, next string) api.PluginRevisions {
		return api.PluginRevisions{Revisions: page, Next: next}
	}), nil
}

func (s *States) revisions(ctx context.Context, request api.PluginRead) (_ []api.PluginRevision, err error) {
	var writes []pluginlog.Write
	if request.Journal {
		writes, err = s.Reader.PluginWrites(ctx, request)
	} else {
		s.Engine.View(func(f *projections.Fold) { writes = slices.Collect(f.Plugins().After(request.Plugin, request.After)) })
	}
	return view.PluginRevisions(writes), err
}
