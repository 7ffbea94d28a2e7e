package plugin

import (
	"context"

	"github.com/lineage-node/lineage-node/api"
)

// Request is one call of a handler. It adds the writes to what its [Scope] can read, and must not
// be used once the handler has returned.
type Request struct {
	*Scope
	// deferred is set when writes are held back until a mounted route has returned.
	deferred bool
}

// Close ends the request. Whoever opened it calls this.
func (r *Request) Close() { r.closed.Store(true) }

// Publish stores a notice in the plugin's name.
func (r *Request) Publish(ctx context.Context, request api.PublishRequest) (api.PublishReply, error) {
	if err := r.usable(ctx); err != nil {
		return api.PublishReply{}, err
	}
	request.Plugin = r.mount.Plugin.Name
	return r.backend.Publish(ctx, request)
}

// Acknowledge records that the caller has a notice.
func (r *Request) Acknowledge(ctx context.Context, id string) error {
	err := r.usable(ctx)
	if err == nil {
		_, err = r.backend.Acknowledge(ctx, api.NoticeRequest{ID: id, Caller: r.caller()})
	}
	return err
}

// Withdraw takes a notice back.
func (r *Request) Withdraw(ctx context.Context, id string) error {
	err := r.usable(ctx)
	if err == nil {
		_, err = r.backend.Withdraw(ctx, api.NoticeRequest{ID: id})
	}
	return err
}

// Unread lists the plugin's own notices that are still pending for some recipient, so that it can
// replace one instead of adding to the pile.
func (r *Request) Unread(ctx context.Context, recipient api.Caller) (own []api.Notice, err error) {
	if err := r.usable(ctx); err != nil {
		return nil, err
	}
	pending, err := r.backend.Inbox(ctx, recipient)
	for _, notice := range pending {
		if notice.Publisher.Plugin == r.mount.Plugin.Name {
			own = append(own, notice)
		}
	}
	return own, err
}
