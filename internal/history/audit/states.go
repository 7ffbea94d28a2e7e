package audit

import (
	"errors"
	"fmt"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/reducer"
)

// states are a home's base and heads, and what a replay finds at their positions.
type states struct {
	dir     home.Home
	base    *reducer.Head
	baseErr error
	heads   []journal.HeadFile
	// places has an entry for each of those positions from the start, so that the reader and the
	// replay, which run side by side, never write to the map itself.
	places map[uint64]*place
}

// place is what the journal has at a position.
type place struct {
	fold *projections.Fold
	// sequence is the message that ends there, or 0.
	sequence uint64
}

func storedStates(dir home.Home) *states {
	s := &states{dir: dir, heads: journal.Heads(dir), places: map[uint64]*place{}}
	s.base, s.baseErr = store.ReadBase(dir)
	if s.base != nil {
		s.places[s.base.Position] = &place{}
	}
	for _, file := range s.heads {
		s.places[file.Position] = &place{}
	}
	return s
}

func (s *states) keepSequence(m journal.Message, position uint64) error {
	if at := s.places[position]; at != nil {
		at.sequence = m.Sequence
	}
	return nil
}

func (s *states) keepReplayed(fold *projections.Fold) {
	if at := s.places[fold.Position]; at != nil {
		at.fold = fold.Fork()
	}
}

// compare holds the files against the replay that a report tells of.
func (s *states) compare(report verify.Report) []DamagedFile {
	var damaged []DamagedFile
	if d := s.compareBase(report); d != nil {
		damaged = append(damaged, DamagedFile{Path: s.dir.Base(), Divergence: *d, IsBase: true})
	}
	for _, file := range s.heads {
		if d := s.compareHead(file, report); d != nil {
			d.Detail = fmt.Sprintf("the head %s is damaged: %s", file.Path, d.Detail)
			damaged = append(damaged, DamagedFile{Path: file.Path, Divergence: *d})
		}
	}
	return damaged
}

func (s *states) compareBase(report verify.Report) *verify.Divergence {
	if api.CodeOf(s.baseErr) == api.Corrupt {
		return verify.DamagedHead(journal.Base(s.dir).Position, "%v", s.baseErr)
	}
	d := s.compareState(s.base, report)
	if d != nil {
		d.Detail = fmt.Sprintf("the base %s is damaged: %s", s.dir.Base(), d.Detail)
	}
	return d
}

func (s *states) compareHead(file journal.HeadFile, report verify.Report) *verify.Divergence {
	head, err := file.Read()
	switch {
	case errors.Is(err, reducer.ErrDamagedHead):
		return verify.DamagedHead(file.Position, "it has been cut short or changed")
	case err != nil:
		return nil // a running node has dropped it meanwhile
	case report.Journal != "" && head.Journal != report.Journal:
		return verify.DamagedHead(file.Position, "it belongs to another journal")
	case head.Position != file.Position:
		return verify.DamagedHead(file.Position, "it does not stand where its name says")
	}
	return s.compareState(head, report)
}

func (s *states) compareState(stored *reducer.Head, report verify.Report) *verify.Divergence {
	if stored == nil {
		return nil
	}
	at := s.places[stored.Position]
	if at.fold == nil || !soundAt(report, stored.Position) {
		return nil
	}
	if d := verify.CompareHead(stored, at.fold); d != nil {
		d.Detail = "it holds another state than the records before it fold to"
		if report.Base > 0 {
			d.Detail += startSuspicion(s.dir, report.Base)
		}
		return d
	}
	if stored.Sequence != at.sequence {
		return verify.DamagedHead(stored.Position, "it names the wrong message of the store")
	}
	return nil
}

// soundAt reports whether the replay's state at a position may judge a file.
func soundAt(report verify.Report, position uint64) bool {
	d := report.Divergence
	return d == nil || d.Cause == api.DamagedHead || d.Position > position
}
