package archive_test

import (
	"math"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/history/archive"
	"github.com/lineage-node/lineage-node/internal/history/audit"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/server/daemon"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/migrations"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/projections/notices"
	"github.com/lineage-node/lineage-node/reducer"
)

// stoppedHome holds some twenty messages.
func stoppedHome(t *testing.T) *store.Store {
	node := nodetest.Start(t, daemon.Config{})
	session := node.Session("r").Spawn("", "a")
	for range 6 {
		node.Post(api.PublishRequest{To: "a", Text: "a notice"})
		session.Work("a")
	}
	node.Stop()
	stopped, err := store.Open(t.Context(), node.Config.Home)
	nodetest.Check(t, err)
	t.Cleanup(stopped.Close)
	return stopped
}

func run(t *testing.T, s *store.Store, rules projections.Rules, until uint64) (archive.Result, error) {
	return archive.Run(t.Context(), s.Home(), s.Source(), rules, until, func(uint64) {})
}

func baseOf(t *testing.T, dir home.Home) *reducer.Head {
	base, err := store.ReadBase(dir)
	nodetest.Check(t, err)
	return base
}

func TestEachRunGoesOnWhereTheLastEnded(t *testing.T) {
	s := stoppedHome(t)
	end := s.Source().Outline().Expected
	var archived uint64
	for _, until := range []uint64{end / 2, math.MaxUint64} {
		result, err := run(t, s, migrations.Rules(), until)
		nodetest.Check(t, err)
		if result.From != archived+1 || result.To <= archived || result.To > min(until, end-1) || baseOf(t, s.Home()).Position != result.To {
			t.Fatalf("after position %d and until %d of %d, it moved %+v", archived, until, end, result)
		}
		archived = result.To
		nodetest.Check(t, s.Trim(t.Context()))
	}
	if again, err := run(t, s, migrations.Rules(), math.MaxUint64); err != nil || again.Records > 0 {
		t.Errorf("the newest message must stay, and a third run gave %+v, %v", again, err)
	}
	report := audit.Run(t.Context(), s.Home(), s.Source(), verify.Options{Rules: migrations.Rules(), Strict: true}).Report()
	if report.Verdict != api.Match || report.Records != end {
		t.Errorf("the archived journal gives %s", report)
	}

	shape, err := s.Shape(t.Context())
	nodetest.Check(t, err)
	if diff := cmp.Diff(baseOf(t, s.Home()).Encode(), archive.FoldBase(t.Context(), s.Home(), shape, migrations.Rules()).Encode()); diff != "" {
		t.Errorf("the segments fold to another base:\n%s", diff)
	}
	nodetest.Check(t, os.Remove(journal.Segments(s.Home().Archive())[1].Path))
	if archive.FoldBase(t.Context(), s.Home(), shape, migrations.Rules()) != nil {
		t.Error("a base was folded from segments that end before the store begins")
	}
}

func TestAJournalThatDivergesIsNotArchived(t *testing.T) {
	s := stoppedHome(t)
	changed := migrations.Rules()
	changed.Notices.Rules[changed.Latest().Notices-1] = func(*notices.Ledger, reducer.Input) reducer.Outcome { return reducer.Outcome{} }
	if _, err := run(t, s, changed, math.MaxUint64); api.CodeOf(err) != api.Corrupt {
		t.Errorf("want corrupt; got %v", err)
	}
	if len(journal.Segments(s.Home().Archive())) > 0 || baseOf(t, s.Home()) != nil {
		t.Error("it has left a segment or a base")
	}
}
