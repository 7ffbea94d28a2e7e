package node

import (
	"context"
	"slices"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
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
	var speaker lineage.Agent
	n.engine.View(func(f *projections.Fold) {
		speaker = f.Tree().Speaker(h)
		reply.Lineage = view.Lineage(f.Tree(), speaker)
	})
	principal := speaker.Principal()

	if status == lineage.Duplicate {
		r.awaitEarlier(ctx) // a retry gets the first request's answer, and spends nothing itself
	} else if h.Via == "" {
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

// followUp makes the hook's one further append, if there is anything to put in it: what the
// plugins wrote, and the admission.
func (n *Node) followUp(ctx context.Context, h *events.Hook, speaker api.Observed[api.Lineage], principal events.Principal, spend bool) error {
	records := n.runRoutes(ctx, h, speaker)
	now := n.engine.Now()
	if spend {
		if admission := n.choose(ctx, h.ID, principal, now, records); admission != nil {
			records = append(records, admission)
		}
	}
	if len(records) == 0 {
		return nil
	}
	submission := n.engine.Submit(now, records...)
	if !slices.ContainsFunc(records, func(b events.Body) bool { _, isState := b.(*events.Plugin); return !isState }) {
		// The answer does not depend on a plugin's state, and the next hook is queued behind it.
		n.unawaited.Store(submission)
		return nil
	}
	applied, err := submission.Wait(ctx)
	for _, a := range applied {
		if a.Outcome.Refused() {
			n.config.Log.Warn("a plugin's write was refused", "position", a.Position, "reason", a.Outcome.Refusal)
		}
	}
	return err
}

// choose picks what fits one answer, among the notices that are due and those that the records
// before the admission will publish. It returns nil if there is nothing to record.
func (n *Node) choose(ctx context.Context, invocation string, principal events.Principal, now events.Time, before []events.Body) *events.Admitted {
	var due []notices.Notice
	n.engine.View(func(f *projections.Fold) {
		due = f.Ledger().Due(principal, now)
		for _, body := range before {
			if p, isNotice := body.(*events.Published); isNotice && f.Ledger().ForeseePublish(p).Status == "" {
				draft := notices.Draft(p, now)
				if draft.Position = f.Position + 1; f.Ledger().Obstacle(&draft, principal, now).Cause == 0 {
					due = append(due, draft)
				}
			}
		}
	})
	slices.SortStableFunc(due, notices.ByUrgency)
	allowed, denied, err := n.sift(ctx, api.PhaseDeliver, principal, due)
	if err != nil {
		n.config.Log.Warn("a hook gets no notices", "error", err)
	}
	fit := frame.Fit(allowed, principal.Conversation())
	if fit == 0 && len(denied) == 0 {
		return nil
	}
	ids := make([]string, fit)
	for i := range ids {
		ids[i] = allowed[i].ID
	}
	return &events.Admitted{InvocationID: invocation, Principal: principal, NoticeIDs: &ids, DeniedIDs: denied, Waiting: len(allowed) - fit}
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
