package faulttests

import (
	"bytes"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/server/daemon"
	"github.com/lineage-node/lineage-node/internal/storage/journal"
	"github.com/lineage-node/lineage-node/internal/wire"
)

// The sizes of a journal, in hooks of about 60 KB. JetStream keeps 8 MB in a block.
const (
	tinyJournal        = 20
	tooLongToReadWhole = 50
	archivedJournal    = 60
	twoBlocksJournal   = 160
	threeBlocksJournal = 310
)

const manualArchive = "LINEAGE_AUTOARCHIVE=0"

// fill appends bulky hooks that leave a small state, one to a message.
func fill(t *testing.T, node *nodetest.Node, hooks int) {
	t.Helper()
	for range hooks {
		nodetest.Check(t, sendBulkyHook(context.Background(), node.Client))
	}
}

func sendBulkyHook(ctx context.Context, node *client.Client) error {
	hook := &events.Hook{
		ID: hosts.NewEventID(), Host: "claude", Event: "PreToolUse", Conversation: "early", Root: "early",
		ObservedAt: events.TimeOf(time.Now()), Writes: slices.Repeat([]events.Write{{Path: strings.Repeat("/deeper", 570)}}, 15),
	}
	return node.Request(ctx, wire.SubjectIngest, wire.Batch{Deliveries: []wire.Delivery{{Hook: hook}}}, new(wire.Tally))
}

// writtenHome is a home that has taken some hooks and has been stopped cleanly.
func writtenHome(t *testing.T, hooks int) home.Home {
	t.Helper()
	if testing.Short() && hooks > tinyJournal {
		t.Skip("it needs a large store")
	}
	node := nodetest.Start(t, daemon.Config{ManualArchive: true})
	node.Post(api.PublishRequest{Recipient: api.Recipient{Conversation: "late"}, Text: "from the start"})
	fill(t, node, hooks)
	node.Stop()
	return node.Config.Home
}

// machineWith is a scratch machine with a copy of a home, whose node leaves the records in its store.
func machineWith(t *testing.T, original home.Home) *nodetest.Machine {
	t.Helper()
	machine := nodetest.NewMachine(t)
	machine.Env = append(machine.Env, manualArchive)
	nodetest.Check(t, os.CopyFS(string(machine.Home), os.DirFS(string(original))))
	return machine
}

// stored lists the files of a home's store whose names end so. Blocks come oldest first.
func stored(t *testing.T, dir home.Home, suffix string) (files []string) {
	t.Helper()
	nodetest.Check(t, filepath.WalkDir(dir.Store(), func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, suffix) {
			files = append(files, path)
		}
		return err
	}))
	if len(files) == 0 {
		t.Fatalf("the store has no %s file", suffix)
	}
	return files
}

func edit(t *testing.T, name string, change func([]byte) []byte) {
	t.Helper()
	data, err := os.ReadFile(name)
	nodetest.Check(t, err)
	nodetest.Check(t, os.WriteFile(name, change(data), 0o600))
}

func flipBit(data []byte) []byte { data[len(data)/2] ^= 4; return data }

func halve(data []byte) []byte { return data[:len(data)/2] }

// rewrite stores the journal anew with one hook changed, so that JetStream's checksums hold. It
// returns that hook's position.
func rewrite(t *testing.T, dir home.Home) (changed uint64) {
	t.Helper()
	ctx, other := context.Background(), home.Home(t.TempDir())
	from, err := store.Open(ctx, dir)
	nodetest.Check(t, err)
	to, err := store.Create(ctx, other)
	nodetest.Check(t, err)
	last, position := journal.ReadMark(dir).Sequence, uint64(0)
	nodetest.Check(t, from.Read(ctx, 1, last, func(m journal.Message) error {
		records, _ := events.Unpack(m.Pack)
		position += uint64(len(records))
		if m.Sequence >= last/2 && changed == 0 && bytes.Contains(m.Pack, []byte("/deeper")) {
			m.Pack, changed = bytes.Replace(m.Pack, []byte("/deeper"), []byte("/forged"), 1), position
		}
		_, err := to.Append(ctx, m.Pack)
		return err
	}))
	from.Close()
	to.Close()
	replaceStore(t, dir, other)
	return changed
}

func replaceStore(t *testing.T, dir, with home.Home) {
	t.Helper()
	nodetest.Check(t, os.RemoveAll(dir.Store()))
	nodetest.Check(t, os.CopyFS(dir.Store(), os.DirFS(with.Store())))
}

// ask runs a command with --json, which must exit with the given code.
func ask[Result any](t *testing.T, machine *nodetest.Machine, code int, args ...string) (result Result) {
	t.Helper()
	command := machine.Command("lineage-node", append(args, "--json")...)
	output, _ := command.Output() // the code is looked at next
	if got := command.ProcessState.ExitCode(); got != code {
		t.Fatalf("%v exited with %d, not %d: %s", args, got, code, output)
	}
	nodetest.Check(t, json.Unmarshal(output, &result))
	return result
}

// matches verifies, and wants the claim to begin after base.
func matches(t *testing.T, machine *nodetest.Machine, base uint64, args ...string) verify.Report {
	t.Helper()
	report := ask[verify.Report](t, machine, 0, append([]string{"verify"}, args...)...)
	if report.Base != base || report.From != base+1 || report.Compared == 0 {
		t.Fatalf("verify %v should claim what follows position %d:\n%s", args, base, report)
	}
	return report
}
