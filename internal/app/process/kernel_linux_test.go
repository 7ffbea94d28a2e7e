package process

import (
	"slices"
	"testing"
)

// Whatever else is listed, the holder is found, and never a number that a signal would take for a group.
func FuzzLocks(f *testing.F) {
	const held = "1: FLOCK  ADVISORY  WRITE 77 fe:00:123 0 EOF\n"
	others := "1: -> FLOCK  ADVISORY  WRITE 78 fe:00:123 0 EOF\n2: FLOCK  ADVISORY  READ 79 fe:00:123 0 EOF\n" +
		"3: POSIX  ADVISORY  WRITE 80 fe:00:9123 0 EOF\n4: OFDLCK ADVISORY  WRITE -1 fe:00:123 0 EOF\n"
	if pids := lockHolders(others, 123); len(pids) > 0 {
		f.Fatalf("%v are taken for holders", pids)
	}
	f.Add(others)
	f.Fuzz(func(t *testing.T, locks string) {
		pids := lockHolders(locks+"\n"+held, 123)
		if !slices.Contains(pids, 77) || slices.Min(pids) <= 0 {
			t.Fatalf("the holders are %v", pids)
		}
	})
}
