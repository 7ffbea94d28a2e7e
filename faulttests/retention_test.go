package faulttests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/api/plugin"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/history/archive"
	"github.com/lineage-node/lineage-node/internal/history/restore"
	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/server/daemon"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/reducer"
)

type total struct{ N int }

func (t *total) Facts(f *reducer.Facts) { f.Int("n", &t.N) }

// counter is a plugin whose state is the last number that it was given.
type counter struct {
	*plugin.State[*reducer.Table[total], int]
	request *plugin.Request
}

func newCounter(t *testing.T, node *client.Client) counter {
	d := reducer.Definition[*reducer.Table[total], int]{
		Name: "counter", Open: func(s *reducer.Store) *reducer.Table[total] { return reducer.NewTable[total](s, "total") },
	}
	d.Rules = append(d.Rules, func(s *reducer.Table[total], n int) reducer.Outcome {
		s.Put("last", total{n})
		return reducer.Outcome{}
	})
	state := plugin.NewState(d)
	mount, err := plugin.NewMount(plugin.Plugin{Name: "counter", State: state}, node, "laptop")
	nodetest.Check(t, err)
	return counter{state, mount.Open(plugin.Opening{})}
}

func (c counter) count(t *testing.T, from, to int) {
	for n := from; n <= to; n++ {
		written, err := c.Dispatch(t.Context(), c.request, n, plugin.Write{Key: fmt.Sprint(n)})
		if err != nil || written.Revision != uint64(n) {
			t.Fatalf("write %d gives %+v, %v", n, written, err)
		}
	}
}

// firstKept is the position after which verify begins, once a node has deleted segments.
func firstKept(t *testing.T, machine *nodetest.Machine, segments int) uint64 {
	t.Helper()
	nodetest.Eventually(t, "old segments are deleted", func() bool { return len(journal.Segments(machine.Home.Archive())) <= segments })
	report := ask[verify.Report](t, machine, 0, "verify")
	if report.Base == 0 || report.Base >= journal.Base(machine.Home).Position || report.Compared < 2000 {
		t.Fatalf("verify should compare the segments that are left, and no more:\n%s", report)
	}
	return report.Base
}

func TestOldHistoryIsDeletedOnlyAsAsked(t *testing.T) {
	machine := nodetest.NewMachine(t)
	var clock nodetest.Clock
	clock.Jump(-3 * 24 * time.Hour)
	node := nodetest.Start(t, daemon.Config{Home: machine.Home, Now: clock.Now, ManualArchive: true})
	publish := api.PublishRequest{Recipient: api.Recipient{Conversation: "late"}, Text: "from the start", IdempotencyKey: "once", ExpiresIn: "6d"}
	id := node.Post(publish)
	numbers := newCounter(t, node.Client)
	numbers.count(t, 1, 1030) // enough for a baseline
	ingest(t, node.Client, 7000)
	clock.Jump(3 * 24 * time.Hour)
	numbers.count(t, 1031, 2060)
	ingest(t, node.Client, 4000)
	awaitSnapshots(t, machine, 3)
	for _, until := range []string{"4000", "8000", "12000", "14000"} {
		ask[archive.Result](t, machine, 0, "archive", "--until", until)
	}
	whole := matches(t, machine, 0)
	uncut := filepath.Join(t.TempDir(), "home")
	node.Stop()
	nodetest.Check(t, os.CopyFS(uncut, os.DirFS(string(machine.Home))))
	node.Restart()

	for _, slip := range [][]string{{"--keep-for", "6m"}, {"--keep-for", ""}, {"--keep-size", "500"}, {"--keep-size", "0GB"}} {
		ask[api.Failure](t, machine, 1, append([]string{"archive"}, slip...)...)
		if machine.Home.Retention() != (home.Retention{}) {
			t.Fatalf("%v was taken", slip)
		}
	}
	ask[api.Disk](t, machine, 0, "archive", "--keep-for", "2d")
	kept := firstKept(t, machine, 2)
	if kept < 8000 || kept > 9000 {
		t.Errorf("the records of three days ago end near position 9,100, and the history begins after %d", kept)
	}

	h := cutHistory{machine: machine, node: node, kept: kept, end: whole.To, publish: publish, id: id}
	h.checkRunning(t)
	h.checkBackup(t)
	node.Stop()
	h.checkCopies(t, home.Home(uncut))
}

// cutHistory is a home whose records up to the position kept have been deleted.
type cutHistory struct {
	machine   *nodetest.Machine
	node      *nodetest.Node
	kept, end uint64
	// publish made the notice id, among the deleted records.
	publish api.PublishRequest
	id      string
}

