package plugin

import (
	"context"
	"fmt"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
)

// Verification is the result of replaying a plugin's state.
type Verification struct {
	Verdict   api.Verdict `json:"verdict"`
	Revisions uint64      `json:"revisions"`
	// Compared counts the writes and baselines that were held against the replay. A write that
	// another overtook between its trial and its append is compared only in a pass over the journal.
	Compared    int `json:"compared"`
	NotCompared int `json:"notCompared"`
	// Revision is the first that diverges or cannot be read, and Detail says how.
	Revision uint64 `json:"revision,omitempty"`
	Detail   string `json:"detail,omitempty"`
	// Position is where an export diverges.
	Position uint64 `json:"position,omitempty"`
}

// String words the result for people.
func (v Verification) String() string {
	counts := fmt.Sprintf("%d revisions replayed, %d compared, %d without evidence", v.Revisions, v.Compared, v.NotCompared)
	if v.Detail == "" {
		return string(v.Verdict) + ": " + counts
	}
	return string(v.Verdict) + ": " + api.OneLine(v.Detail) + "\n" + counts
}

// Verify implements [AnyState].
func (s *State[S, E]) Verify(ctx context.Context, from Reader) (v Verification, err error) {
	scope := from.scope()
	if err := s.belongs(ctx, scope); err != nil {
		return v, err
	}
	writes, err := readJournal(ctx, scope.backend, scope.mount.Plugin.Name)
	if err != nil {
		return v, err
	}
	replay := NewReplay(s)
	var trusted uint64
	if len(writes) > 0 && writes[0].Kind == string(events.PluginBaseline) {
		if err := replay.Resume(writes[0]); err != nil {
			return v, err
		}
		trusted, writes = writes[0].Revision, writes[1:]
	}
	for _, write := range writes {
		record := &events.Plugin{
			Version: write.Version, Kind: events.PluginKind(write.Kind), Body: string(write.Body), Digest: write.Digest, DigestOf: write.Revision,
		}
		if !replay.Check(record, events.TimeOf(write.At), write.Revision) {
			break
		}
	}
	v = replay.Result()
	if trusted > 0 && v.Verdict == api.Match {
		v.Detail = fmt.Sprintf("from revision %d on, since the older records are gone", trusted+1)
	}
	return v, nil
}

// readJournal gives all of a plugin's writes that the journal still has.
func readJournal(ctx context.Context, backend Backend, name string) ([]api.PluginRevision, error) {
	writes, err := backend.ReadPlugin(ctx, api.PluginRead{Plugin: name, Journal: true})
	if api.CodeOf(err) == api.NotFound { // not at once, since a node of an earlier release refuses the field
		return backend.ReadPlugin(ctx, api.PluginRead{Plugin: name, Journal: true, Partial: true})
	}
	return writes, err
}
