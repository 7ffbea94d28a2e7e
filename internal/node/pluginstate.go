package node

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/projections/pluginlog"
	"github.com/lineage-node/lineage-node/reducer"
)

// PrepareWrite checks a write to a plugin's state, and says what it would become now.
func (n *Node) PrepareWrite(ctx context.Context, write api.PluginWrite) (*events.Plugin, api.PluginWritten, error) {
	err := cmp.Or(checkID("plugin", write.Plugin), checkID("key", write.Key), n.engine.Sync(ctx))
	switch {
	case err != nil:
	case write.Plugin == "" || write.Version < 1:
		err = api.Errorf(api.InvalidInput, "plugin and version must be given")
	case write.Key == "" && write.Kind == "":
		err = api.Errorf(api.InvalidInput, "key must be given, so that a retry is safe")
	case write.Kind == "" && len(write.Body) > api.MaxPluginEventBytes:
		err = api.Errorf(api.LimitExceeded, "body is larger than %d KiB", api.MaxPluginEventBytes>>10)
	}
	if err != nil {
		return nil, api.PluginWritten{}, err
	}
	record := &events.Plugin{
		Plugin: write.Plugin, Version: write.Version, Kind: events.PluginKind(write.Kind), Key: write.Key,
		ExpectedRevision: write.ExpectedRevision, Body: string(write.Body), Digest: write.Digest, DigestOf: write.DigestOf,
	}
	var outcome reducer.Outcome
	n.engine.View(func(f *projections.Fold) { outcome = f.Plugins().Foresee(record) })
	written, err := writtenOf(outcome)
	return record, written, err
}

func writtenOf(outcome reducer.Outcome) (api.PluginWritten, error) {
	if err := refusal(outcome); err != nil {
		return api.PluginWritten{}, err
	}
	return api.PluginWritten{Revision: pluginlog.Revision(outcome), Replayed: outcome.Status == pluginlog.Replayed}, nil
}

// WritePlugin adds a revision to a plugin's state.
func (n *Node) WritePlugin(ctx context.Context, _ Client, write api.PluginWrite) (api.PluginWritten, error) {
	record, written, err := n.PrepareWrite(ctx, write)
	if err != nil || written.Replayed {
		return written, err
	}
	outcome, err := n.record(ctx, record)
	if err != nil {
		return api.PluginWritten{}, err
	}
	return writtenOf(outcome)
}

// ReadPlugin gives a plugin's writes after a revision.
func (n *Node) ReadPlugin(ctx context.Context, client Client, request api.PluginRead) (api.PluginRevisions, error) {
	if request.Cursor != "" {
		return nextPage[api.PluginRevisions](n, client, request.Cursor)
	}
	var writes []pluginlog.Write
	err := n.engine.Sync(ctx)
	if err == nil && request.Journal {
		writes, err = n.journaledWrites(ctx, request)
	} else {
		n.engine.View(func(f *projections.Fold) { writes = slices.Collect(f.Plugins().After(request.Plugin, request.After)) })
	}
	if err != nil {
		return api.PluginRevisions{}, err
	}
	size := func(w *pluginlog.Write) int { return 128 + len(w.Body) }
	return firstPage(n, client, writes, size, func(page []pluginlog.Write, next string) api.PluginRevisions {
		revisions := make([]api.PluginRevision, len(page))
		for i, w := range page {
			revisions[i] = api.PluginRevision{
				Revision: w.Revision, Version: w.Version, Kind: string(w.Kind), Body: json.RawMessage(w.Body), At: w.At.UTC(), Digest: int64(w.Digest),
			}
		}
		return api.PluginRevisions{Revisions: revisions, Next: next}
	}), nil
}

func (n *Node) journaledWrites(ctx context.Context, request api.PluginRead) (writes []pluginlog.Write, err error) {
	_, err = n.history.Replay(ctx, 0, func(_ *projections.Fold, applied *reducer.Applied) bool {
		if p, ok := applied.Body.(*events.Plugin); ok && p.Plugin == request.Plugin && applied.Outcome.Status == "" {
			if revision := pluginlog.Revision(applied.Outcome); revision > request.After {
				writes = append(writes, pluginlog.WriteOf(p, revision, applied.At))
			}
		}
		return true
	})
	return writes, err
}
