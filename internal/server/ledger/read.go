package ledger

import (
	"context"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/render/view"
	"github.com/lineage-node/lineage-node/internal/server/access"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/projections/notices"
)

// target is the notice that a request names, and who is asking.
type target struct {
	lookup.State
	notice    notices.Notice
	principal events.Principal
}

func (r *Requests) find(ctx context.Context, client lookup.Client, request api.NoticeRequest, phase api.Phase) (t target, err error) {
	if (request.At != 0 || request.When != "") && phase != api.PhaseRead {
		return t, api.Errorf(api.InvalidInput, "at and when are only for reading")
	}
	if t.State, err = r.Reader.At(ctx, request.At, request.When); err != nil {
		return t, err
	}
	if t.notice, err = t.Notice("id", request.ID, request.Prefix); err != nil {
		return t, err
	}
	if t.principal, err = t.Principal(client, request.Caller); err != nil {
		return t, err
	}
	return t, r.Policy.Require(ctx, phase, access.Requester{Actor: client.Actor, Principal: t.principal}, &t.notice)
}

// reply reads the notice again, since a command moves the state on.
func (t target) reply() api.NoticeReply {
	notice, _ := t.Ledger().Notice(t.notice.ID)
	return api.NoticeReply{Notice: view.NamedNotice(t.Fold, &notice, t.Now)}
}

// Why explains what has become of a notice.
func (r *Requests) Why(ctx context.Context, client lookup.Client, request api.NoticeRequest) (api.Why, error) {
	t, err := r.find(ctx, client, request, api.PhaseRead)
	if err != nil {
		return api.Why{}, err
	}
	only, _ := t.ActingAs(request.As, request.Prefix) // without as, nobody is singled out
	return view.Why(t.Fold, &t.notice, only.Conversation, t.Now), nil
}
