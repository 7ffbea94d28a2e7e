package ledger

import (
	"context"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/render/view"
	"github.com/lineage-node/lineage-node/internal/server/access"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/internal/server/query"
)

// Inbox lists what is pending for a caller, waiting for it if asked to. It spends nothing.
func (r *Requests) Inbox(ctx context.Context, client lookup.Client, request api.InboxRequest) (api.Notices, error) {
	if request.Cursor != "" {
		return query.NextPage[api.Notices](r.Pages, client, request.Cursor)
	}
	waiting, stop, err := query.Waiting(ctx, request.Wait)
	if err != nil {
		return api.Notices{}, err
	}
	defer stop()
	for ctx.Err() == nil {
		box, err := r.open(ctx, client, request.Caller)
		if err != nil || len(box.pending) > 0 || waiting.Err() != nil {
			return r.firstPage(client, box.pending), err
		}
		// A caller that is not placed yet has no conversation among its axes.
		caller, _ := box.ActingAs(request.As, request.Prefix)
		r.mailWait(box.State, box.principal, query.AgentTopic(caller.Conversation)).sleep(waiting)
	}
	return api.Notices{}, ctx.Err()
}

// Pending is the whole of an inbox, at once.
func (r *Requests) Pending(ctx context.Context, client lookup.Client, caller api.Caller) ([]api.Notice, error) {
	box, err := r.open(ctx, client, caller)
	return box.pending, err
}

// inbox is a caller's, in one state.
type inbox struct {
	lookup.State
	principal events.Principal
	pending   []api.Notice
}

func (r *Requests) open(ctx context.Context, client lookup.Client, caller api.Caller) (box inbox, err error) {
	box.State, err = r.Reader.Present(ctx)
	if err != nil {
		return box, err
	}
	box.principal, err = box.Principal(client, caller)
	if err != nil {
		return box, err
	}
	reader := access.Requester{Actor: client.Actor, Principal: box.principal}
	readable, _, err := r.Policy.Filter(ctx, api.PhaseRead, reader, box.Ledger().Inbox(box.principal, box.Now))
	own := view.OwnNotices(box.Ledger(), readable, box.principal.Conversation(), box.Now)
	box.pending = view.WithNames(box.Tree(), own)
	return box, err
}

func (r *Requests) firstPage(client lookup.Client, list []api.Notice) api.Notices {
	return query.FirstPage(r.Pages, client, list, query.NoticeBytes, func(page []api.Notice, next string) api.Notices {
		return api.Notices{Notices: page, Next: next}
	})
}
