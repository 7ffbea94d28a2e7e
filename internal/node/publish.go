package node

import (
	"cmp"
	"context"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/frame"
	"github.com/lineage-node/lineage-node/internal/view"
	"github.com/lineage-node/lineage-node/projections/lineage"
	"github.com/lineage-node/lineage-node/projections/notices"
)

// publication is a checked request to publish, not yet stored.
type publication struct {
	// records holds a published record for each recipient.
	records []events.Body
	at      events.Time
	reply   api.PublishReply
}

// prepare checks a request and resolves its address. It stores nothing.
func (n *Node) prepare(ctx context.Context, client Client, request api.PublishRequest) (*publication, error) {
	m, err := n.present(ctx)
	if err != nil {
		return nil, err
	}
	publisher, err := m.expand(&request)
	if err != nil {
		return nil, err
	}
	template, redacted, err := draft(&request, m.now)
	if err != nil {
		return nil, err
	}
	recipients, err := m.recipients(client, &request, publisher)
	if err != nil {
		return nil, err
	}
	template.ReplyTo = request.ReplyTo
	template.Publisher = &events.Publisher{Actor: client.Actor, Conversation: publisher.Conversation, Label: publisher.Label(), Plugin: request.Plugin}
	principal := publisher.Principal()
	principal.Actor = client.Actor

	prepared := &publication{at: m.now, reply: api.PublishReply{Redacted: redacted}}
	for _, recipient := range recipients {
		p := addressTo(template, recipient, cmp.Or(request.Machine, client.Machine))
		if relation := lowered(request.To); p.IdempotencyKey != "" && (relation == api.ToChildren || relation == api.ToSiblings) {
			p.IdempotencyKey += "/" + recipient.Conversation
		}
		notice := notices.Draft(p, m.now)
		if !frame.FitsAlone(notice) {
			return nil, api.Errorf(api.LimitExceeded, "text does not fit one answer of %d bytes once it is quoted", api.MaxAnswerBytes)
		}
		if err := cmp.Or(n.require(ctx, api.PhasePublish, principal, &notice), view.Refusal(m.Ledger().ForeseePublish(p))); err != nil {
			return nil, err
		}
		if warning := m.warning(recipient); warning != "" {
			prepared.reply.Warnings = append(prepared.reply.Warnings, warning)
		}
		prepared.records = append(prepared.records, p)
	}
	return prepared, nil
}

// expand completes the ids in a request, and returns its publisher, if it has one.
func (m moment) expand(request *api.PublishRequest) (publisher lineage.Agent, err error) {
	if request.As != "" {
		if publisher, err = m.actingAs(request.As, request.Prefix); err != nil {
			return publisher, err
		}
		request.As = publisher.Conversation
	}
	if request.ReplyTo != "" {
		question, err := m.notice("replyTo", request.ReplyTo, request.Prefix)
		request.ReplyTo = question.ID
		return publisher, err
	}
	return publisher, nil
}

func addressTo(p events.Published, recipient events.Recipient, machine string) *events.Published {
	p.ID, p.Recipient = newNoticeID(), recipient
	if recipient.Workspace != "" {
		p.Machine = machine
	}
	if recipient.Root != "" && recipient.Conversation == "" {
		p.Audience = cmp.Or(p.Audience, api.AudienceEach)
	}
	p.Audience = cmp.Or(p.Audience, api.AudienceFirst)
	return &p
}

// Publish stores a notice. Its recipient hears of it on its next hook.
func (n *Node) Publish(ctx context.Context, client Client, request api.PublishRequest) (api.PublishReply, error) {
	prepared, err := n.prepare(ctx, client, request)
	if err != nil {
		return api.PublishReply{}, err
	}
	applied, err := n.engine.Submit(prepared.at, prepared.records...).Wait(ctx)
	if err != nil {
		return api.PublishReply{}, err
	}
	reply, m := prepared.reply, n.snapshot()
	reply.Deduped = true
	for _, a := range applied {
		if err := view.Refusal(a.Outcome); err != nil {
			return api.PublishReply{}, err
		}
		notice, _ := m.Ledger().Notice(a.Outcome.Keys[0])
		if a.Outcome.Status == notices.Deduped {
			// The notice that stands in may be another's, which this client may not read.
			if allowed, _ := n.allows(ctx, api.PhaseRead, events.Principal{Actor: client.Actor}, &notice); !allowed {
				notice.Text = ""
			}
		}
		reply.Notices = append(reply.Notices, view.FullNotice(m.Ledger(), &notice, m.now))
		reply.Deduped = reply.Deduped && a.Outcome.Status != ""
	}
	if reply.Notice = reply.Notices[0]; len(reply.Notices) == 1 {
		reply.Notices = nil
	}
	return reply, nil
}
