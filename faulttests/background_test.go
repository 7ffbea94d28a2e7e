package faulttests

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/history/archive"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
)

// archivingMachineWith is machineWith for a node with the default settings.
func archivingMachineWith(t *testing.T, original home.Home) *nodetest.Machine {
	t.Helper()
	machine := machineWith(t, original)
	machine.Env = slices.DeleteFunc(machine.Env, func(variable string) bool { return variable == manualArchive })
	return machine
}

func awaitSmallStore(t *testing.T, machine *nodetest.Machine) {
	t.Helper()
	nodetest.Eventually(t, "the store is small", func() bool { return archive.Measure(machine.Home).StoreBytes < 3<<20 })
}

// startFilling appends enough for a node to archive, through any failure.
func startFilling(t *testing.T, node *client.Client) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var filling sync.WaitGroup
	filling.Go(func() {
		for sent := 0; sent < archivedJournal && ctx.Err() == nil; {
			if sendBulkyHook(ctx, node) == nil {
				sent++
			}
		}
	})
	stop = func() { cancel(); filling.Wait() }
	t.Cleanup(stop)
	return stop
}

// awaitChange looks at something often enough to catch a step that lasts as long as one sync.
func awaitChange(t *testing.T, what string, look func() int) {
	t.Helper()
	deadline := time.Now().Add(5 * time.Minute)
	for before := look(); ; time.Sleep(300 * time.Microsecond) {
		now := look()
		if now > before {
			return
		}
		before = now
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting until %s", what)
		}
	}
}

func TestKillsWhileTheNodeArchivesAndWakes(t *testing.T) {
	machine := nodetest.NewMachine(t)
	nodetest.Check(t, installCodex(machine))
	server, dir := machine.Serve(), machine.Home
	on := onMachine(t, machine)
	// Half of the kills throw the archiver's work away. Under more load it would fall ever further behind.
	on.maxPause = 200 * time.Millisecond
	d := startDormitory(startLoad(t, on), machine)
	filler, schedule := connect(t, machine), dice(0)
	archiving := []struct {
		what string
		look func() int
	}{
		{"a segment is being written", func() int { entries, _ := os.ReadDir(store.Staging(dir)); return len(entries) }},
		{"a segment is in place", func() int { return len(journal.Segments(dir.Archive())) }},
		{"the base has moved", func() int { return int(journal.Base(dir).Sequence) }},
		{"the store is shrinking", func() int { return -int(archive.Measure(dir).StoreBytes >> 20) }},
	}
	waking := []string{"FileChanged", "UserPromptSubmit", "SubagentStop"}
	turns := rounds(len(archiving), 40)
	for i := range turns {
		d.awaitReplies(50)
		step := archiving[i%len(archiving)]
		stopFilling := startFilling(t, filler)
		awaitChange(t, step.what, step.look)
		server.Crash()
		stopFilling()
		server = machine.Serve()

		event := waking[i%len(waking)]
		awaitChange(t, "a host sends "+event, d.hooksOf(event))
		time.Sleep(upTo(schedule, 15*time.Millisecond)) // so as to meet each stage of the hook
		server.Crash()
		server = machine.Serve()
	}
	d.awaitReplies(50)
	t.Logf("%d kills at a step of archiving, and as many at one of waking; %d segments", turns, len(journal.Segments(dir.Archive())))
	d.judge(server.Client)
	matches(t, machine, 0)
}

// Each case is a home as a kill leaves it, put together from the files before and after a run.
func TestTheNodeGoesOnFromEachStepOfArchiving(t *testing.T) {
	original := writtenHome(t, twoBlocksJournal)
	_, before := exported(t, machineWith(t, original))
	records := before[strings.Index(before, "\n"):strings.LastIndex(before, `{"end"`)]
	done := machineWith(t, original)
	ask[archive.Result](t, done, 0, "archive", "--until", "100") // so that the node will cut its segments elsewhere
	ask[archive.Result](t, done, 0, "archive")
	segments := journal.Segments(done.Home.Archive())
	copyInto := func(folder, file string) {
		data, err := os.ReadFile(file)
		nodetest.Check(t, err)
		nodetest.WriteFile(t, filepath.Join(folder, filepath.Base(file)), string(data))
	}
	var halfWritten string
	steps := []struct {
		name string
		take func(home.Home)
	}{
		{"segments prepared", func(dir home.Home) {
			copyInto(store.Staging(dir), segments[1].Path)
			nodetest.WriteFile(t, filepath.Join(store.Staging(dir), ".writing-1"), "half a segment")
		}},
		{"one segment in place", func(dir home.Home) { copyInto(dir.Archive(), segments[0].Path) }},
		{"the base half written", func(dir home.Home) {
			for _, segment := range segments {
				copyInto(dir.Archive(), segment.Path)
			}
			halfWritten = dir.Path(".writing-2")
			nodetest.WriteFile(t, halfWritten, "half a base")
			nodetest.Check(t, os.Chtimes(halfWritten, time.Time{}, time.Now().Add(-2*time.Hour)))
		}},
		{"the base written", func(dir home.Home) {
			nodetest.Check(t, os.Remove(halfWritten))
			copyInto(string(dir), done.Home.Base())
		}},
		{"a block deleted", func(dir home.Home) { nodetest.Check(t, os.Remove(stored(t, dir, ".blk")[0])) }},
		{"the last block half rewritten", func(dir home.Home) { nodetest.WriteFile(t, stored(t, dir, ".blk")[0]+".tmp", "half a block") }},
	}
	for _, step := range steps {
		step.take(original)
		t.Run(step.name, func(t *testing.T) {
			machine := archivingMachineWith(t, original)
			machine.Serve()
			awaitSmallStore(t, machine)
			if shown := machine.Session("late").Work(""); !strings.Contains(shown, "from the start") {
				t.Errorf("shown %q", shown)
			}
			if _, after := exported(t, machine); !strings.Contains(after, records) {
				t.Error("the export has lost or changed records")
			}
			matches(t, machine, 0)
			next := uint64(1)
			for _, segment := range journal.Segments(machine.Home.Archive()) {
				if segment.First != next {
					t.Errorf("%s follows message %d", segment.Path, next-1)
				}
				next = segment.Last + 1
			}
		})
	}
}

func TestWhatCannotBeArchivedStaysAndIsReported(t *testing.T) {
	machine := archivingMachineWith(t, writtenHome(t, archivedJournal))
	unmounted := filepath.Join(machine.Dir, "other disk")
	nodetest.Check(t, os.Symlink(unmounted, machine.Home.Archive()))
	server := machine.Serve()
	var status api.Status
	nodetest.Eventually(t, "status names the problem", func() bool {
		status, _ = server.Status(t.Context())
		return status.Disk != nil && strings.Contains(status.Disk.Problem, machine.Home.Archive())
	})
	if !status.Ready || status.Disk.StoreBytes < 3<<20 || journal.Base(machine.Home).Sequence > 0 {
		t.Fatalf("the node should serve with all its records: %+v", status)
	}
	if output, _ := machine.Run("doctor"); !strings.Contains(output, "the node cannot archive") {
		t.Errorf("doctor says:\n%s", output)
	}

	nodetest.Check(t, os.Mkdir(unmounted, 0o700))
	server.Stop()
	server = machine.Serve()
	awaitSmallStore(t, machine)
	status, err := server.Status(t.Context())
	if d := status.Disk; err != nil || d.Problem != "" || d.ArchiveBytes == 0 || d.Bytes < d.ArchiveBytes+d.StoreBytes {
		t.Errorf("with the disk back, status has %+v, %v", d, err)
	}
	matches(t, machine, 0)
}
