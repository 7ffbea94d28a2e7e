package plugin

import (
	"bytes"
	"context"
	"fmt"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
)

// Verification is the result of replaying a plugin's state.
type Verification struct {
	Verdict   api.Verdict `json:"verdict"`
	Revisions uint64      `json:"revisions"`
	// Compared counts the writes and baselines that were held against the replay. A write has no
	// evidence if another came between its trial and its append.
	Compared    int `json:"compared"`
	NotCompared int `json:"notCompared"`
	// Revision is the first that diverges or cannot be read, and Detail says how.
	Revision uint64 `json:"revision,omitempty"`
	Detail   string `json:"detail,omitempty"`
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
	writes, err := scope.backend.ReadPlugin(ctx, api.PluginRead{Plugin: scope.mount.Plugin.Name, Journal: true})
	if err != nil {
		return v, err
	}
	r := s.empty()
	for _, write := range writes {
		agrees, err := r.check(write)
		switch v.Revisions = r.revision; {
		case err != nil:
			v.Verdict, v.Revision, v.Detail = api.Unverifiable, write.Revision, err.Error()
			return v, nil
		case write.Digest == 0 && write.Kind != string(events.PluginBaseline):
			v.NotCompared++
		case agrees:
			v.Compared++
		default:
			v.Verdict, v.Revision = api.Diverged, write.Revision
			v.Detail = fmt.Sprintf("today's rules make something else of revision %d: %.200s", write.Revision, write.Body)
			return v, nil
		}
	}
	if v.Verdict = api.Match; v.Compared == 0 {
		v.Verdict, v.Detail = api.Unverifiable, "no write has evidence, so nothing was compared"
	}
	return v, nil
}

func (r *replica[S, E]) check(write api.PluginRevision) (agrees bool, err error) {
	if write.Kind != string(events.PluginBaseline) {
		applied, err := r.apply(write)
		return digestOf(applied) == write.Digest, err
	}
	stored := r.fork()
	if _, err := stored.apply(write); err != nil {
		return false, err
	}
	want, _ := stored.entities() // strings only
	have, _ := r.entities()
	return bytes.Equal(want, have), nil
}
