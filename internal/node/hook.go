package node

import (
	"context"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/engine"
	"github.com/lineage-node/lineage-node/internal/frame"
	"github.com/lineage-node/lineage-node/internal/hosts"
	"github.com/lineage-node/lineage-node/internal/redact"
	"github.com/lineage-node/lineage-node/internal/view"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/projections/notices"
)

// Reduce does for a raw payload what the forwarder does for its host. The node reads host files
// and git's only for a client on its own machine.
func (n *Node) Reduce(client Client, host, eventID string, payload []byte) hosts.Delivery {
	arrival := hosts.Arrival{ID: eventID, Host: host, Machine: client.Machine, ObservedAt: n.engine.Now(), Disk: new(hosts.RecordedDisk)}
	if client.Local {
		arrival.Disk = &n.disk
	}
	return hosts.Reduce(payload, arrival)
}

// Receipt is a hook that has its place in the queue for the journal.
type Receipt struct {
	node       *Node
	delivery   hosts.Delivery
	submission *engine.Submission
	// earlier is closed when the previous request with this event id has been answered.
	earlier <-chan struct{}
	done    chan struct{}
}

// Receive queues a hook. Hooks received one after another are journaled in that order. The
// caller must then call [Receipt.Answer].
func (n *Node) Receive(d hosts.Delivery) *Receipt {
	r := &Receipt{node: n, delivery: screen(d), done: make(chan struct{})}
	if h := r.delivery.Hook; h != nil {
		if earlier, retried := n.answering.Swap(h.ID, r.done); retried {
			r.earlier, _ = earlier.(chan struct{})
		}
	}
	r.submission = n.engine.Submit(n.engine.Now(), r.delivery.Body())
	return r
}

// screen makes a delivery fit for the journal.
func screen(d hosts.Delivery) hosts.Delivery {
	if err := d.Check(); err != nil {
		return hosts.Reject(hosts.Arrival{ID: hosts.NewEventID()}, err.Error())
	}
	if h := d.Hook; h != nil && h.Origin != nil {
		h.Origin.Label = redact.Label(h.Origin.Label)
	}
	if h := d.Hook; h != nil && h.Child != nil {
		h.Child.Label = redact.Label(h.Child.Label)
	}
	return d
}

// Answer waits until the hook is folded, runs the plugins' routes, and, if someone is listening,
// spends the notices that are due for its speaker.
func (r *Receipt) Answer(ctx context.Context, listening bool) (api.HookReply, error) {
	n, h := r.node, r.delivery.Hook
	defer r.close()
	applied, err := r.submission.Wait(ctx)
	if err != nil {
		return api.HookReply{}, err
	}
	if h == nil {
		return api.HookReply{}, api.Errorf(api.InvalidInput, "the hook was rejected: %s", r.delivery.Rejected.Reason)
	}
	reply, status := api.HookReply{Position: applied[0].Position}, applied[0].Outcome.Status
	if status == lineage.Duplicate {
		// A retry gets the first request's answer, and spends nothing itself.
		n.awaitPeers(ctx, h.ID)
		r.awaitEarlier(ctx)
	}
	var speaker lineage.Agent
	n.engine.View(func(f *projections.Fold) {
		speaker = f.Tree().Speaker(h)
		reply.Lineage = view.Lineage(f.Tree(), speaker)
	})
	principal := speaker.Principal()

	if status != lineage.Duplicate && h.Via == "" {
		spend := listening && status != lineage.Resumed && hosts.Carries(h)
		if err := n.followUp(ctx, h, reply.Lineage, principal, spend); err != nil {
			return api.HookReply{}, err
		}
	}
	var shown []notices.Notice
	var waiting int
	n.engine.View(func(f *projections.Fold) {
		if hosts.Carries(h) {
			shown, waiting = f.Ledger().Answer(h.ID, principal)
		}
		reply.Notices = view.OwnNotices(f.Ledger(), shown, principal.Conversation(), 0)
	})
	reply.Answer = hosts.Answer(h, frame.Render(shown, principal.Conversation(), waiting))
	return reply, nil
}

func (r *Receipt) awaitEarlier(ctx context.Context) {
	if r.earlier != nil {
		select {
		case <-r.earlier:
		case <-ctx.Done():
		}
	}
}

func (r *Receipt) close() {
	if close(r.done); r.delivery.Hook != nil {
		r.node.answering.CompareAndDelete(r.delivery.Hook.ID, r.done)
	}
}
