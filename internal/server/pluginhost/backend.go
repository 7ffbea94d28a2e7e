package pluginhost

import (
	"context"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/server/ledger"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/internal/server/query"
	"github.com/lineage-node/lineage-node/internal/server/repositories"
)

// backend is the node as a mounted plugin sees it, with no transport in between. A write that
// fails counts against the plugin, whether or not the plugin looks at the error.
type backend struct {
	agents       *query.Agents
	ledger       ledger.Requests
	states       *States
	repositories *repositories.Matcher
	client       lookup.Client
	health       *health
}

func (b *backend) Lineage(ctx context.Context, request api.LineageRequest) (api.LineageReply, error) {
	return b.agents.Lineage(ctx, b.client, request)
}

func (b *backend) Repository(ctx context.Context, said api.Repository) (api.Repository, error) {
	return b.repositories.Resolve(ctx, b.client, said)
}

func (b *backend) Inbox(ctx context.Context, caller api.Caller) ([]api.Notice, error) {
	return b.ledger.Pending(ctx, b.client, caller)
}

func (b *backend) Publish(ctx context.Context, request api.PublishRequest) (api.PublishReply, error) {
	reply, err := b.ledger.Publish(ctx, b.client, request)
	return reply, b.health.wrote(ctx, err)
}

func (b *backend) Acknowledge(ctx context.Context, request api.NoticeRequest) (api.Notice, error) {
	reply, err := b.ledger.Acknowledge(ctx, b.client, request)
	return reply.Notice, b.health.wrote(ctx, err)
}

func (b *backend) Withdraw(ctx context.Context, request api.NoticeRequest) (api.Notice, error) {
	reply, err := b.ledger.Withdraw(ctx, b.client, request)
	return reply.Notice, b.health.wrote(ctx, err)
}

func (b *backend) WritePlugin(ctx context.Context, write api.PluginWrite) (api.PluginWritten, error) {
	written, err := b.states.Write(ctx, b.client, write)
	return written, b.health.wrote(ctx, err)
}

func (b *backend) ReadPlugin(ctx context.Context, request api.PluginRead) ([]api.PluginRevision, error) {
	if err := b.states.Engine.Sync(ctx); err != nil {
		return nil, err
	}
	return b.states.revisions(ctx, request)
}
