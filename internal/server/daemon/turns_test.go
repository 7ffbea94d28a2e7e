package daemon

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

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
