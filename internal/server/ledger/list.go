package ledger

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/render/view"
	"github.com/lineage-node/lineage-node/internal/server/access"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/internal/server/query"
	"github.com/lineage-node/lineage-node/projections/notices"
)

var states = []notices.State{notices.Pending, notices.Attempted, notices.Acknowledged, notices.Expired, notices.Withdrawn, notices.Unavailable}

// List gives one page of the notices that pass a filter, in the order of publication.
func (r *Requests) List(ctx context.Context, client lookup.Client, filter api.ListRequest) (api.Notices, error) {
	state, err := r.Reader.At(ctx, filter.At, filter.When)
	if err == nil {
		err = completeFilter(state, client, &filter)
	}
	if err != nil {
		return api.Notices{}, err
	}
	after, err := strconv.ParseUint(cmp.Or(filter.Cursor, "0"), 10, 53)
	if err != nil {
		return api.Notices{}, api.Errorf(api.InvalidInput, "cursor is not the next of a page")
	}
	page, bytes := api.Notices{Notices: []api.Notice{}}, 0
	for notice := range state.Ledger().After(after) {
		if !passes(&filter, view.Notice(&notice, state.Now)) {
			continue
		}
		allowed, err := r.Policy.Allows(ctx, api.PhaseRead, access.Requester{Actor: client.Actor}, view.Notice(&notice, 0))
		if err != nil {
			return api.Notices{}, err
		}
		if !allowed {
			continue
		}
		if count := len(page.Notices); count > 0 && (count == filter.Limit || bytes >= query.PageBytes) {
			page.Next = strconv.FormatUint(page.Notices[count-1].Position, 10)
			break
		}
		full := view.NamedNotice(state.Fold, &notice, state.Now)
		page.Notices, bytes = append(page.Notices, full), bytes+query.NoticeBytes(&full)
	}
	return page, nil
}

func completeFilter(state lookup.State, client lookup.Client, filter *api.ListRequest) (err error) {
	filter.State = strings.ToLower(strings.TrimSpace(filter.State))
	switch {
	case filter.State != "" && !slices.Contains(states, notices.State(filter.State)):
		return api.Errorf(api.InvalidInput, "state must be one of %v", states)
	case filter.Limit < 0:
		return api.Errorf(api.InvalidInput, "limit must not be negative")
	case filter.Recipient.Workspace != "":
		filter.Recipient.Workspace, err = client.Workspace("recipient.workspace", filter.Recipient.Workspace)
	}
	for _, id := range []*string{&filter.Recipient.Conversation, &filter.Recipient.Root, &filter.Publisher} {
		if err == nil && *id != "" {
			*id, err = conversationOf(state, *id, filter.Prefix)
		}
	}
	return err
}

// conversationOf spells out the agent that a filter names. What a notice holds as it is stays so,
// or an agent named like a plugin or a user would hide their notices.
func conversationOf(state lookup.State, text string, prefix bool) (string, error) {
	if _, isID := state.Tree().Agent(text); isID {
		return text, nil
	}
	for n := range state.Ledger().After(0) {
		if slices.Contains([]string{n.Publisher.Actor, n.Publisher.Plugin, n.Publisher.Conversation, n.Recipient.Conversation, n.Recipient.Root}, text) {
			return text, nil
		}
	}
	a, err := state.Existing("the filter", text, prefix)
	if api.CodeOf(err) == api.NotFound {
		return text, nil
	}
	return a.Conversation, err
}

func passes(filter *api.ListRequest, n api.Notice) bool {
	holds := func(want string, have ...string) bool { return want == "" || slices.Contains(have, want) }
	want, have := filter.Recipient, n.Recipient
	return holds(filter.State, n.State) && holds(filter.Publisher, n.Publisher.Conversation, n.Publisher.Actor, n.Publisher.Plugin) &&
		holds(want.Host, have.Host) && holds(want.Session, have.Session) && holds(want.Workspace, have.Workspace) &&
		holds(want.Actor, have.Actor) && holds(want.Conversation, have.Conversation) && holds(want.Root, have.Root)
}
