package overview

import (
	"cmp"
	"context"
	"slices"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/render/view"
	"github.com/lineage-node/lineage-node/internal/server/access"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/projections/notices"
)

// maxThread bounds the notices of a thread.
const maxThread = 200

// Thread is one notice, explained, among those that replies tie it to.
type Thread struct {
	// Why has as candidates only the agents that the notice addresses or has reached.
	Why api.Why `json:"why"`
	// Notices are the newest of the thread and the one asked for, oldest first. More counts the others.
	Notices []Notice `json:"notices"`
	More    int      `json:"more"`
}

// Thread takes a notice's whole id.
func (o *Overview) Thread(ctx context.Context, moment Moment, id string) (thread Thread, err error) {
	err = o.look(ctx, moment, func(x *index) error {
		n, err := x.Notice("id", id, false)
		if err != nil {
			return err
		}
		if err := o.policy.Require(ctx, api.PhaseRead, access.Requester{Actor: o.client.Actor}, &n); err != nil {
			return err
		}
		thread.Why = view.WhyAmong(x.Fold, &n, x.addressees(&n), x.Now)
		all := x.Ledger().Thread(id)
		shown := all[max(0, len(all)-maxThread):]
		if n.Position < shown[0].Position {
			shown[0] = n
		}
		thread.More = len(all) - len(shown)
		thread.Notices, err = o.describeNotices(ctx, x, shown)
		return err
	})
	return thread, err
}

// addressees lists by start the agents that a notice is for, or has reached.
func (x *index) addressees(n *notices.Notice) (agents []lineage.Agent) {
	ids := set{}
	for _, r := range x.Ledger().Receipts(n.ID) {
		ids[r.Conversation] = true
	}
	if n.ForOne() {
		recipient, _ := view.RecipientOf(x.Tree(), n)
		ids[recipient.Conversation] = true
	} else {
		for conversation := range x.notices.audiences.agents[narrowestAxis(n.Recipient)] {
			if a, _ := x.Tree().Agent(conversation); notices.Matches(n, a.Principal()) {
				ids[conversation] = true
			}
		}
	}
	for conversation := range ids {
		if a, known := x.Tree().Agent(conversation); known {
			agents = append(agents, a)
		}
	}
	slices.SortFunc(agents, func(a, b lineage.Agent) int {
		return cmp.Or(cmp.Compare(a.StartedAt, b.StartedAt), cmp.Compare(a.Conversation, b.Conversation))
	})
	return agents
}
