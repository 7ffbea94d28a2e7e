package mcp

import (
	"context"
	"encoding/json"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/api/client"
	"github.com/lineage-node/lineage-node/api/plugin"
	"github.com/lineage-node/lineage-node/internal/base/jsonscan"
	"github.com/lineage-node/lineage-node/internal/hook/hosts"
)

// caller is whoever makes one call.
type caller struct {
	node  *client.Client
	began time.Time
	// axes has As if the call was traced, and else what this process can see.
	axes    api.Caller
	lineage api.LineageReply
	// traced says why, if it was not traced.
	traced api.TraceReply
}

func (s *Server) untraced(info *sdk.Implementation) (c caller, err error) {
	c.lineage.Observed = api.Unknown[api.Lineage](api.ReasonNotResolvable)
	c.began = time.Now()
	c.axes = api.Caller{Agent: true, Workspace: s.workspace}
	if info != nil {
		c.axes.Host = hosts.OfClient(info.Name)
	}
	c.node, err = s.node.connect()
	return c, err
}

// trace finds the caller: from the conversation or call that the host names, or else the open
// call with this tool's name and arguments.
func (s *Server) trace(ctx context.Context, info *sdk.Implementation, meta sdk.Meta, tool string, arguments json.RawMessage) (caller, error) {
	c, err := s.untraced(info)
	if err != nil {
		return c, err
	}
	metaText, _ := json.Marshal(meta) // what cannot be read names nobody
	named := hosts.CallerOf(metaText)
	if named.CallID == hosts.StampOfNobody {
		c.traced = api.TraceReply{Why: "it is ambiguous: another agent may have this same call open", Ambiguous: true}
		return c, nil
	}
	request := api.TraceRequest{
		Conversation: named.Conversation, CallID: named.CallID,
		Host: c.axes.Host, Tool: tool, InputDigest: jsonscan.Value(jsonscan.Trim(arguments)).Digest(),
	}
	c.traced, err = c.node.Trace(ctx, request)
	if err != nil || c.traced.Conversation == "" {
		return c, err
	}
	c.axes = api.Caller{As: c.traced.Conversation}
	c.lineage, err = c.node.Lineage(ctx, api.LineageRequest{Conversation: c.traced.Conversation, NoPeers: true})
	return c, err
}

// placed returns the caller's lineage, or an error that tells the model why there is none.
func (c caller) placed() (api.Lineage, error) {
	own, placed := c.lineage.Get()
	switch {
	case placed:
		return own, nil
	case c.axes.As != "":
		return own, api.Errorf(api.Unavailable, "you are %s, but not placed in a tree yet; try again after your next tool call", api.OneLine(c.axes.As))
	case c.traced.Ambiguous:
		return own, api.Errorf(api.Unavailable, "cannot tell which agent is calling: %s. Try again in a moment", c.traced.Why)
	}
	return own, api.Errorf(api.Unavailable, "cannot tell which agent is calling: %s. The user can check the hooks with lineage-node doctor", c.traced.Why)
}

func (c caller) identity() plugin.Identity {
	identity := plugin.IdentityOf(c.lineage)
	if c.axes.Host != "" {
		identity.Host = api.Known(api.SourceDerived, c.axes.Host)
	}
	if c.axes.Workspace != "" {
		identity.Workspace = api.Known(api.SourceDerived, c.axes.Workspace)
	}
	return identity
}
