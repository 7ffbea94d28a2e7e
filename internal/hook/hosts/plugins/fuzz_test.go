package plugins

import (
	"slices"
	"testing"
	"unicode/utf8"
)

// A plugin's command is read back as it was written, and no other file passes for ours.
func FuzzPluginCommand(f *testing.F) {
	f.Add("~/bin/lineage-hook")
	f.Add("/a\"]; $1\u2028\nexport const COMMAND = []")
	f.Fuzz(func(t *testing.T, program string) {
		if _, ours := Command("// mine\n" + program); ours {
			t.Fatal("another's file passes for ours")
		}
		want := []string{program, "--host", "pi"}
		if got, ours := Command(Source("pi", want)); !ours || utf8.ValidString(program) && !slices.Equal(got, want) {
			t.Fatalf("it is read as %q", got)
		}
	})
}
