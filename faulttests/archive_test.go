package faulttests

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/history/archive"
	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/server/daemon"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/migrations"
)

func storeBytes(t *testing.T, machine *nodetest.Machine) (total int64) {
	t.Helper()
	for _, block := range stored(t, machine.Home, ".blk") {
		if info, err := os.Stat(block); err == nil {
			total += info.Size()
		}
	}
	return total
}

func exported(t *testing.T, machine *nodetest.Machine) (name, text string) {
	t.Helper()
	name = filepath.Join(t.TempDir(), "export.jsonl")
	ask[struct{}](t, machine, 0, "export", name)
	data, err := os.ReadFile(name)
	nodetest.Check(t, err)
	return name, string(data)
}

func TestEverythingReadsThroughSegments(t *testing.T) {
	machine := machineWith(t, writtenHome(t, twoBlocksJournal))
	_, before := exported(t, machine)
	first := ask[archive.Result](t, machine, 0, "archive", "--until", "100")
	second := ask[archive.Result](t, machine, 0, "archive")
	if first.From != 1 || first.To < 99 || first.To > 100 || second.From != first.To+1 || len(second.Segments) < 2 {
		t.Fatalf("archived %+v, then %+v", first, second)
	}
	if again := ask[archive.Result](t, machine, 0, "archive"); again.Records != 0 {
		t.Errorf("a third run archived %+v", again)
	}
	if left := storeBytes(t, machine); left > 2<<20 {
		t.Errorf("the store still holds %d bytes", left)
	}
	if _, after := exported(t, machine); after != before {
		t.Error("the export has changed")
	}
	// With neither head nor base, a start has nothing but the segments.
	nodetest.Check(t, os.RemoveAll(machine.Home.Heads()))
	nodetest.Check(t, os.Remove(machine.Home.Base()))
	machine.Serve()
	if list := ask[api.Notices](t, machine, 0, "notice", "list", "--at", "50"); len(list.Notices) != 1 {
		t.Errorf("at position 50: %+v", list)
	}
	if shown := machine.Session("late").Work(""); !strings.Contains(shown, "from the start") {
		t.Errorf("shown %q", shown)
	}
	if report := ask[verify.Report](t, machine, 1, "verify"); report.To < second.To || !strings.Contains(report.Divergence.Detail, "base") {
		t.Errorf("verify should read every record, and miss only the base:\n%s", report)
	}
}

func TestWithoutSegmentsOnlyTheSuffixIsClaimed(t *testing.T) {
	machine := machineWith(t, writtenHome(t, tinyJournal))
	base := ask[archive.Result](t, machine, 0, "archive").To
	away := filepath.Join(machine.Dir, "elsewhere")
	nodetest.Check(t, os.Rename(machine.Home.Archive(), away))
	nodetest.Check(t, os.RemoveAll(machine.Home.Heads()))
	if report := ask[verify.Report](t, machine, 3, "verify"); report.Compared != 0 {
		t.Errorf("there is nothing to compare yet:\n%s", report)
	}
	machine.Serve()
	if shown := machine.Session("late").Work(""); !strings.Contains(shown, "from the start") {
		t.Errorf("shown %q", shown)
	}
	matches(t, machine, base)
	ask[api.Tree](t, machine, 0, "tree", "--at", fmt.Sprint(base+1))
	if code := ask[api.Failure](t, machine, 1, "tree", "--at", fmt.Sprint(base)).Error.Code; code != api.NotFound {
		t.Errorf("before the base: %s", code)
	}

	listed := ask[struct{ Records []struct{ Position uint64 } }](t, machine, 0, "journal", "--type", "hook,checkpoint", "--limit", "1")
	if len(listed.Records) != 1 || listed.Records[0].Position != base+1 {
		t.Errorf("after a base at %d, the listing is %+v", base, listed)
	}
	if findings := ask[migrations.Findings](t, machine, 0, "migrate", "--dry-run"); findings.Records == 0 || findings.Versions != findings.Latest {
		t.Errorf("the preview is %+v", findings)
	}

	backup, _ := exported(t, machine)
	matches(t, machine, base, backup)
	restored := nodetest.NewMachine(t)
	ask[verify.Report](t, restored, 0, "import", backup)
	restored.Serve()
	restored.Session("later").Work("")
	matches(t, restored, base)
	if moved := ask[archive.Result](t, restored, 0, "archive"); moved.From != base+1 {
		t.Fatalf("archived %+v", moved)
	}
	matches(t, restored, base) // although the base has moved on

	for _, m := range []*nodetest.Machine{machine, restored} {
		nodetest.Check(t, os.CopyFS(m.Home.Archive(), os.DirFS(away)))
		matches(t, m, 0)
	}
}

