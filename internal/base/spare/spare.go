// Package spare keeps a few goroutines for short work. A new one first has to grow its stack, which
// is a part of a hook's time that docs/performance.md gives.
package spare

import "sync/atomic"

const maxIdle = 4

var (
	idle   atomic.Int32
	toIdle = make(chan func())
)

// Go is like the go statement: work begins at once, on a spare goroutine or else on a new one.
func Go(work func()) {
	select {
	case toIdle <- work:
	default:
		go runAndStay(work)
	}
}

func runAndStay(work func()) {
	work()
	for idle.Add(1) <= maxIdle {
		work = <-toIdle
		idle.Add(-1)
		work()
	}
	idle.Add(-1)
}
