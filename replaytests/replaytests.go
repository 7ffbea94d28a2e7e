// Package replaytests verifies exported journals from go test.
//
// Its own tests hold the frozen journals of this project, which are never written again, and the
// faults that a verification must catch.
package replaytests

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/export"
	"github.com/lineage-node/lineage-node/internal/verify"
	"github.com/lineage-node/lineage-node/migrations"
)

// VerifyFolder runs a subtest for each *.jsonl and *.jsonl.gz in a folder, which fails unless that
// export matches under the rules compiled in. A folder without any fails too.
func VerifyFolder(t *testing.T, folder string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool {
		plain, _ := filepath.Match("*.jsonl", e.Name())
		compressed, _ := filepath.Match("*.jsonl.gz", e.Name())
		return !plain && !compressed
	})
	if len(entries) == 0 {
		t.Fatalf("there is no export to verify in %s (%v)", folder, err)
	}
	for _, entry := range entries {
		t.Run(entry.Name(), func(t *testing.T) { VerifyFile(t, filepath.Join(folder, entry.Name())) })
	}
}

// VerifyFile fails the test, with the report of lineage-node verify, unless an export matches.
func VerifyFile(t testing.TB, name string) {
	t.Helper()
	file, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	journal, err := export.Open(file, name)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	if report, _ := verify.Run(t.Context(), journal, verify.Options{Rules: migrations.Rules()}); report.Verdict != api.Match {
		t.Errorf("%s: %s", name, report)
	}
}
