package seek_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/history/archive"
	"github.com/lineage-node/lineage-node/internal/history/source"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/internal/storage/replay"
	"github.com/lineage-node/lineage-node/internal/storage/seek"
	"github.com/lineage-node/lineage-node/migrations"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/reducer"
)

const began events.Time = 1_700_000_000_000

// written is a stopped home's journal, with all that a scan of it would find.
type written struct {
	*store.Store
	t      *testing.T
	cursor replay.Cursor
	// states has the state after each message, by its position, and stamps the time of each record.
	states   map[uint64]replay.Cursor
	stamps   []events.Time
	evidence []events.Evidence
}

// write makes a journal of some 22,000 records, in which agents come and are swept away, and whose
// clock once steps back and once runs far ahead.
func write(t *testing.T, packRecords int) *written { return writeAgents(t, packRecords, "root-") }

func writeAgents(t *testing.T, packRecords int, prefix string) *written {
	s, err := store.Create(t.Context(), home.Home(t.TempDir()))
	nodetest.Check(t, err)
	t.Cleanup(s.Close)
	w := &written{Store: s, t: t, cursor: replay.Cursor{Fold: projections.New(migrations.Rules())}, states: map[uint64]replay.Cursor{}}
	pack := []events.Record{{At: began, Body: &events.Genesis{Journal: "j", Format: events.Format, Versions: migrations.Rules().Latest()}}}
	for i := range 22_000 {
		at, root := began+events.Time(i), fmt.Sprint(prefix, i/1500)
		switch {
		case i == 3000:
			at += 400 * 24 * events.Hour
		case i > 12_000:
			at -= 5000
		}
		var body events.Body = &events.Hook{ID: fmt.Sprint(i), Host: "claude", Event: "PreToolUse", Conversation: root, Root: root, ObservedAt: at}
		if i%5000 == 4999 {
			body = &events.Swept{CutoffAt: at, Conversations: []string{fmt.Sprint(prefix, i/1500-3)}}
		}
		if pack = append(pack, events.Record{At: at, Body: body}); len(pack) == packRecords {
			w.append(pack)
			pack = nil
		}
	}
	w.append(pack)
	w.append(nil)
	return w
}

func (w *written) append(records []events.Record) {
	if len(w.evidence) > 0 {
		records = slices.Insert(records, 0, reducer.Seal(w.stamps[len(w.stamps)-1], "0123456789ab", false, w.evidence))
		w.evidence = nil
	}
	var encoded [][]byte
	for _, record := range records {
		entry, err := events.Encode(record)
		nodetest.Check(w.t, err)
		encoded, w.stamps = append(encoded, entry.Canonical), append(w.stamps, record.At)
	}
	pack := events.Pack(encoded)
	sequence, err := w.Append(w.t.Context(), pack)
	nodetest.Check(w.t, err)
	applied, err := w.cursor.Advance(journal.Message{Sequence: sequence, Pack: pack}, nil)
	nodetest.Check(w.t, err)
	for _, a := range applied {
		if a.Body.Type() != "checkpoint" {
			w.evidence = append(w.evidence, a.Evidence())
		}
	}
	w.states[w.cursor.Position] = w.cursor.Fork()
}

func (w *written) end() journal.Boundary {
	return journal.Boundary{Sequence: w.cursor.Sequence, Position: w.cursor.Position}
}

func (w *written) catchUp(rules projections.Rules) error {
	writer := &seek.Writer{Journal: w.Journal, Rules: rules, Pace: func() error { return nil }}
	return writer.CatchUp(w.t.Context(), w.end())
}

func (w *written) index() *seek.Index {
	index, err := seek.Open(w.t.Context(), w.Journal, w.cursor.Sequence)
	nodetest.Check(w.t, err)
	return index
}

func (w *written) files() []string {
	names, err := filepath.Glob(filepath.Join(w.Home().Snapshots(), "*.snapshot"))
	nodetest.Check(w.t, err)
	return names
}

// starts lists where a reader can begin, each held against the scan.
func (w *written) starts() (positions []uint64) {
	w.t.Helper()
	index := w.index()
	for head := index.Nearest(0, w.cursor.Position); head != nil; head = index.Nearest(0, head.Position-1) {
		if want, found := w.states[head.Position]; !found || !bytes.Equal(head.Encode(), want.Head().Encode()) {
			w.t.Fatalf("the state at position %d is not the one that a scan finds", head.Position)
		}
		positions = slices.Insert(positions, 0, head.Position)
	}
	return positions
}

func (w *written) checkTimes() {
	w.t.Helper()
	index := w.index()
	for t := began - 1; t < began+18_000; t += 1237 {
		want := len(w.stamps)
		for want > 0 && w.stamps[want-1] > t {
			want--
		}
		position, earliest, err := index.LastBy(w.t.Context(), w.end(), t)
		if err != nil || position != uint64(want) || want == 0 && earliest != began {
			w.t.Fatalf("%d ms after the beginning is position %d, and it finds %d, %d, %v", t-began, want, position, earliest, err)
		}
	}
}

