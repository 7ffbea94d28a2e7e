package plugin

import (
	"context"
	"encoding/json"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/reducer"
)

// State is a plugin's state S: a versioned pure reducer over events E, which are stored as JSON
// in the node's journal. Two processes that read one revision get equal states.
type State[S, E any] struct{ definition reducer.Definition[S, E] }

// NewState declares a state. The rules get no clock, so a time that they need goes in the event.
func NewState[S, E any](definition reducer.Definition[S, E]) *State[S, E] {
	return &State[S, E]{definition}
}

// AnyState is a [*State] of any type.
type AnyState interface {
	// Verify replays every write, and compares each with the evidence that its writer left.
	Verify(context.Context, Reader) (Verification, error)
}

// Snapshot is a state at one revision. It is the reader's own copy: changing it changes nothing.
type Snapshot[S any] struct {
	State S
	// Revision counts the writes. 0 is the empty state.
	Revision uint64
}

// Read returns the latest state, with the request's own writes in it.
func (s *State[S, E]) Read(ctx context.Context, from Reader) (Snapshot[S], error) {
	r, err := s.current(ctx, from.scope())
	if err != nil {
		return Snapshot[S]{}, err
	}
	return r.snapshot()
}

// ReadAt returns the state at an exact revision, or [api.RevisionUnavailable] for one to come.
// One whose records have been deleted is [api.NotFound].
func (s *State[S, E]) ReadAt(ctx context.Context, from Reader, revision uint64) (Snapshot[S], error) {
	scope := from.scope()
	if err := s.belongs(ctx, scope); err != nil {
		return Snapshot[S]{}, err
	}
	name := scope.mount.Plugin.Name
	writes, err := scope.backend.ReadPlugin(ctx, api.PluginRead{Plugin: name})
	if err == nil && revision > 0 && len(writes) > 0 && writes[0].Revision > revision {
		writes, err = readJournal(ctx, scope.backend, name) // a baseline has replaced that revision in the head
	}
	if err == nil && revision > 0 && len(writes) > 0 && writes[0].Revision > revision {
		err = api.Errorf(api.NotFound, "revision is %d, but the records before revision %d are gone", revision, writes[0].Revision)
	}
	r := s.empty()
	for i := 0; err == nil && i < len(writes) && writes[i].Revision <= revision; i++ {
		_, err = r.apply(writes[i])
	}
	if err == nil && r.revision != revision {
		err = api.Errorf(api.RevisionUnavailable, "revision is %d, but the state is at %d", revision, r.revision)
	}
	if err != nil {
		return Snapshot[S]{}, err
	}
	return r.snapshot()
}

// Write says on what terms an event is dispatched.
type Write struct {
	// Key must be given. The same key and event again return the first revision; another event
	// under that key is [api.IdempotencyConflict].
	Key string
	// ExpectedRevision, if set, is where the state must be, else it is [api.RevisionConflict].
	ExpectedRevision *uint64
}

// Dispatch adds an event, unless the rules refuse it. In a mounted route the write is stored when
// the route returns, and the revision is the one that it will have unless another comes first.
func (s *State[S, E]) Dispatch(ctx context.Context, request *Request, event E, terms Write) (api.PluginWritten, error) {
	body, err := json.Marshal(event)
	if err != nil {
		return api.PluginWritten{}, api.Errorf(api.InvalidInput, "the event has no JSON form: %v", err)
	}
	r, err := s.upgraded(ctx, request, &terms)
	if err != nil {
		return api.PluginWritten{}, err
	}
	write := api.PluginWrite{
		Plugin: request.mount.Plugin.Name, Version: s.definition.Latest(), Key: terms.Key, ExpectedRevision: terms.ExpectedRevision, Body: body,
	}
	trial, err := r.try(&write)
	if err != nil {
		return api.PluginWritten{}, err
	}
	if trial.Refused() {
		// The refusal may be of a retry, whose first try succeeded. No state is at this revision,
		// so asking stores nothing.
		write.ExpectedRevision = new(uint64(1<<53 - 1))
		if written, err := request.backend.WritePlugin(ctx, write); err == nil {
			return written, nil
		}
		return api.PluginWritten{}, &api.Error{Code: api.Code(trial.Status), Message: trial.Refusal}
	}
	written, err := request.backend.WritePlugin(ctx, write)
	if err == nil && !written.Replayed {
		s.wrote(ctx, request, r, written.Revision)
	}
	return written, err
}

// upgraded returns the current state, having journaled any steps to the latest version. An
// expected revision moves along with them.
func (s *State[S, E]) upgraded(ctx context.Context, request *Request, terms *Write) (*replica[S, E], error) {
	for {
		r, err := s.current(ctx, request.Scope)
		if err != nil || r.projection.Version() == s.definition.Latest() {
			return r, err
		}
		from := r.revision
		write := api.PluginWrite{
			Plugin: request.mount.Plugin.Name, Version: r.projection.Version() + 1, Kind: string(events.PluginUpgrade), ExpectedRevision: &from,
		}
		if _, err = r.try(&write); err == nil {
			_, err = request.mount.backend.WritePlugin(ctx, write)
		}
		if err != nil && api.CodeOf(err) != api.RevisionConflict { // else another writer came first
			return nil, err
		}
		if err == nil && terms.ExpectedRevision != nil && *terms.ExpectedRevision == from {
			terms.ExpectedRevision = new(from + 1)
		}
	}
}

// wrote keeps a held-back write readable, and now and then writes a baseline.
func (s *State[S, E]) wrote(ctx context.Context, request *Request, r *replica[S, E], revision uint64) {
	if r.revision == revision && r.needsBaseline() {
		s.compact(ctx, request, r)
	}
	if request.deferred {
		request.mu.Lock()
		defer request.mu.Unlock()
		request.staged = r
	}
}

func (s *State[S, E]) belongs(ctx context.Context, scope *Scope) error {
	if scope.mount.Plugin.State != AnyState(s) {
		return api.Errorf(api.InvalidInput, "this is not the state of the plugin %s", scope.mount.Plugin.Name)
	}
	return scope.usable(ctx)
}

// current catches up with the node, and returns a copy.
func (s *State[S, E]) current(ctx context.Context, scope *Scope) (*replica[S, E], error) {
	if err := s.belongs(ctx, scope); err != nil {
		return nil, err
	}
	if staged := s.staged(scope); staged != nil {
		return staged, nil
	}
	m := scope.mount
	m.mu.Lock()
	defer m.mu.Unlock()
	r, begun := m.replica.(*replica[S, E])
	if !begun {
		r = s.empty()
	}
	writes, err := scope.backend.ReadPlugin(ctx, api.PluginRead{Plugin: m.Plugin.Name, After: r.revision})
	if err != nil {
		return nil, err
	}
	m.replica = nil // a rule that panics may leave half an event applied
	for _, write := range writes {
		if _, err := r.apply(write); err != nil {
			return nil, err
		}
	}
	m.replica = r
	return r.fork(), nil
}

func (s *State[S, E]) staged(scope *Scope) *replica[S, E] {
	scope.mu.Lock()
	defer scope.mu.Unlock()
	if staged, ok := scope.staged.(*replica[S, E]); ok {
		return staged.fork()
	}
	return nil
}
