package hosts

import (
	"os"
	"slices"
	"strings"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/jsonscan"
	"github.com/lineage-node/lineage-node/internal/hook/bell"
)

// Prefix begins all that we say to a model.
const Prefix = "[lineage-node] "

// RingText is all that a ring holds. Hosts present it as the user's own, or as an error, so the
// notice rides on the prompt hook that follows. Forwarders know a ring by it, so it must not change.
const RingText = Prefix + "A notice waits for you. The user did not type this line. If none is shown with it, call the lineage tool inbox."

// Ringing is how a host's idle root is woken. It has one of Arguments, Message and watch.
type Ringing struct {
	// Arguments are those with which the host's own program queues a prompt.
	Arguments func(conversation string) []string
	// Message is what to write to the session's socket. The hook finds its token in tokenVariable.
	Message       func(token string) []byte
	tokenVariable string
	// watch adds to an answer that the host is to watch the bell's file. The host tells of a change in
	// a hook, whose answer begins the turn, or with WakesByExit its exit code.
	watch       func(event string, answer []byte, b bell.Bell) []byte
	WakesByExit bool
	// address finds the program or the socket, from the process and the payload of a hook.
	address func(payload jsonscan.Object) bell.Address
}

// Watched reports whether the host watches the bell's file. A host without a way to ring does not.
func (r *Ringing) Watched() bool { return r != nil && r.watch != nil }

// The functions below may only be called by the process that the host has started for this very hook.

// CanBeRung reports whether the session of a hook has a way to be woken.
func CanBeRung(h *events.Hook) bool {
	ringing := Named(h.Host).Ringing
	return ringing != nil && !h.Headless && (ringing.tokenVariable == "" || Token(h) != "")
}

// Token is the secret that a ring must bring, on a host that asks for one. It must reach no file.
func Token(h *events.Hook) string {
	if ringing := Named(h.Host).Ringing; ringing != nil && ringing.tokenVariable != "" {
		return os.Getenv(ringing.tokenVariable)
	}
	return ""
}

// BellAddress says whether a bell is hung at this hook, and what to write on it.
func BellAddress(h *events.Hook, payload []byte) (address bell.Address, hangs bool) {
	host := Named(h.Host)
	hangs = host.event(h.Event).hangsBell
	if hangs && host.Ringing.address != nil {
		address = host.Ringing.address(object(jsonscan.Trim(payload)))
	}
	return address, hangs
}

// readPrompt tells a person's prompt from a ring, and from what the host says by itself. The host's own
// prompts, and what it wraps a ring in, begin with one of its openings.
func (r *reading) readPrompt(prompt string, openings ...string) {
	prompt = strings.TrimSpace(prompt)
	begins := func(opening string) bool { return strings.HasPrefix(prompt, opening) }
	switch {
	case prompt == "" || r.Origin != nil && r.Origin.Parent != "" || r.Root != "" && r.Conversation != r.Root:
	case !begins(Prefix) && !slices.ContainsFunc(openings, begins):
		r.Trigger = events.ByPerson
	case endsWithRing(prompt):
		r.Trigger = events.ByRing
	}
}

// readPlainPrompt is for a host whose own prompts have no known opening.
func readPlainPrompt(r *reading) { r.readPrompt(r.prompt()) }

// endsWithRing allows one closing tag, and no more: a ring may be dismissed, and a report that
// merely quotes one must not be.
func endsWithRing(prompt string) bool {
	_, rest, found := strings.Cut(prompt, RingText)
	rest = strings.TrimSpace(rest)
	isClosingTag := strings.HasPrefix(rest, "</") && strings.IndexByte(rest, '>') == len(rest)-1
	return found && (rest == "" || isClosingTag)
}

// repeatsItself finds the hooks that may have the very payload of the last, and are no echo of it:
// a bell's, and a stop that follows a held one.
func (r *reading) repeatsItself() bool {
	return r.Trigger == events.ByBell || r.payload.Get("stop_hook_active").IsTrue()
}
