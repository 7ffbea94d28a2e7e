package hosts

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/jsonscan"
	"github.com/lineage-node/lineage-node/internal/wire"
)

// Arrival is what is known of a payload before it is read.
type Arrival struct {
	ID, Host, Machine string
	// Event counts where the payload names none.
	Event      string
	ObservedAt events.Time
	// Disk is what can be seen of the agent's machine.
	Disk Disk
}

// NewEventID mints an id for one hook. The runtime seeds this generator from the system, and it
// adds nothing to the forwarder's start as crypto/rand would.
func NewEventID() string {
	return strconv.FormatUint(rand.Uint64(), 36) + strconv.FormatUint(uint64(rand.Uint32()), 36)
}

// ErrRunByOther says that a host has run a hook that is registered with another. That is no fault,
// and the host's own hooks tell the same.
var ErrRunByOther = errors.New("another host has run this hook, and would drop its answer")

// Reduce keeps the facts of a payload that we use. One that cannot be read gives a rejection.
func Reduce(payload []byte, arrival Arrival) wire.Delivery {
	host, r, err := beginReading(payload, arrival)
	if err == nil {
		err = r.reduce(host, arrival.Event)
	}
	if err != nil {
		return Reject(arrival, err.Error())
	}
	return wire.Delivery{Hook: r.Hook}
}

// Inspect is [Reduce] for the process that the host has started for this very hook, and adds what
// its environment says. The error is [ErrRunByOther], or the reason for a rejection.
func Inspect(payload []byte, arrival Arrival) (*events.Hook, error) {
	host, r, err := beginReading(payload, arrival)
	if err != nil {
		return nil, err
	}
	if host.startedByOther != nil && host.startedByOther(r.payload) {
		return nil, ErrRunByOther
	}
	if err := r.reduce(host, arrival.Event); err != nil {
		return nil, err
	}
	if host.inspect != nil {
		host.inspect(r.Hook)
	}
	return r.Hook, nil
}

// Complete gives a hook from an older forwarder the meaning that its event's name has.
func Complete(h *events.Hook) {
	event := Named(h.Host).event(h.Event)
	h.Kind = cmp.Or(h.Kind, event.kind)
	h.Ending = cmp.Or(h.Ending, event.ending)
}

// Reject counts a hook without its payload. The reason must quote nothing of it.
func Reject(arrival Arrival, reason string) wire.Delivery {
	rejected := &events.Rejected{ID: arrival.ID, Machine: arrival.Machine, Reason: reason}
	if Named(arrival.Host) != unknown {
		rejected.Host = arrival.Host
	}
	return wire.Delivery{Rejected: rejected}
}

// beginReading splits a payload into its fields, and finds its host.
func beginReading(payload []byte, arrival Arrival) (*Host, *reading, error) {
	payload = jsonscan.Trim(payload)
	if len(payload) == 0 {
		return nil, nil, errors.New("the payload is empty")
	}
	if !jsonscan.Value(payload).IsObject() {
		return nil, nil, errors.New("the payload is not a JSON object")
	}
	fields, err := jsonscan.Value(payload).Object()
	if err != nil {
		return nil, nil, fmt.Errorf("the payload %w, or is cut short", err)
	}
	signed := find(all, func(h *Host) bool { return h.signature != "" && fields.Get(h.signature).IsString() })
	host := cmp.Or(signed, Named(arrival.Host))
	if host == unknown {
		return nil, nil, fmt.Errorf("the host must be one of %s", strings.Join(Names(), ", "))
	}
	if host.sentByOther != nil && host.sentByOther(fields) {
		return nil, nil, ErrRunByOther
	}
	return host, &reading{
		Hook: &events.Hook{ID: arrival.ID, Host: host.Name, Machine: arrival.Machine, ObservedAt: arrival.ObservedAt},
		raw:  payload, payload: fields, arguments: fields.Get("tool_input"), disk: arrival.Disk,
	}, nil
}

// reduce fills in the hook. givenEvent counts where the payload names none.
func (r *reading) reduce(host *Host, givenEvent string) error {
	r.Event = r.field("hook_event_name")
	if r.Event == "" && host.eventName != nil {
		r.Event = host.eventName(r.payload)
	}
	r.Event = cmp.Or(r.Event, givenEvent)
	if r.Event == "" {
		r.fail("hook_event_name is missing")
	}
	event := host.event(r.Event)
	r.Kind, r.Ending = event.kind, event.ending
	host.read(r)
	if r.isToolHook() {
		r.readCall(host)
	}
	if event.read != nil {
		event.read(r)
	}
	if r.err != nil {
		return r.err
	}
	if (r.Call == nil || r.Call.ID == "") && !event.recurs && !r.repeatsItself() {
		r.Digest = strconv.FormatUint(xxhash.Sum64(bytes.TrimSpace(r.raw)), 16)
	}
	return wire.CheckHook(r.Hook)
}
