package client

import (
	"context"
	"time"

	"github.com/lineage-node/lineage-node/api"
)

// Publish stores a notice, which its recipient is shown on its next hook. It may be refused with
// [api.InvalidInput], [api.LimitExceeded], [api.IdempotencyConflict] or [api.Unauthorized].
func (c *Client) Publish(ctx context.Context, request api.PublishRequest) (api.PublishReply, error) {
	return ask[api.PublishReply](ctx, c, api.SubjectPublish, request)
}

// Admit spends the notices that are due for a caller, and returns them.
func (c *Client) Admit(ctx context.Context, request api.AdmitRequest) ([]api.Notice, error) {
	return c.join(ctx, api.SubjectAdmit, &request, &request.Cursor)
}

// Inbox lists what is pending for a caller, and spends nothing.
func (c *Client) Inbox(ctx context.Context, caller api.Caller) ([]api.Notice, error) {
	request := api.InboxRequest{Caller: caller}
	return c.join(ctx, api.SubjectInbox, &request, &request.Cursor)
}

// Wait is [Client.Inbox] once something is pending. After timeout it returns no notices.
func (c *Client) Wait(ctx context.Context, caller api.Caller, timeout time.Duration) ([]api.Notice, error) {
	for deadline := time.Now().Add(timeout); ; {
		request := api.InboxRequest{Caller: caller, Wait: max(time.Until(deadline), 0).Round(time.Millisecond).String()}
		pending, err := c.join(ctx, api.SubjectInbox, &request, &request.Cursor)
		if err != nil || len(pending) > 0 || time.Until(deadline) < time.Millisecond {
			return pending, err
		}
	}
}

// List gives all the notices that pass a filter, in the order of publication.
func (c *Client) List(ctx context.Context, filter api.ListRequest) ([]api.Notice, error) {
	return c.join(ctx, api.SubjectList, &filter, &filter.Cursor)
}

// ListPage gives one page of them.
func (c *Client) ListPage(ctx context.Context, filter api.ListRequest) (api.Notices, error) {
	return ask[api.Notices](ctx, c, api.SubjectList, filter)
}

// join asks for page after page. The cursor lies within the request.
func (c *Client) join(ctx context.Context, subject string, request any, cursor *string) ([]api.Notice, error) {
	for all := []api.Notice{}; ; {
		page, err := ask[api.Notices](ctx, c, subject, request)
		if all = append(all, page.Notices...); err != nil || page.Next == "" {
			return all, err
		}
		*cursor = page.Next
	}
}

// Show gives one notice with its receipts, or [api.NotFound].
func (c *Client) Show(ctx context.Context, request api.NoticeRequest) (api.Notice, error) {
	reply, err := ask[api.NoticeReply](ctx, c, api.SubjectShow, request)
	return reply.Notice, err
}

// Acknowledge records that the caller has a notice. Anyone but a recipient is [api.Unauthorized].
func (c *Client) Acknowledge(ctx context.Context, request api.NoticeRequest) (api.Notice, error) {
	reply, err := ask[api.NoticeReply](ctx, c, api.SubjectAck, request)
	return reply.Notice, err
}

// Withdraw takes a notice back. The state returned shows whether that came in time.
func (c *Client) Withdraw(ctx context.Context, request api.NoticeRequest) (api.Notice, error) {
	reply, err := ask[api.NoticeReply](ctx, c, api.SubjectWithdraw, request)
	return reply.Notice, err
}

// Why explains what has become of a notice.
func (c *Client) Why(ctx context.Context, request api.NoticeRequest) (api.Why, error) {
	return ask[api.Why](ctx, c, api.SubjectWhy, request)
}
