package source

import (
	"context"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/reducer"
)

// Stored is a journal that is kept as messages: by a node, in a stopped home or in an archive.
// Whoever opens it says how they are read. Only Read is needed.
type Stored struct {
	// Known is its outline. The journal must reach the position that it expects.
	Known Outline
	// Read hands visit the messages from first on, as they are.
	Read func(ctx context.Context, first uint64, visit func(journal.Message) error) error
	// ReadHead gives the head that the outline announces.
	ReadHead func() (*reducer.Head, error)
	// StartFor gives a stored state shortly before a position, or else the one from which the records
	// are at hand. It gives nil where they are to be read from position 1.
	StartFor func(ctx context.Context, position uint64) (*reducer.Head, error)
	// IsForeign tells the id of another journal, whose files have come to lie beside this one.
	IsForeign func(id string) bool
	// Await returns once there are records that have not been read. Only a running node has it.
	Await func(context.Context) error
	// AfterMessage is shown each message whose records have been handed on, and the position of the last.
	AfterMessage func(m journal.Message, position uint64) error

	// sequence and position say how far the reading has come.
	sequence, position uint64
}

// StartAfter makes it the suffix after a base, unless that is nil or another journal's. It must
// come before any reading.
func (s *Stored) StartAfter(base *reducer.Head) {
	if base == nil || s.IsForeign != nil && s.IsForeign(base.Journal) {
		return
	}
	s.Known.Base = base
	s.sequence, s.position = base.Sequence, base.Position
	if s.Known.HeadAt < base.Position {
		s.Known.HeadAt = 0
	}
}

// SkipTo starts it as near before a position as a stored state allows. Where that cannot be had, as
// from a node of an earlier release, it stays as it is. It must come before any reading.
func (s *Stored) SkipTo(ctx context.Context, position uint64) {
	if head, err := s.StartFor(ctx, position); err == nil {
		s.StartAfter(head)
	}
}

// Sequence is the last message that has been read, or that the base stands for.
func (s *Stored) Sequence() uint64 { return s.sequence }

// Outline implements [Source].
func (s *Stored) Outline() Outline { return s.Known }

// Records implements [Source]. Called again, it goes on where it stopped.
func (s *Stored) Records(ctx context.Context, visit func([]byte) error) error {
	return s.Read(ctx, s.sequence+1, func(m journal.Message) error {
		records, err := events.Unpack(m.Pack)
		for i := 0; err == nil && i < len(records); i++ {
			err = visit(records[i])
		}
		if err != nil {
			return err
		}
		s.sequence = m.Sequence
		s.position += uint64(len(records))
		if s.AfterMessage == nil {
			return nil
		}
		return s.AfterMessage(m, s.position)
	})
}

// Ending implements [Source].
func (s *Stored) Ending(context.Context) (Ending, error) {
	ending := Ending{Reached: s.Known.Expected}
	if s.Known.HeadAt > 0 {
		ending.Head, ending.HeadDamage = s.ReadHead()
	}
	return ending, nil
}