func TestSeekingFindsWhatAScanFinds(t *testing.T) {
	w := write(t, 200)
	nodetest.Check(t, w.catchUp(migrations.Rules()))
	all := w.starts()
	if len(all) != 5 || w.cursor.Tree().Len() >= 15 {
		t.Fatalf("there are snapshots at %v, and %d agents that were not swept", all, w.cursor.Tree().Len())
	}
	w.checkTimes()

	t.Run("a damaged snapshot is passed over, and made again", func(t *testing.T) {
		name := w.files()[2]
		sound, err := os.ReadFile(name)
		nodetest.Check(t, err)
		for _, offset := range []int{20, len(sound) - 20} {
			damaged := slices.Clone(sound)
			damaged[offset] ^= 1
			nodetest.Check(t, os.WriteFile(name, damaged, 0o600))
			if left := w.starts(); slices.Contains(left, all[2]) || !slices.Contains(left, all[1]) {
				t.Errorf("with byte %d flipped, readers begin at %v", offset, left)
			}
			seek.DropDamaged(w.Home(), func() {})
			nodetest.Check(t, w.catchUp(migrations.Rules()))
			if again := w.starts(); !slices.Equal(again, all) {
				t.Errorf("after byte %d was flipped, there are snapshots at %v and not %v", offset, again, all)
			}
		}
	})

	t.Run("the snapshots of the same records in other messages are not used", func(t *testing.T) {
		repacked := write(t, 500)
		nodetest.Check(t, os.CopyFS(repacked.Home().Snapshots(), os.DirFS(w.Home().Snapshots())))
		if starts := repacked.starts(); len(starts) > 0 {
			t.Errorf("readers begin at %v", starts)
		}
		nodetest.Check(t, repacked.catchUp(migrations.Rules()))
		if starts := repacked.starts(); len(starts) < 4 || len(starts) != len(repacked.files()) {
			t.Errorf("readers begin at %v, and the files are %v", starts, repacked.files())
		}
	})

	// As when a backup has been restored and has gone its own way, and files of both are put together.
	t.Run("a snapshot of another history at the same position is not used", func(t *testing.T) {
		other := writeAgents(t, 200, "other-")
		nodetest.Check(t, other.catchUp(migrations.Rules()))
		for i, name := range other.files() {
			foreign, err := os.ReadFile(name)
			nodetest.Check(t, err)
			nodetest.Check(t, os.WriteFile(w.files()[i], foreign, 0o600))
			if left := w.starts(); slices.Contains(left, all[i]) || filepath.Base(name) != filepath.Base(w.files()[i]) {
				t.Errorf("with %s in place of its own, readers begin at %v", name, left)
			}
			nodetest.Check(t, w.catchUp(migrations.Rules()))
			if again := w.starts(); !slices.Equal(again, all) {
				t.Errorf("afterwards there are snapshots at %v and not %v", again, all)
			}
		}
	})

	t.Run("an archive that has no snapshots gets them", func(t *testing.T) {
		result, err := archive.Run(t.Context(), w.Home(), storedUpTo(w), migrations.Rules(), 15_000, func(uint64) {})
		nodetest.Check(t, err)
		nodetest.Check(t, w.Trim(t.Context()))
		nodetest.Check(t, os.RemoveAll(w.Home().Snapshots()))

		away := filepath.Join(t.TempDir(), "away")
		nodetest.Check(t, os.Rename(w.Home().Archive(), away))
		nodetest.Check(t, w.catchUp(migrations.Rules()))
		if starts := w.starts(); len(starts) != 2 || starts[0] != result.To {
			t.Errorf("without the segments up to %d, readers begin at %v", result.To, starts)
		}
		nodetest.Check(t, os.Rename(away, w.Home().Archive()))
		nodetest.Check(t, w.catchUp(migrations.Rules()))
		if starts := w.starts(); len(starts) != len(all)+1 {
			t.Errorf("readers begin at %v, and not at %v and the base", starts, all)
		}
		w.checkTimes()
	})
}

func storedUpTo(w *written) *source.Stored {
	from := w.Source()
	from.Known.Expected = w.cursor.Position // the home has no mark
	return from
}

func TestOtherRulesLeaveNoSnapshotBeyondTheirDivergence(t *testing.T) {
	w := write(t, 500)
	changed := migrations.Rules()
	latest := &changed.Lineage.Rules[changed.Latest().Lineage-1]
	rule := *latest
	// The second snapshot stands just after this record, and before the checkpoint that covers it.
	const lastBeforeSecond = 18*501 - 1
	*latest = func(tree *lineage.Tree, in reducer.Input) reducer.Outcome {
		if in.Position == lastBeforeSecond {
			return reducer.Outcome{}
		}
		return rule(tree, in)
	}
	if err := w.catchUp(changed); err == nil || len(w.starts()) != 1 {
		t.Errorf("there are snapshots at %v: %v", w.starts(), err)
	}
	nodetest.Check(t, w.catchUp(migrations.Rules()))
	if starts := w.starts(); starts[1] != lastBeforeSecond {
		t.Errorf("the snapshots stand at %v, so the test has missed the second", starts)
	}
}
