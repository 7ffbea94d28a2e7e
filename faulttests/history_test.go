package faulttests

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

// agent is a conversation and the root of its tree.
type agent struct{ conversation, root string }

// history is what the clients of a node asked and were told. It knows nothing of the node's state.
type history struct {
	mu        sync.Mutex
	hooks     []hookCall
	publishes []publishCall
	acks      []ackCall
}

// hookCall is one hook, with all its retries.
type hookCall struct {
	// call is the tool call's id, by which the hook is found in the journal.
	call    string
	speaker agent
	// acknowledged is set if the node replied, or if a forwarder ended by itself and so has spooled
	// what the node did not take.
	acknowledged bool
	// position is where the node said that the hook stands, or 0.
	position uint64
	// shown holds the texts of the notices in the answer.
	shown []string
	// took is how long a forwarder kept its host waiting. It is 0 for a hook sent straight to NATS.
	took time.Duration
	// ended is set if a signal ended the forwarder.
	ended bool
	// mayLose is set where nothing is promised of an answer that was not printed: the node may have
	// died along with the forwarder, or there was no room to note that it gave up.
	mayLose bool
}

// publishCall is one notice, with all its retries. Its text is unique.
type publishCall struct {
	text string
	// to has either a conversation, or a root, whose members each have their own budget.
	to     agent
	budget int
	wakes  bool
	// id is the notice's, if the node replied.
	id string
}

// ackCall is an acknowledgement that the node accepted.
type ackCall struct{ notice, conversation string }

func note[T any](h *history, list *[]T, call T) {
	h.mu.Lock()
	defer h.mu.Unlock()
	*list = append(*list, call)
}

// acknowledged counts the requests that the node has promised to keep.
func (h *history) acknowledged() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	n := len(h.acks)
	for _, hook := range h.hooks {
		if hook.acknowledged {
			n++
		}
	}
	for _, publish := range h.publishes {
		if publish.id != "" {
			n++
		}
	}
	return n
}

// waits lists how long each forwarder took, shortest first.
func (h *history) waits() (all []time.Duration) {
	for _, hook := range h.hooks {
		if hook.took > 0 {
			all = append(all, hook.took)
		}
	}
	slices.Sort(all)
	return all
}

func (h *history) shown() (n int) {
	for _, hook := range h.hooks {
		n += len(hook.shown)
	}
	return n
}

func (h *history) String() string {
	text := fmt.Sprintf("%d requests (%d hooks, %d publishes, %d acknowledgements), %d acknowledged, %d notices shown",
		len(h.hooks)+len(h.publishes)+len(h.acks), len(h.hooks), len(h.publishes), len(h.acks), h.acknowledged(), h.shown())
	if waits := h.waits(); len(waits) > 0 {
		text += fmt.Sprintf("; %d forwarders took %v at the median and %v at most",
			len(waits), waits[len(waits)/2].Round(100*time.Microsecond), waits[len(waits)-1].Round(time.Millisecond))
	}
	return text
}
