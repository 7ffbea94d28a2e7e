// Package forwarder carries one hook from a host to the node and the answer back.
//
// It runs before and after every tool call, so it links no NATS client and, on Unix, not even
// package net. Whatever happens it gives a harmless answer within its deadline: any other
// behaviour can block the user's tool call.
package forwarder

import (
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/base/home"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/hook/spool"
	"github.com/lineage-node/lineage-node/internal/wire"
)

// The ways in which a request fails before the node has seen it.
var (
	errNoNode     = errors.New("no node is running")
	errBackingOff = errors.New("the node has lately failed to answer")
)

// gracePeriod is how long after the deadline the process ends, whatever hangs.
const gracePeriod = 150 * time.Millisecond

// wakeCode is the exit code at which a host that has told of its bell begins a turn.
const wakeCode = 2

// Process is what a forwarder has of its own.
type Process struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Exit gets the hook, if that could be read. It should end the process: at the deadline the work
	// may still be stuck in a read.
	Exit func(hook *events.Hook, code int)
}

// hookRun is the forwarding of one hook. The work and the deadline race to finish it.
type hookRun struct {
	Process
	flags    Flags
	home     home.Home
	arrival  hosts.Arrival
	deadline time.Time

	mu       sync.Mutex
	finished bool
	// delivery is what to spool if the run ends now.
	delivery wire.Delivery
	sent     bool
	// exchange is for the last touches to the answer.
	exchange hosts.Exchange
}

// reply is the node's answer for the host.
type reply struct {
	answer []byte
	// toNode takes the confirmation. Closing it without one gives the answer's notices back.
	toNode io.WriteCloser
}

// Run forwards the payload on stdin, prints the answer and exits.
func Run(flags Flags, process Process) {
	h := &hookRun{Process: process, flags: flags, deadline: time.Now().Add(api.HookDeadline)}
	h.arrival = hosts.Arrival{ID: hosts.NewEventID(), Host: flags.Host, Event: flags.Event, ObservedAt: events.TimeOf(time.Now()), Disk: hosts.LocalDisk{}}
	h.exchange.Host = flags.Host
	h.delivery = hosts.Reject(h.arrival, "the payload could not be read within the deadline")
	h.home, _ = home.FromEnv() // without a home there is only the answer to give
	deadline := time.AfterFunc(api.HookDeadline, func() {
		watchdog := time.AfterFunc(gracePeriod, func() { h.Exit(nil, 0) })
		defer watchdog.Stop()
		h.finish(reply{}, os.ErrDeadlineExceeded)
	})
	defer deadline.Stop()
	defer func() {
		if recover() != nil {
			h.setDelivery(hosts.Reject(h.arrival, "the forwarder failed on this payload"), false)
			h.finish(reply{}, errors.New("panic"))
		}
	}()
	h.finish(h.forward())
}

func (h *hookRun) read() (wire.Delivery, error) {
	h.arrival.Machine = home.Machine()
	payload, err := readPayload(h.Stdin)
	if err != nil {
		return wire.Delivery{}, err
	}
	hook, err := hosts.Inspect(payload, h.arrival)
	if err != nil {
		return wire.Delivery{}, err
	}
	delivery := wire.Delivery{Hook: hook}
	exchange := hosts.Exchange{Hook: delivery.Hook, Payload: payload}
	if h.flags.Wake {
		delivery.Hook.Consent, exchange.Hung = consentOf(h.home, delivery.Hook, payload)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.delivery, h.exchange = delivery, exchange
	return delivery, nil
}

func (h *hookRun) forward() (reply, error) {
	delivery, err := h.read()
	if errors.Is(err, hosts.ErrRunByOther) {
		return reply{}, err
	}
	if err != nil {
		delivery = hosts.Reject(h.arrival, err.Error())
	}
	h.setDelivery(delivery, false)
	if spool.Spool(h.home.Spool()).BackingOff() {
		return reply{}, errBackingOff
	}
	request := requestFor(delivery).JSON()
	sending := func() { h.setDelivery(delivery, true) }
	if home.NodeIsRemote() {
		return askRemote(request, sending)
	}
	return askLocal(h.home, request, sending)
}

func requestFor(delivery wire.Delivery) wire.Request {
	request := wire.Request{Delivery: delivery, Confirms: wire.ByLine}
	if hook := delivery.Hook; hook != nil && hook.Consent == events.ConsentToRing {
		request.Token = hosts.Token(hook)
	}
	return request
}

func (h *hookRun) setDelivery(delivery wire.Delivery, sent bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.delivery = delivery
	h.sent = sent
}

// finish answers the host, and spools the hook unless both node and host have had their part.
func (h *hookRun) finish(r reply, failure error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.finished {
		return
	}
	h.finished = true
	code := 0
	defer func() { h.Exit(h.delivery.Hook, code) }()
	defer func() { _ = recover() }() // a panic would exit with 2, which blocks the tool call

	if errors.Is(failure, hosts.ErrRunByOther) {
		_ = h.print([]byte(hosts.Silence))
		return
	}
	if failure != nil {
		kept := h.keep(failure) // meanwhile, since stdout may be full
		_ = h.print([]byte(hosts.Silence))
		<-kept
		return
	}
	if h.wakes(r.answer) {
		r.toNode.Close()
		_, _ = io.WriteString(h.Stderr, hosts.RingText)
		_ = h.print([]byte(hosts.Silence))
		code = wakeCode
		return
	}
	if err := h.handOver(r); err != nil {
		<-h.keep(err) // a node that takes no confirmations learns of it from the spool
	}
}

// wakes reports whether the node has confirmed a ring, on a host that takes an exit code for that. At
// any other hook, that code would block the host.
func (h *hookRun) wakes(answer []byte) bool {
	hook := h.delivery.Hook
	isConfirmed := h.flags.Wake && hook != nil && hook.Trigger == events.ByBell && string(answer) != hosts.Silence
	return isConfirmed && hosts.Named(hook.Host).Ringing.WakesByExit
}

func (h *hookRun) print(answer []byte) error {
	answer = h.exchange.Finish(answer)
	if len(answer) == 0 {
		return nil
	}
	_, err := h.Stdout.Write(append(answer, '\n'))
	return err
}

// handOver prints the answer. It fails if that had notices and has not reached the host.
func (h *hookRun) handOver(r reply) error {
	defer r.toNode.Close()
	if string(r.answer) == hosts.Silence {
		_ = h.print(r.answer)
		return nil
	}
	if discards(h.Stdout) {
		return os.ErrClosed
	}
	if err := h.print(r.answer); err != nil {
		return err
	}
	_, _ = io.WriteString(r.toNode, wire.PrintedLine) // at worst the notices are shown again
	return nil
}
