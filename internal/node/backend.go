package node

import (
	"context"
	"sync"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/view"
	"github.com/lineage-node/lineage-node/projections/notices"
)

// backend is the node as a mounted plugin sees it, with no transport in between.
type backend struct {
	node   *Node
	client Client
}

func (b backend) Lineage(ctx context.Context, request api.LineageRequest) (api.LineageReply, error) {
	return b.node.Lineage(ctx, b.client, request)
}

func (b backend) Inbox(ctx context.Context, caller api.Caller) ([]api.Notice, error) {
	return b.node.pending(ctx, b.client, caller)
}

func (b backend) Publish(ctx context.Context, request api.PublishRequest) (api.PublishReply, error) {
	return b.node.Publish(ctx, b.client, request)
}

func (b backend) Acknowledge(ctx context.Context, request api.NoticeRequest) (api.Notice, error) {
	reply, err := b.node.Acknowledge(ctx, b.client, request)
	return reply.Notice, err
}

func (b backend) Withdraw(ctx context.Context, request api.NoticeRequest) (api.Notice, error) {
	reply, err := b.node.Withdraw(ctx, b.client, request)
	return reply.Notice, err
}

func (b backend) WritePlugin(ctx context.Context, write api.PluginWrite) (api.PluginWritten, error) {
	return b.node.WritePlugin(ctx, b.client, write)
}

func (b backend) ReadPlugin(ctx context.Context, request api.PluginRead) ([]api.PluginRevision, error) {
	if err := b.node.syncPlugins(ctx); err != nil {
		return nil, err
	}
	return b.node.pluginRevisions(ctx, request)
}

// deferring is the backend of one route. It checks each write and holds it back, so that all of
// them and the hook's admission share one append.
type deferring struct {
	backend
	mu      sync.Mutex
	records []events.Body
	// revisions counts the held records that make a revision of the plugin's state.
	revisions uint64
}

func (d *deferring) hold(records ...events.Body) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.records = append(d.records, records...)
}

// ReadPlugin needs no barrier: the hook's own append has just been one.
func (d *deferring) ReadPlugin(ctx context.Context, request api.PluginRead) ([]api.PluginRevision, error) {
	return d.node.pluginRevisions(ctx, request)
}

func (d *deferring) WritePlugin(_ context.Context, write api.PluginWrite) (api.PluginWritten, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	record, written, err := d.node.prepareWrite(write, d.revisions)
	if err == nil && !written.Replayed {
		if d.records = append(d.records, record); record.Kind != events.PluginBaseline {
			d.revisions++
		}
	}
	return written, err
}

func (d *deferring) Publish(ctx context.Context, request api.PublishRequest) (api.PublishReply, error) {
	p, err := d.node.prepare(ctx, d.client, request)
	if err != nil {
		return api.PublishReply{}, err
	}
	d.hold(p.records...)
	first, m := p.records[0].(*events.Published), d.node.snapshot() //nolint:errcheck // prepare makes nothing else
	if outcome := m.Ledger().ForeseePublish(first); outcome.Status != "" && !outcome.Refused() {
		p.reply.Notice, p.reply.Deduped = m.reply(outcome.Keys[0]).Notice, true
	} else {
		p.reply.Notice = view.Notice(new(notices.Draft(first, p.at)), p.at)
	}
	return p.reply, nil
}

func (d *deferring) Acknowledge(ctx context.Context, request api.NoticeRequest) (api.Notice, error) {
	s, err := d.node.subject(ctx, d.client, request, api.PhaseAcknowledge)
	if err != nil {
		return api.Notice{}, err
	}
	record := &events.Acknowledged{ID: s.notice.ID, Principal: s.principal}
	if err = view.Refusal(s.Ledger().ForeseeAcknowledge(record, s.now)); err == nil {
		d.hold(record)
	}
	return s.reply(s.notice.ID).Notice, err
}

func (d *deferring) Withdraw(ctx context.Context, request api.NoticeRequest) (api.Notice, error) {
	s, err := d.node.subject(ctx, d.client, request, api.PhaseWithdraw)
	if err != nil {
		return api.Notice{}, err
	}
	d.hold(&events.Withdrawn{ID: s.notice.ID, Actor: d.client.Actor})
	return s.reply(s.notice.ID).Notice, nil
}
