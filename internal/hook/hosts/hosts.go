// Package hosts holds all that is particular to each coding agent. A host is one file that
// registers a descriptor, and the rest of the program learns of hosts only from those.
package hosts

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/jsonscan"
)

// Host is the descriptor of one coding agent.
type Host struct {
	// Name is the forwarder's --host, and Title what people call it.
	Name, Title string
	// Tested is the version that it was last run at, and empty for one known only from its docs.
	Tested string
	// Colour marks its agents on the dashboard. It is a CSS value.
	Colour string
	Setup  Setup
	// Ringing is nil for a host whose idle roots cannot be woken.
	Ringing *Ringing
	// ToolTimeout is how long it waits for an MCP tool, where that is known.
	ToolTimeout time.Duration
	// ToolYield, if set, is how soon its model may go on without a running tool, and never read the result.
	ToolYield time.Duration

	// signature is a field that only this host sends. It outranks the name that a hook is given,
	// since hosts run each other's hooks.
	signature string
	// events are those that setup registers, and those that are only read. Register none that changes
	// what the host does by being there.
	events []event
	// eventName, if set, finds the event of a payload that has no hook_event_name.
	eventName func(payload jsonscan.Object) string
	// These, if set, find another host that runs this one's hooks and drops their answers: by the
	// payload alone, and by the environment. Like inspect, the second runs only in the forwarder.
	sentByOther, startedByOther func(payload jsonscan.Object) bool
	// variables are set for the commands that its agents run.
	variables []string
	// read fills in the hook, whose Event and Kind are set. It may leave out the call of a tool hook.
	read func(*reading)
	// inspect, if set, adds what only the hook's own process can see: its environment and its parents.
	inspect func(*events.Hook)
	// tools are those of its own that mean something to us.
	tools    []tool
	mcpNames mcpNames
	// mcpCaller, if set, reads whom the host names in the _meta of an MCP request.
	mcpCaller func(meta jsonscan.Object) Caller
	// dropsAnswer, if set, finds the hooks whose answer is lost although their event takes one.
	dropsAnswer func(*events.Hook) bool
	// gaps are what its payloads leave for the node to fill in.
	gaps gaps
}

// event is one of a host's hooks.
type event struct {
	name string
	// kind and ending are what the name alone says, and read adds what takes the payload to tell.
	kind   events.Kind
	ending events.Ending
	read   func(*reading)
	// These word the kinds of answer that the host acts on at this event.
	context, denial, heldStop, greeting, wake, dismissal wording
	// holdCarries means that the model gets a held stop's text as context, not as the user's words.
	holdCarries bool
	// hangsBell marks where the forwarder leaves a bell for the root, given the user's consent.
	hangsBell bool
	// onlyForWaking events are registered only with that consent.
	onlyForWaking bool
	// unregistered events are read if they come.
	unregistered bool
	// mute events take even [Silence] as a decision, so nothing is printed for them.
	mute bool
	// recurs marks one that may rightly come twice in a row with the very same payload.
	recurs bool
	// stamp, if set, adds to an answer that the call is to have these arguments.
	stamp func(arguments json.RawMessage) member
}

var all []*Host

func register(h *Host) *Host {
	i, _ := slices.BinarySearchFunc(all, h, func(a, b *Host) int { return cmp.Compare(a.Name, b.Name) })
	all = slices.Insert(all, i, h)
	return h
}

// All lists the hosts by name.
func All() []*Host { return all }

// Names lists what --host takes.
func Names() []string { return collect(all, func(h *Host) string { return h.Name }) }

// Titles lists what people call the hosts.
func Titles() []string { return collect(all, func(h *Host) string { return h.Title }) }

// Events names the hooks to register, with the user's consent to waking or without.
func (h *Host) Events(waking bool) (names []string) {
	for _, e := range h.events {
		if !e.unregistered && (waking || !e.onlyForWaking) {
			names = append(names, e.name)
		}
	}
	return names
}

// WakesAt reports whether the hook of an event runs in the background, and may begin a turn.
func (h *Host) WakesAt(event string) bool { return h.event(event).wake != nil }

// HoldsStops reports whether an agent's stop can be held on this host.
func (h *Host) HoldsStops() bool {
	return slices.ContainsFunc(h.events, func(e event) bool { return e.heldStop != nil })
}

// InsideAgent reports whether this process seems to have been started by a host's agent.
func InsideAgent() bool {
	isSet := func(variable string) bool { return os.Getenv(variable) != "" }
	return slices.ContainsFunc(all, func(h *Host) bool { return slices.ContainsFunc(h.variables, isSet) })
}

// OutsideAgent gives this process's environment without the variables that mark it as an agent's.
func OutsideAgent() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.ContainsFunc(all, func(h *Host) bool { return slices.Contains(h.variables, name) })
	})
}

// unknown stands for a host without a descriptor. It has no events and no tools.
var unknown = new(Host)

// Named gives the descriptor of a host. That of an unknown one is empty.
func Named(name string) *Host {
	return cmp.Or(find(all, func(h *Host) bool { return h.Name == name }), unknown)
}

func (h *Host) event(name string) event {
	return find(h.events, func(e event) bool { return e.name == name })
}

// find gives the zero value if nothing fits.
func find[T any](list []T, fits func(T) bool) (found T) {
	if i := slices.IndexFunc(list, fits); i >= 0 {
		return list[i]
	}
	return found
}

func collect[T any](list []T, text func(T) string) (texts []string) {
	for _, item := range list {
		texts = append(texts, text(item))
	}
	return texts
}