func TestADamagedSegmentIsReported(t *testing.T) {
	original := machineWith(t, writtenHome(t, tinyJournal))
	result := ask[archive.Result](t, original, 0, "archive", "--until", "20")
	other := machineWith(t, writtenHome(t, tinyJournal))
	foreign, err := os.ReadFile(ask[archive.Result](t, other, 0, "archive", "--until", "20").Segments[0])
	nodetest.Check(t, err)
	for name, change := range map[string]func([]byte) []byte{"flipped": flipBit, "cut": halve, "foreign": func([]byte) []byte { return foreign }} {
		t.Run(name, func(t *testing.T) {
			machine := machineWith(t, original.Home)
			edit(t, journal.Segments(machine.Home.Archive())[0].Path, change)
			var clock nodetest.Clock
			node := nodetest.Start(t, daemon.Config{Home: machine.Home, Now: clock.Now})
			clock.Jump(time.Minute)
			nodetest.Eventually(t, "the background verification finds it", func() bool {
				status, _ := node.Status(context.Background())
				return status.Ready && status.Verification != nil && status.Verification.Verdict == "diverged"
			})
			if code := ask[api.Failure](t, machine, 1, "tree", "--at", "5").Error.Code; code != api.Corrupt {
				t.Errorf("--at: %s", code)
			}
			ask[verify.Report](t, machine, 1, "verify")
			node.Stop()
			if r := repaired(t, machine); len(r.Segments) != 1 || r.Lost != nil {
				t.Errorf("the repair says %+v", r)
			}
			matches(t, machine, result.To)
		})
	}
}

func TestADamagedJournalIsNotArchived(t *testing.T) {
	machine := machineWith(t, writtenHome(t, tinyJournal))
	rewrite(t, machine.Home)
	if code := ask[api.Failure](t, machine, 1, "archive").Error.Code; code != api.Corrupt {
		t.Errorf("archive: %s", code)
	}
	if journal.Base(machine.Home).Sequence > 0 || len(journal.Segments(machine.Home.Archive())) > 0 {
		t.Error("something was archived all the same")
	}
}

func TestDamageAfterAnArchiveIsRepaired(t *testing.T) {
	original := machineWith(t, writtenHome(t, tinyJournal))
	ask[archive.Result](t, original, 0, "archive", "--until", "10")
	for _, withHead := range []bool{true, false} {
		machine := machineWith(t, original.Home)
		edit(t, stored(t, machine.Home, ".blk")[0], halve)
		if !withHead {
			nodetest.Check(t, os.RemoveAll(machine.Home.Heads()))
		}
		reported(t, machine)
		repaired(t, machine)
		machine.Serve()
		ask[api.Tree](t, machine, 0, "tree", "--at", "20")
	}
}

func TestArchivingUnderLoadAndKills(t *testing.T) {
	machine := nodetest.NewMachine(t)
	server := machine.Serve()
	l, schedule := startLoad(t, onMachine(t, machine)), dice(0)
	for range rounds(2, 20) {
		l.awaitReplies(100)
		if ask[archive.Result](t, machine, 0, "archive").Records == 0 {
			t.Fatal("nothing was archived")
		}
		time.Sleep(upTo(schedule, 1500*time.Millisecond)) // before, while or after the node trims its store
		server.Crash()
		server = machine.Serve()
	}
	l.judge(server.Client, machine.Home)
}

func TestARunningNodeTrimsItsStore(t *testing.T) {
	machine := machineWith(t, writtenHome(t, twoBlocksJournal))
	machine.Serve()
	ask[archive.Result](t, machine, 0, "archive")
	nodetest.Eventually(t, "the store is small", func() bool { return storeBytes(t, machine) < 2<<20 })
	machine.Session("late").Work("")
	matches(t, machine, 0)
}

func TestRestoreFromAnOnlineExport(t *testing.T) {
	machine := nodetest.NewMachine(t)
	server := machine.Serve()
	l := startLoad(t, target{clients: []requester{server.Client}})
	l.awaitReplies(300)
	l.mu.Lock()
	before := &history{hooks: l.hooks, publishes: slices.Clone(l.publishes), acks: l.acks}
	l.mu.Unlock()
	backup := filepath.Join(machine.Dir, "backup.jsonl.gz")
	ask[struct{}](t, machine, 0, "export", backup)
	l.awaitReplies(50)
	l.stop()
	before.publishes = append(before.publishes, unanswered(l.publishes[len(before.publishes):])...)

	restored := nodetest.NewMachine(t)
	end := ask[verify.Report](t, restored, 0, "import", backup).To
	again := restored.Serve()
	if found := before.check(readJournal(t, again.Client)); len(found) > 0 {
		t.Errorf("the backup lacks what was acknowledged before it began: %v", found)
	}
	at := []string{"notice", "list", "--at", fmt.Sprint(end)}
	if want, got := ask[api.Notices](t, machine, 0, at...), ask[api.Notices](t, restored, 0, at...); len(want.Notices) == 0 || !reflect.DeepEqual(want, got) {
		t.Errorf("the restored node has %d notices, and not the same as the first node's %d", len(got.Notices), len(want.Notices))
	}
}

// unanswered keeps what publishes asked for, and drops the promise that they were stored.
func unanswered(calls []publishCall) (asked []publishCall) {
	for _, call := range calls {
		call.id = ""
		asked = append(asked, call)
	}
	return asked
}
