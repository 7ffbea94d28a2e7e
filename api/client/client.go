// Package client is the typed way to talk to a lineage node over NATS.
//
// Every refusal is an [*api.Error], whose code [api.CodeOf] gives. A call whose context has no
// deadline gets one of [DefaultTimeout]. Long lists come joined from their pages.
package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/home"
)

// DefaultTimeout bounds a request whose context has no deadline.
const DefaultTimeout = api.MaxWait + 5*time.Second

// Client is a connection to a node. It is safe for concurrent use.
type Client struct {
	conn    *nats.Conn
	machine string
}

// New uses a connection that the caller has made. Without one, every request is [api.Unavailable].
func New(conn *nats.Conn) *Client { return &Client{conn, home.Machine()} }

// Close closes the connection.
func (c *Client) Close() { c.conn.Close() }

// Request sends request as JSON to a subject and decodes the reply. A reply of type *[]byte
// takes the bytes as they are.
func (c *Client) Request(ctx context.Context, subject string, request, reply any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return api.Errorf(api.InvalidInput, "%v", err)
	}
	return c.exchange(ctx, &nats.Msg{Subject: subject, Data: body, Header: nats.Header{}}, reply)
}

func (c *Client) exchange(ctx context.Context, request *nats.Msg, reply any) error {
	if c.conn == nil {
		return api.Errorf(api.Unavailable, "there is no connection to a node")
	}
	caller := ctx
	if _, bounded := ctx.Deadline(); !bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, DefaultTimeout)
		defer cancel()
	}
	request.Header.Set(api.HeaderMachine, c.machine)
	response, err := c.conn.RequestMsgWithContext(ctx, request)
	switch {
	case errors.Is(err, nats.ErrMaxPayload):
		return api.Errorf(api.LimitExceeded, "the request is larger than %d MiB", api.MaxRequestBytes>>20)
	case err != nil && caller.Err() != nil:
		return fmt.Errorf("the node did not answer in time: %w", caller.Err())
	case err != nil:
		return api.Errorf(api.Unavailable, "the node did not answer: %v", err)
	}
	if code := response.Header.Get(micro.ErrorCodeHeader); code != "" {
		failure := api.Failure{Error: &api.Error{Code: api.Code(code), Message: response.Header.Get(micro.ErrorHeader)}}
		_ = json.Unmarshal(response.Data, &failure) // the body has the message unescaped
		return failure.Error
	}
	if raw, ok := reply.(*[]byte); ok {
		*raw = response.Data
		return nil
	}
	return json.Unmarshal(response.Data, reply)
}

func ask[Reply any](ctx context.Context, c *Client, subject string, request any) (reply Reply, err error) {
	err = c.Request(ctx, subject, request, &reply)
	return reply, err
}

// Status describes the node.
func (c *Client) Status(ctx context.Context) (api.Status, error) {
	return ask[api.Status](ctx, c, api.SubjectStatus, struct{}{})
}

// Cluster has every node of a cluster digest its state at one position, and compares them.
func (c *Client) Cluster(ctx context.Context) (api.Cluster, error) {
	return ask[api.Cluster](ctx, c, api.SubjectCluster, struct{}{})
}

// Hook folds a host's payload, and returns what to print for the host. With an event id, a retry
// gets the same answer.
func (c *Client) Hook(ctx context.Context, host, eventID string, payload []byte) (reply api.HookReply, err error) {
	request := &nats.Msg{Subject: api.SubjectHook + host, Data: payload, Header: nats.Header{}}
	if eventID != "" {
		request.Header.Set(api.HeaderEventID, eventID)
	}
	err = c.exchange(ctx, request, &reply)
	return reply, err
}

// Tree lists the agents.
func (c *Client) Tree(ctx context.Context, request api.TreeRequest) (api.Tree, error) {
	tree, err := ask[api.Tree](ctx, c, api.SubjectTree, request)
	for err == nil && tree.Next != "" {
		var page api.Tree
		page, err = ask[api.Tree](ctx, c, api.SubjectTree, api.TreeRequest{Cursor: tree.Next})
		tree.Nodes, tree.Unplaced, tree.Next = append(tree.Nodes, page.Nodes...), append(tree.Unplaced, page.Unplaced...), page.Next
	}
	return tree, err
}

// Lineage gives a conversation's place and live peers. An unknown conversation is no error: its
// lineage is unavailable.
func (c *Client) Lineage(ctx context.Context, request api.LineageRequest) (api.LineageReply, error) {
	return ask[api.LineageReply](ctx, c, api.SubjectLineage, request)
}

// Trace finds the conversation that is making an MCP call.
func (c *Client) Trace(ctx context.Context, request api.TraceRequest) (api.TraceReply, error) {
	return ask[api.TraceReply](ctx, c, api.SubjectTrace, request)
}

// WritePlugin adds a revision to a plugin's state. Package plugin is the easier way.
func (c *Client) WritePlugin(ctx context.Context, write api.PluginWrite) (api.PluginWritten, error) {
	return ask[api.PluginWritten](ctx, c, api.SubjectPluginWrite, write)
}

// ReadPlugin gives a plugin's writes after a revision.
func (c *Client) ReadPlugin(ctx context.Context, request api.PluginRead) (revisions []api.PluginRevision, err error) {
	for {
		page, err := ask[api.PluginRevisions](ctx, c, api.SubjectPluginRead, request)
		if revisions = append(revisions, page.Revisions...); err != nil || page.Next == "" {
			return revisions, err
		}
		request.Cursor = page.Next
	}
}
