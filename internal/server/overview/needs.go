package overview

import (
	"context"
	"slices"
	"time"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/render/view"
	"github.com/lineage-node/lineage-node/internal/server/access"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/projections/notices"
)

// Needs is what waits for the user at present.
type Needs struct {
	AsOf time.Time `json:"asOf"`
	// Agents are at a permission prompt or a question, or have failed.
	Agents []api.Node `json:"agents"`
	// Messages are those of the user's inbox that the user has not answered.
	Messages []api.Notice `json:"messages"`
}

// Needs takes no index, so a page that asks for nothing else keeps none in memory.
func (o *Overview) Needs(ctx context.Context) (Needs, error) {
	state, err := o.reader.Present(ctx)
	if err != nil {
		return Needs{}, err
	}
	needs := Needs{AsOf: state.Now.UTC(), Agents: []api.Node{}, Messages: []api.Notice{}}
	for _, listed := range state.Tree().ListNeedingUser(state.Now) {
		if a := view.Listed(state.Tree(), listed, state.Now); a.NeedsYou {
			needs.Agents = append(needs.Agents, a)
		}
	}
	user := access.Requester{Actor: o.client.Actor, Principal: events.Principal{Actor: o.client.Actor}}
	inbox := state.Ledger().Inbox(user.Principal, state.Now)
	inbox = slices.DeleteFunc(inbox, func(n notices.Notice) bool { return o.hasAnswered(state, n.ID) })
	readable, _, err := o.policy.Filter(ctx, api.PhaseRead, user, inbox)
	for i := range readable {
		needs.Messages = append(needs.Messages, view.NamedNotice(state.Fold, &readable[i], state.Now))
	}
	return needs, err
}

func (o *Overview) hasAnswered(state lookup.State, id string) bool {
	for reply := range state.Ledger().Replies(id) {
		if by := reply.Publisher; by.Actor == o.client.Actor && by.Conversation == "" && by.Plugin == "" {
			return true
		}
	}
	return false
}
