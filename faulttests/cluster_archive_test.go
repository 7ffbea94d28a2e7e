package faulttests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/history/archive"
	"github.com/lineage-node/lineage-node/internal/history/restore"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
)

// fillUntilArchived appends bulky hooks until each of the members has archived more.
func (d *deployment) fillUntilArchived(members ...*member) {
	d.t.Helper()
	var before []uint64
	for _, m := range members {
		before = append(before, journal.Base(m.Home).Sequence)
	}
	stop := startFilling(d.t, members[0].client)
	defer stop()
	for i, m := range members {
		d.await(m.name+" has archived", func() bool { return journal.Base(m.Home).Sequence > before[i] })
	}
}

// streamBytes leaves out the log through which the replicas agree, which JetStream keeps short itself.
func (m *member) streamBytes() (total int64) {
	blocks, _ := filepath.Glob(filepath.Join(m.Home.Store(), "jetstream/journal/streams/*/msgs/*.blk"))
	for _, block := range blocks {
		if info, err := os.Stat(block); err == nil {
			total += info.Size()
		}
	}
	return total
}

// awaitTrimmed has every node archive what is left, and waits until the stream has dropped it.
func (d *deployment) awaitTrimmed() {
	d.t.Helper()
	for _, m := range d.members {
		ask[archive.Result](d.t, m.Machine, 0, "archive")
	}
	for _, m := range d.members {
		d.await(m.name+"'s replica is small", func() bool { return m.streamBytes() < 3<<20 })
	}
}

func TestClusterArchivesAndWipedNodesCopyTheArchive(t *testing.T) {
	d := deployCluster(t)
	l := d.load()
	leader, others := d.leader()
	others[0].kill()
	d.fillUntilArchived(leader, others[1])
	time.Sleep(2 * time.Second) // in which the leader would trim
	if kept := leader.streamBytes(); kept < 3<<20 {
		t.Errorf("with a node away, the stream is down to %d bytes", kept)
	}
	d.start(others[0])

	// What is left at the end has all been copied, from the archive and from the stream.
	for i := range rounds(3, 9) {
		if i == 0 || *long {
			d.fillUntilArchived(d.members...)
			d.awaitTrimmed()
		}
		m := d.members[i%len(d.members)]
		d.awaitReplicas()
		m.kill()
		nodetest.Check(t, os.RemoveAll(string(m.Home)))
		d.start(m)
		if !strings.Contains(m.log(), "copying the archive") {
			t.Errorf("%s found all of the journal in the stream", m.name)
		}
		l.awaitReplies(100)
	}
	d.judge(l, d.members[0])
	for _, m := range d.members {
		// On a busy machine, a node that has just come back may lose its majority once more.
		d.await(m.name+" can be read", func() bool {
			output, _ := m.Run("verify")
			return !strings.Contains(output, journal.ErrNoQuorum.Error())
		})
		matches(t, m.Machine, 0)
	}
}

func TestClusterRestoredFromAnExport(t *testing.T) {
	old := deployCluster(t)
	l := old.load()
	id := old.write(old.members[0])
	l.stop()
	backup, before := exported(t, old.members[1].Machine)
	for _, m := range old.members {
		m.kill()
	}

	d := prepare(t, "cluster", onLoopback)
	ask[verify.Report](t, d.members[2].Machine, 0, "import", "--cluster", backup)
	d.begin()
	d.agents.Session("later").Work("")
	d.write(d.members[1])
	d.awaitReplicas()
	for _, m := range d.members {
		m.kill()
	}
	d.start(d.members...)
	d.leader()
	records := before[strings.Index(before, "\n"):strings.LastIndex(before, `{"end"`)]
	for _, m := range d.members {
		_, err := m.client.Show(t.Context(), api.NoticeRequest{ID: id})
		nodetest.Check(t, err)
		matches(t, m.Machine, 0)
		if _, after := exported(t, m.Machine); !strings.Contains(after, records) || len(after) <= len(before) {
			t.Errorf("the export of %s does not go on from the backup", m.name)
		}
	}
}

func TestClusterBeginsFromOneImportOnly(t *testing.T) {
	waitsForElections(t)
	single := machineWith(t, writtenHome(t, tinyJournal))
	base := ask[archive.Result](t, single, 0, "archive", "--until", "10").To
	nodetest.Check(t, os.RemoveAll(single.Home.Archive()))
	suffix, _ := exported(t, single)
	other, _ := exported(t, machineWith(t, writtenHome(t, 1)))

	d := prepare(t, "cluster", onLoopback)
	ask[verify.Report](t, d.members[0].Machine, 0, "import", "--cluster", suffix)
	ask[verify.Report](t, d.members[1].Machine, 0, "import", "--cluster", other)
	for _, m := range d.members {
		d.launch(m)
	}
	d.await("a node names the conflict", func() bool { return strings.Contains(d.members[2].log(), "different imports") })
	for _, m := range d.members {
		m.kill()
	}
	nodetest.Check(t, os.RemoveAll(string(d.members[1].Home)))
	d.begin()
	if shown := d.members[1].Session("late").Work(""); !strings.Contains(shown, "from the start") {
		t.Errorf("shown %q", shown)
	}
	for _, m := range d.members {
		matches(t, m.Machine, base)
	}
}

func TestAnImportForAClusterSaysSoToASingleNode(t *testing.T) {
	backup, _ := exported(t, machineWith(t, writtenHome(t, 1)))
	machine := nodetest.NewMachine(t)
	ask[verify.Report](t, machine, 0, "import", "--cluster", backup)
	ask[restore.Repaired](t, machine, 0, "repair", "--dry-run")
	for _, command := range []string{"serve", "tree", "verify", "journal"} {
		if output, code := machine.Run(command); code == 0 || !strings.Contains(output, "import --cluster") {
			t.Errorf("%s exits with %d: %s", command, code, output)
		}
	}
	if store.Exists(machine.Home) || machine.Home.Verification() != nil {
		t.Error("the home is no longer as the import left it")
	}

	if repaired := ask[restore.Repaired](t, machine, 0, "repair"); repaired.Lost != nil || repaired.Bridged != nil {
		t.Errorf("the repair gives %+v", repaired)
	}
	machine.Serve()
	if shown := machine.Session("late").Work(""); !strings.Contains(shown, "from the start") {
		t.Errorf("shown %q", shown)
	}
	matches(t, machine, 0)
}
