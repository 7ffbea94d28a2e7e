package source

import (
	"context"

	"github.com/lineage-node/lineage-node/internal/journal"
	"github.com/lineage-node/lineage-node/internal/store"
)

// Home is the journal of a stopped home, with the head that its next start would resume from.
type Home struct {
	store *store.Store
	mark  journal.Mark
	head  journal.HeadFile
}

// OfHome reads an open store.
func OfHome(s *store.Store) *Home {
	h := &Home{store: s, mark: journal.ReadMark(s.Home)}
	if heads := journal.Heads(s.Home); len(heads) > 0 {
		h.head = heads[0]
	}
	return h
}

// Outline implements [Source].
func (h *Home) Outline() Outline {
	return Outline{Name: "the stopped home " + string(h.store.Home), Expected: h.mark.Position, HeadAt: h.head.Position}
}

// Records implements [Source].
func (h *Home) Records(ctx context.Context, visit func([]byte) error) error {
	last, err := h.store.Last(ctx)
	if err != nil {
		return err
	}
	return h.store.Read(ctx, 1, last, func(m journal.Message) error { return visitPack(m.Pack, visit) })
}

// Ending implements [Source].
func (h *Home) Ending(context.Context) (Ending, error) {
	ending := Ending{Reached: max(h.mark.Position, h.head.Position)}
	if h.head.Path != "" {
		ending.Head, ending.HeadDamage = h.head.Read()
	}
	return ending, nil
}
