package daemon

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"
)

func TestThreadsAreAddedOnlyWhileRecordsCome(t *testing.T) {
	for _, test := range []struct {
		name, variable string
		idle, busy     int
	}{
		{"two cores", "", 2, leastThreads},
		{"many cores", "", 8, 8},
		{"the user's own choice", "2", 2, 2},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Setenv("GOMAXPROCS", test.variable)
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(test.idle))
			synctest.Test(t, func(t *testing.T) {
				records := make(chan struct{}, 1)
				go addThreadsWhileBusy(t.Context(), func() <-chan struct{} { return records })
				expectAfter := func(wait time.Duration, want int) {
					t.Helper()
					time.Sleep(wait)
					synctest.Wait()
					if got := runtime.GOMAXPROCS(0); got != want {
						t.Fatalf("there are %d threads, want %d", got, want)
					}
				}
				for range 2 {
					expectAfter(quietSpell, test.idle)
					for range 30 {
						select {
						case records <- struct{}{}:
						default:
						}
						expectAfter(time.Second, test.busy)
					}
				}
			})
		})
	}
}
