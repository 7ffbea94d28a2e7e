package replaytests

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/history/export"
	"github.com/lineage-node/lineage-node/internal/history/restore"
	"github.com/lineage-node/lineage-node/internal/history/source"
	"github.com/lineage-node/lineage-node/internal/history/store"
	"github.com/lineage-node/lineage-node/internal/history/verify"
	"github.com/lineage-node/lineage-node/internal/nodetest"
	"github.com/lineage-node/lineage-node/internal/server/daemon"
	"github.com/lineage-node/lineage-node/migrations"
	"github.com/lineage-node/lineage-node/projections"
)

func folded(t *testing.T, name string, rules projections.Rules) *projections.Fold {
	f := projections.New(rules)
	nodetest.Check(t, source.Entries(t.Context(), opened(t, frozen(t, name+".jsonl")), func(entry events.Entry) error {
		_, err := f.Apply(entry)
		return err
	}))
	return f
}

func mustMatch(t *testing.T, journal source.Source) verify.Report {
	t.Helper()
	report, _ := verify.Run(t.Context(), journal, verify.Options{Rules: migrations.Rules()})
	if report.Verdict != api.Match {
		t.Fatalf("a false alarm: %s", report)
	}
	return report
}

func TestRewrittenExportsStillMatch(t *testing.T) {
	text := frozen(t, "pre-axis.jsonl")
	var reordered strings.Builder
	for line := range strings.Lines(text) {
		var anyOrder any // as a JSON tool has it: keys sorted anew, numbers as floats
		nodetest.Check(t, json.Unmarshal([]byte(line), &anyOrder))
		nodetest.Check(t, json.NewEncoder(&reordered).Encode(anyOrder))
	}
	for name, changed := range map[string]string{
		"CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "a byte order mark": "\ufeff" + text, "no last newline": strings.TrimSpace(text),
		"blank lines": "\n" + strings.ReplaceAll(text, "\n", "\n \n"), "spaces": strings.ReplaceAll(text, `":`, `" : `), "a JSON tool": reordered.String(),
	} {
		t.Run(name, func(t *testing.T) { mustMatch(t, opened(t, changed)) })
	}
}

// reencoded is a journal as another release might have written it: with its fields declared in
// another order, and its integers at full width.
type reencoded struct{ source.Source }

func (r reencoded) Records(ctx context.Context, visit func([]byte) error) error {
	return r.Source.Records(ctx, func(record []byte) error {
		decoder := msgpack.NewDecoder(bytes.NewReader(record))
		decoder.UseLooseInterfaceDecoding(true)
		anyOrder, err := decoder.DecodeInterfaceLoose()
		if err == nil {
			record, err = msgpack.Marshal(anyOrder)
		}
		if err != nil {
			return err
		}
		return visit(record)
	})
}

func TestAnotherEncodingStillMatches(t *testing.T) {
	mustMatch(t, reencoded{opened(t, frozen(t, "three-hosts.jsonl"))})
}

func imported(t *testing.T, text string) home.Home {
	t.Helper()
	dir := home.Home(filepath.Join(nodetest.TempDir(t), "home"))
	_, err := restore.Import(t.Context(), dir, opened(t, text), migrations.Rules(), func(uint64) {})
	nodetest.Check(t, err)
	return dir
}

func TestAnotherPackingStillMatches(t *testing.T) {
	text := frozen(t, "pre-axis.jsonl")
	stopped, err := store.Open(t.Context(), imported(t, text))
	nodetest.Check(t, err)
	defer stopped.Close()
	if messages, _ := stopped.Last(t.Context()); messages != 1 {
		t.Errorf("the import made %d messages, and was expected to pack all into one", messages)
	}
	mustMatch(t, stopped.Source())
	var again strings.Builder
	_, err = export.Write(t.Context(), &again, stopped.Source(), 0, func(uint64) {})
	nodetest.Check(t, err)
	if afterHeader(again.String()) != afterHeader(text) {
		t.Error("export, import and export gave another file")
	}
}

func afterHeader(export string) string { return export[strings.IndexByte(export, '\n'):] }

func TestEveryPrefixVerifies(t *testing.T) {
	for until := uint64(1); until <= 61; until++ {
		var prefix strings.Builder
		_, err := export.Write(t.Context(), &prefix, opened(t, frozen(t, "pre-axis.jsonl")), until, func(uint64) {})
		nodetest.Check(t, err)
		if report := mustMatch(t, opened(t, prefix.String())); report.To != until || len(report.NotCompared) > 0 {
			t.Errorf("the prefix to %d gives %s", until, report)
		}
		if until != 35 {
			continue
		}
		// A failure becomes a fixture: the last record is compared, although its checkpoint is cut off.
		rules := migrations.Rules()
		misread(rules.Notices.Rules, func(a *events.Admitted) { a.Waiting += len(a.Principal.Conversation()) })
		if d := verified(t, prefix.String(), rules).Divergence; d == nil || d.Position != until {
			t.Errorf("a fault in the last record of a prefix gives %+v", d)
		}
		node := nodetest.Start(t, daemon.Config{Home: imported(t, prefix.String())})
		// The node expires the old notices as it starts, and that record may come just after a seal.
		nodetest.Eventually(t, "all of the imported prefix has its evidence", func() bool {
			return len(mustMatch(t, sealed(t, node)).NotCompared) == 0
		})
	}
}

func sealed(t *testing.T, node *nodetest.Node) source.Source {
	t.Helper()
	journal, err := source.OfNode(t.Context(), node.Client, true)
	nodetest.Check(t, err)
	return journal
}

func TestARestartAfterAKillStillMatches(t *testing.T) {
	m := nodetest.NewMachine(t)
	for round := range 2 {
		node := m.Serve()
		for i := range 3 {
			_, err := node.Publish(t.Context(), api.PublishRequest{Text: fmt.Sprint(round, i), Recipient: api.Recipient{Host: "claude"}})
			nodetest.Check(t, err)
		}
		node.Crash()
	}
	check := func(where string) {
		output, code := m.Run("verify", "--json")
		var report verify.Report
		nodetest.Check(t, json.Unmarshal([]byte(output), &report))
		uncompared := uint64(0)
		for _, gap := range report.NotCompared {
			uncompared += gap.Records
		}
		if code != 0 || report.Compared+uncompared != 7 || uncompared == 0 {
			t.Errorf("%s, want a match that owns up to the records lost in the crash; got %s", where, report)
		}
	}
	check("on the stopped home")
	m.Serve()
	check("on the restarted node")
}
