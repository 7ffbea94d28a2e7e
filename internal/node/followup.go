package node

import (
	"context"
	"slices"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/frame"
	"github.com/lineage-node/lineage-node/projections"
	"github.com/lineage-node/lineage-node/projections/notices"
)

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
