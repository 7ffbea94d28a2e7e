package ledger

import (
	"cmp"
	"context"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
	"github.com/lineage-node/lineage-node/internal/render/view"
	"github.com/lineage-node/lineage-node/internal/server/access"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/internal/server/publish"
	"github.com/lineage-node/lineage-node/internal/server/query"
	"github.com/lineage-node/lineage-node/projections/notices"
)

// Ask publishes a question unless the request names one, and waits for the reply to it. All that it
// goes by is in the ledger, so a client can wait on across a restart.
func (r *Requests) Ask(ctx context.Context, client lookup.Client, request api.AskRequest) (api.AskReply, error) {
	waiting, stop, err := query.Waiting(ctx, cmp.Or(request.Wait, api.MaxWait.String()))
	if err != nil {
		return api.AskReply{}, err
	}
	defer stop()
	var published api.PublishReply
	switch {
	case request.ID != "" && request.Text != "":
		err = api.Errorf(api.InvalidInput, "id is that of an earlier question, and cannot be combined with text")
	case request.ID == "":
		request.Question = true
		published, err = r.Publish(ctx, client, request.PublishRequest)
		request.ID = published.Notice.ID
	}
	for err == nil {
		var q *question
		q, err = r.question(ctx, client, request)
		if err != nil {
			break
		}
		if q.reply != nil || q.whyNoReply != "" || request.Take || waiting.Err() != nil {
			result, err := r.conclude(ctx, client, q, request.Take)
			result.Redacted = published.Redacted
			return result, err
		}
		recipient := query.AgentTopic(q.recipient.Conversation)
		children := query.ChildrenTopic(cmp.Or(q.recipient.Conversation, q.Spawn.Parent))
		r.mailWait(q.state, q.asker, query.NoticeTopic(q.ID), recipient, children).sleep(waiting)
		err = ctx.Err()
	}
	return api.AskReply{}, err
}

// question finds where the question that a request names stands now.
func (r *Requests) question(ctx context.Context, client lookup.Client, request api.AskRequest) (*question, error) {
	state, err := r.Reader.Present(ctx)
	if err != nil {
		return nil, err
	}
	n, err := state.Notice("id", request.ID, request.Prefix)
	switch {
	case err != nil:
		return nil, err
	case !n.Question:
		return nil, api.Errorf(api.InvalidInput, "id: notice %s is not a question", n.ID)
	case n.Publisher.Actor != client.Actor:
		return nil, api.Errorf(api.Unauthorized, "id: notice %s was asked by another actor", n.ID)
	}
	q := &question{Notice: n, state: state}
	q.asker, err = state.Principal(client, api.Caller{As: n.Publisher.Conversation})
	if err != nil {
		return nil, err
	}
	replies, _, err := r.Policy.Filter(ctx, api.PhaseDeliver, access.Requester{Actor: client.Actor, Principal: q.asker}, q.replies())
	if len(replies) > 0 {
		q.reply = &replies[0]
	}
	q.judge()
	return q, err
}

func (r *Requests) conclude(ctx context.Context, client lookup.Client, q *question, take bool) (api.AskReply, error) {
	state := q.state
	result := api.AskReply{Notice: view.NamedNotice(state.Fold, &q.Notice, state.Now)}
	spend := &admission{state, r, client.Actor, events.Admitted{InvocationID: hosts.NewEventID(), Principal: q.asker}}
	switch {
	case q.reply != nil:
		result.Reply = new(view.NamedNotice(state.Fold, q.reply, state.Now))
		result.AlreadyShown = q.reply.State != notices.Pending
		if !take || result.AlreadyShown {
			return result, nil
		}
		taken, err := spend.pick(ctx, q.reply.ID)
		result.AlreadyShown = len(taken) == 0
		if len(taken) > 0 {
			result.Reply = &taken[0]
		}
		return result, err
	case q.whyNoReply == "":
		result.Standing = q.standing()
		return result, nil
	case take:
		if err := r.takeReport(ctx, q, spend); err != nil {
			return result, err
		}
	}
	return result, api.Errorf(api.Unanswered, "%s has no reply: %s", q.ID, q.whyNoReply)
}

// takeReport spends what would tell the asker again that its question is unread.
func (r *Requests) takeReport(ctx context.Context, q *question, spend *admission) error {
	report := publish.Report(q.state, &q.Notice, q.recipient)
	if report == nil {
		return nil
	}
	after, outcomes, err := r.Store.Append(ctx, q.state, report)
	if err != nil || outcomes[0].Refused() {
		return err
	}
	spend.State = after
	_, err = spend.pick(ctx, outcomes[0].Keys[0])
	return err
}