func (h cutHistory) checkRunning(t *testing.T) {
	machine, node, kept, publish, id := h.machine, h.node, h.kept, h.publish, h.id
	t.Run("what cannot be read is refused, and the rest is there", func(t *testing.T) {
		if output, code := machine.Run("verify", "--strict"); code != 3 || !strings.Contains(output, fmt.Sprintf("positions 1 to %d: their segments have been deleted", kept)) {
			t.Errorf("verify --strict exits with %d:\n%s", code, output)
		}
		for _, at := range []string{"100", "4d", fmt.Sprint(kept)} {
			if code := ask[api.Failure](t, machine, 1, "tree", "--at", at).Error.Code; code != api.NotFound {
				t.Errorf("--at %s gives %s", at, code)
			}
		}
		ask[api.Why](t, machine, 0, "notice", "why", id, "--at", fmt.Sprint(kept+1))
		ask[api.Tree](t, machine, 0, "tree", "--at", "1d")
		var changes api.WatchReply
		if err := node.Request(t.Context(), api.SubjectWatch, api.WatchRequest{After: new(uint64(1)), Hooks: true}, &changes); api.CodeOf(err) != api.NotFound {
			t.Errorf("a watch from the beginning gives %v", err)
		}
		if err := node.Request(t.Context(), api.SubjectWatch, api.WatchRequest{After: &kept}, &changes); err != nil || len(changes.Changes) < 4 {
			t.Errorf("a watch from the cut gives %+v, %v", changes, err)
		}
	})

	t.Run("the present is whole", func(t *testing.T) {
		if again := node.Post(publish); again != id {
			t.Errorf("a retry of %s made %s", id, again)
		}
		if why := ask[api.Why](t, machine, 0, "notice", "why", id); why.Notice.Text != publish.Text {
			t.Errorf("why gives %+v", why)
		}
		numbers := newCounter(t, node.Client)
		numbers.count(t, 5, 5)
		if v, err := numbers.Verify(t.Context(), numbers.request); err != nil || v.Verdict != api.Match || v.Compared < 1036 || !strings.Contains(v.Detail, "from revision 1025 on") {
			t.Errorf("the plugin verifies as %+v, %v", v, err)
		}
		if state, err := numbers.ReadAt(t.Context(), numbers.request, 1500); err != nil || state.Revision != 1500 {
			t.Errorf("at a revision that is kept: %+v, %v", state, err)
		}
		if _, err := numbers.ReadAt(t.Context(), numbers.request, 5); api.CodeOf(err) != api.NotFound {
			t.Errorf("at a revision that is gone: %v", err)
		}
	})
}

func (h cutHistory) checkBackup(t *testing.T) {
	node, kept, publish := h.node, h.kept, h.publish
	t.Run("a remote operator gets a backup of what is kept", func(t *testing.T) {
		remote, restored := nodetest.NewMachine(t), nodetest.NewMachine(t)
		remote.Env = append(remote.Env, "LINEAGE_URL="+node.Daemon.Endpoint.NATSURL)
		matches(t, remote, kept)
		backup, _ := exported(t, remote)
		if report := ask[verify.Report](t, restored, 0, "import", backup); report.Base != kept || report.To < h.end {
			t.Errorf("the import says:\n%s", report)
		}
		restored.Serve()
		if shown := restored.Session("late").Work(""); !strings.Contains(shown, publish.Text) {
			t.Errorf("shown %q", shown)
		}
	})
}

// checkCopies works on copies of the stopped home, and of uncut, which is that home before any deletion.
func (h cutHistory) checkCopies(t *testing.T, uncut home.Home) {
	machine, kept := h.machine, h.kept
	t.Run("a lost base is folded from the oldest snapshot", func(t *testing.T) {
		damaged := machineWith(t, machine.Home)
		nodetest.Check(t, os.Remove(damaged.Home.Base()))
		if r := ask[restore.Repaired](t, damaged, 0, "repair"); r.Lost != nil || r.Bridged != nil {
			t.Errorf("the repair says %+v", r)
		}
		matches(t, damaged, kept)
	})

	t.Run("a node that was killed between two segments goes on", func(t *testing.T) {
		killed := machineWith(t, uncut)
		nodetest.Check(t, os.Remove(journal.Segments(killed.Home.Archive())[0].Path))
		if earlier := firstKept(t, killed, 3); earlier >= kept {
			t.Errorf("the history begins after %d", earlier)
		}
		ask[api.Disk](t, killed, 0, "archive", "--keep-for", "2d")
		killed.Serve()
		if again := firstKept(t, killed, 2); again != kept {
			t.Errorf("the history begins after %d, and not %d", again, kept)
		}
	})

	t.Run("by size", func(t *testing.T) {
		limited := machineWith(t, uncut)
		limit := archive.Measure(limited.Home).ArchiveBytes * 9 / 10
		nodetest.Check(t, limited.Home.SetRetention(home.Retention{Bytes: limit}))
		limited.Serve()
		if first := firstKept(t, limited, 3); first >= kept || archive.Measure(limited.Home).ArchiveBytes > limit {
			t.Errorf("for %d bytes, %+v are kept, after position %d", limit, archive.Measure(limited.Home), first)
		}
	})

	t.Run("nothing while the journal diverges", func(t *testing.T) {
		damaged := machineWith(t, uncut)
		edit(t, journal.Segments(damaged.Home.Archive())[0].Path, flipBit)
		ask[verify.Report](t, damaged, 1, "verify")
		ask[api.Disk](t, damaged, 0, "archive", "--keep-for", "1d")
		server := damaged.Serve()
		nodetest.Eventually(t, "status says why", func() bool {
			status, err := server.Status(t.Context())
			return err == nil && strings.Contains(status.Disk.Problem, "diverges")
		})
		if left := journal.Segments(damaged.Home.Archive()); len(left) != 4 {
			t.Errorf("left are %v", left)
		}
	})
}
