package faulttests

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/history/archive"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/internal/wire"
)

// ingest appends small hooks, of a new root every thousand.
func ingest(t *testing.T, node *client.Client, hooks int) {
	t.Helper()
	batch := wire.Batcher{Send: func(d []wire.Delivery) error {
		return node.Request(t.Context(), wire.SubjectIngest, wire.Batch{Deliveries: d}, new(wire.Tally))
	}}
	var root string
	for i := range hooks {
		if i%1000 == 0 {
			root = hosts.NewEventID()
		}
		hook := &events.Hook{ID: hosts.NewEventID(), Host: "claude", Event: "PreToolUse", Conversation: root, Root: root, ObservedAt: events.TimeOf(time.Now())}
		nodetest.Check(t, batch.Add(wire.Delivery{Hook: hook}, 0))
	}
	nodetest.Check(t, batch.Flush())
}

func awaitSnapshots(t *testing.T, machine *nodetest.Machine, count int) {
	t.Helper()
	nodetest.Eventually(t, "the node has written its snapshots", func() bool {
		names, _ := filepath.Glob(filepath.Join(machine.Home.Snapshots(), "*.snapshot"))
		return len(names) >= count
	})
}

type listed struct{ Records []json.RawMessage }

// A reader that began at position 1 would meet the damaged first segment.
func TestALookAtThePastReadsOnlyWhatIsNear(t *testing.T) {
	machine := nodetest.NewMachine(t)
	machine.Env = append(machine.Env, manualArchive)
	server := machine.Serve()
	ingest(t, server.Client, 14_000)
	awaitSnapshots(t, machine, 3)
	backup, _ := exported(t, machine)
	moment := ask[api.Tree](t, machine, 0, "tree", "--at", "10000").AsOf.Format(time.RFC3339Nano)
	trees := map[string]api.Tree{}
	for _, at := range []string{"9000", "13990", moment} {
		trees[at] = ask[api.Tree](t, machine, 0, "tree", "--all", "--at", at, "--from-export", backup)
	}
	listings := map[string]listed{}
	for _, after := range []string{"9000", "13990"} {
		listings[after] = ask[listed](t, machine, 0, "journal", backup, "--after", after, "--limit", "5")
	}
	ask[archive.Result](t, machine, 0, "archive", "--until", "2000")
	ask[archive.Result](t, machine, 0, "archive", "--until", "11000")
	server.Stop()
	edit(t, journal.Segments(machine.Home.Archive())[0].Path, flipBit)
	nodetest.Check(t, os.RemoveAll(machine.Home.Heads()))

	look := func(where string) {
		for at, want := range trees {
			if got := ask[api.Tree](t, machine, 0, "tree", "--all", "--at", at); len(want.Nodes) < 9 || !reflect.DeepEqual(got, want) {
				t.Errorf("at %s, %s gives\n%+v\nand the export\n%+v", at, where, got, want)
			}
		}
		for after, want := range listings {
			if got := ask[listed](t, machine, 0, "journal", "--after", after, "--limit", "5"); len(want.Records) != 5 || !reflect.DeepEqual(got, want) {
				t.Errorf("after %s, %s lists\n%s\nand the export\n%s", after, where, got, want)
			}
		}
		if code := ask[api.Failure](t, machine, 1, "tree", "--at", "100").Error.Code; code != api.Corrupt {
			t.Errorf("within the damaged segment, %s gives %s", where, code)
		}
	}
	look("the stopped home")
	machine.Serve()
	look("the node")
}
