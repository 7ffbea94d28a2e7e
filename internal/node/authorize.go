package node

import (
	"context"
	"fmt"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/view"
	"github.com/lineage-node/lineage-node/projections/notices"
)

func (n *Node) allows(ctx context.Context, phase api.Phase, p events.Principal, notice *notices.Notice) (bool, error) {
	return n.allowsView(ctx, phase, p, view.Notice(notice, 0))
}

// allowsView asks the authoriser. Its failure is neither a yes nor a no.
func (n *Node) allowsView(ctx context.Context, phase api.Phase, p events.Principal, notice api.Notice) (allowed bool, err error) {
	if n.config.Authorizer == nil {
		return true, nil
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			allowed, err = false, api.Errorf(api.Unauthorized, "the authoriser failed: %v", err)
		}
	}()
	access := api.Access{
		Phase: phase, Notice: notice,
		Principal: api.Recipient{Host: p.Host, Session: p.Session, Workspace: p.Workspace, Actor: p.Actor},
	}
	if p.Lineage != nil {
		access.Principal.Conversation, access.Principal.Root = p.Lineage.Conversation, p.Lineage.Root
	}
	return n.config.Authorizer.Authorize(ctx, access)
}

// require refuses unless the authoriser allows.
func (n *Node) require(ctx context.Context, phase api.Phase, p events.Principal, notice *notices.Notice) error {
	allowed, err := n.allows(ctx, phase, p, notice)
	if err == nil && !allowed {
		return api.Errorf(api.Unauthorized, "actor %q may not %s this notice", p.Actor, phase)
	}
	return err
}

// sift parts notices into those that the authoriser allows and the ids of those that it denies.
func (n *Node) sift(ctx context.Context, phase api.Phase, p events.Principal, list []notices.Notice) (allowed []notices.Notice, denied []string, err error) {
	if n.config.Authorizer == nil {
		return list, nil, nil
	}
	for i := range list {
		ok, err := n.allows(ctx, phase, p, &list[i])
		switch {
		case err != nil:
			return nil, nil, err
		case ok:
			allowed = append(allowed, list[i])
		default:
			denied = append(denied, list[i].ID)
		}
	}
	return allowed, denied, nil
}
