package daemon

import (
	"context"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestThreadsAreAddedOnlyForALargeState(t *testing.T) {
	for _, test := range []struct {
		name, variable string
		cores, want    int
	}{
		{"two cores", "", 2, leastThreads},
		{"many cores", "", 8, 8},
		{"the user's own choice", "2", 2, 2},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Setenv("GOMAXPROCS", test.variable)
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(test.cores))
			synctest.Test(t, func(t *testing.T) {
				var large atomic.Bool
				go addThreads(t.Context(), large.Load)
				time.Sleep(time.Minute)
				if got := runtime.GOMAXPROCS(0); got != test.cores {
					t.Errorf("a small state has %d threads, want %d", got, test.cores)
				}
				large.Store(true)
				time.Sleep(time.Minute)
				if got := runtime.GOMAXPROCS(0); got != test.want {
					t.Errorf("a large state has %d threads, want %d", got, test.want)
				}
			})
		})
	}
}

func TestJobsTakeTurnsOnlyOnALargeState(t *testing.T) {
	for _, large := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			jobs := newTurns(func() bool { return large })
			endFirst := jobs.await(t.Context())
			var secondRan atomic.Bool
			go func() {
				defer jobs.await(t.Context())()
				secondRan.Store(true)
			}()
			synctest.Wait()
			if secondRan.Load() == large {
				t.Errorf("large: %t; the second job ran beside the first: %t", large, secondRan.Load())
			}
			endFirst()
			synctest.Wait()
			if !secondRan.Load() {
				t.Error("the second job did not run after the first")
			}
		})
	}
}

func TestAJobThatGaveUpDoesNotEndAnothersTurn(t *testing.T) {
	jobs := newTurns(func() bool { return true })
	defer jobs.await(t.Context())()
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	jobs.await(ended)()
	if len(jobs.taken) != 1 {
		t.Error("the turn is free")
	}
}
