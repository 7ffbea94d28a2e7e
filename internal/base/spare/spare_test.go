package spare

import (
	"sync"
	"testing"
)

// Each round's work ends only once all of it has begun, so none may wait for a goroutine.
func TestWorkNeverWaitsForOtherWork(t *testing.T) {
	const many = 10 * maxIdle
	for round := range 3 {
		var begun sync.WaitGroup
		begun.Add(many)
		done := make(chan int)
		for i := range many {
			Go(func() {
				begun.Done()
				begun.Wait()
				done <- i
			})
		}
		ran := map[int]bool{}
		for range many {
			ran[<-done] = true
		}
		if len(ran) != many {
			t.Fatalf("in round %d, %d of %d have run", round, len(ran), many)
		}
	}
}
