package bell_test

import (
	"os"
	"testing"
	"unicode/utf8"

	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/hook/bell"
)

// Whatever its file held before, a bell that has been hung and rung still gives its address.
func FuzzBell(f *testing.F) {
	f.Add([]byte(`{"program":"/bin/codex"}`+"\n\n"), "/bin/codex")
	f.Add([]byte(`{"socket":7,"folder":"a`), "a\nb")
	f.Add([]byte("null"), "")
	b := bell.Of(home.Home(f.TempDir()), "codex", "../root")
	if err := b.Hang(bell.Address{}); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, before []byte, program string) {
		if !utf8.ValidString(program) {
			return
		}
		if err := os.WriteFile(string(b), before, 0o600); err != nil {
			t.Fatal(err)
		}
		want := bell.Address{Program: program}
		if err := b.Hang(want); err != nil {
			t.Fatal(err)
		}
		if err := b.Touch(); err != nil {
			t.Fatal(err)
		}
		if got, err := b.Address(); err != nil || got != want {
			t.Fatalf("it gives %+v: %v", got, err)
		}
	})
}
