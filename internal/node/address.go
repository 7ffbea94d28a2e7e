package node

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/events"
	"github.com/lineage-node/lineage-node/internal/view"
	"github.com/lineage-node/lineage-node/internal/words"
	"github.com/lineage-node/lineage-node/projections/lineage"
)

// recipients resolves a request's address to literal axes, one set for each notice to store.
func (m moment) recipients(client Client, request *api.PublishRequest, publisher lineage.Agent) ([]events.Recipient, error) {
	base := events.Recipient(request.Recipient)
	err := cmp.Or(checkID("recipient.host", base.Host), checkID("recipient.session", base.Session), checkID("recipient.actor", base.Actor),
		checkID("recipient.conversation", base.Conversation), checkID("recipient.root", base.Root), checkID("to", request.To))
	if err == nil && base.Workspace != "" {
		base.Workspace, err = client.workspace("recipient.workspace", base.Workspace)
	}
	switch {
	case err != nil:
		return nil, err
	case request.To != "" && (base.Conversation != "" || base.Root != ""):
		return nil, api.Errorf(api.InvalidInput, "to cannot be combined with recipient.conversation or recipient.root")
	case request.To != "":
		return m.addressed(request.To, publisher, base)
	case base != events.Recipient{}:
		return []events.Recipient{base}, nil
	case request.ReplyTo == "":
		return nil, api.Errorf(api.InvalidInput, "recipient names no axis; give to, or one of host, session, workspace, actor, conversation and root")
	}
	question, _ := m.Ledger().Notice(request.ReplyTo)
	if base.Conversation = question.Publisher.Conversation; base.Conversation == "" {
		base.Actor = question.Publisher.Actor
	}
	if base == (events.Recipient{}) {
		return nil, api.Errorf(api.InvalidInput, "replyTo: notice %s has no publisher to answer; name a recipient", question.ID)
	}
	return []events.Recipient{base}, nil
}

func (m moment) addressed(to string, publisher lineage.Agent, base events.Recipient) (recipients []events.Recipient, err error) {
	relation := strings.ToLower(to)
	if !view.IsRelative(to) {
		base.Conversation, err = m.named(to)
		return []events.Recipient{base}, err
	}
	var agents []lineage.Agent
	switch {
	case publisher.Conversation == "":
		return nil, api.Errorf(api.InvalidInput, "to %q is relative, so it needs as", to)
	case !publisher.Placed:
		return nil, api.Errorf(api.InvalidInput, "to %q cannot be resolved: %s is not placed in a tree", to, m.describe(publisher))
	case relation == api.ToTree:
		base.Root = publisher.Root
		return []events.Recipient{base}, nil
	case relation == api.ToParent && publisher.Parent != "":
		agents = []lineage.Agent{{Conversation: publisher.Parent}}
	case relation == api.ToParent:
		return nil, api.Errorf(api.NotFound, "to: %s is a root, and has no parent", m.describe(publisher))
	case relation == api.ToChildren:
		agents = m.Tree().Children(publisher, m.now)
	default:
		agents = m.Tree().Siblings(publisher, m.now)
	}
	if len(agents) == 0 {
		return nil, api.Errorf(api.NotFound, "to: %s has no live %s", m.describe(publisher), relation)
	}
	for _, a := range agents {
		base.Conversation = a.Conversation
		recipients = append(recipients, base)
	}
	return recipients, nil
}

// named resolves an id, its beginning or a label. Of several agents with one label, a sole live
// one is meant. A name that fits nobody is taken for the id of a conversation yet to come.
func (m moment) named(name string) (string, error) {
	if _, exact := m.Tree().Agent(name); exact {
		return name, nil
	}
	var all, likely []lineage.Agent
	for id, a := range m.Tree().Prefixed("") {
		folder, _, _ := strings.Cut(a.Label(), "@")
		labelled := strings.EqualFold(a.Label(), name) || a.IsRoot() && strings.EqualFold(folder, name)
		if begins := strings.HasPrefix(id, name); begins || labelled {
			if all = append(all, a); begins || m.Tree().State(a, m.now) == lineage.Live {
				likely = append(likely, a)
			}
		}
	}
	switch {
	case len(all) == 0:
		return name, nil
	case len(all) == 1:
		return all[0].Conversation, nil
	case len(likely) == 1 && !strings.HasPrefix(likely[0].Conversation, name):
		return likely[0].Conversation, nil
	}
	candidates := make([]string, min(len(all), maxListed+1))
	for i := range candidates {
		candidates[i] = m.describe(all[i])
	}
	return "", ambiguous("to", name, candidates)
}

// warning says why a recipient may not hear soon, or is "".
func (m moment) warning(r events.Recipient) string {
	id := cmp.Or(r.Conversation, r.Root, r.Session)
	a, known := m.Tree().Agent(id)
	since := func(t events.Time) string { return words.Relative(t.UTC(), m.now.UTC()) }
	switch state := m.Tree().State(a, m.now); {
	case id == "":
		return ""
	case !known:
		return fmt.Sprintf("%q is unknown: no agent has that id, so the notice waits for one that does", id)
	case r.Conversation == "" && r.Root != "" && !a.IsRoot():
		return fmt.Sprintf("%s is not a root, so no agent matches that root", m.describe(a))
	case r.Conversation != "" && !a.Placed:
		return fmt.Sprintf("%s is not placed in a tree; it hears once it is", m.describe(a))
	case state == lineage.Stopped:
		return fmt.Sprintf("%s stopped %s; it hears only if it is resumed", m.describe(a), since(a.StoppedAt))
	case state == lineage.Stale:
		return fmt.Sprintf("%s was last heard %s; it hears on its next hook", m.describe(a), since(a.LastSeenAt))
	}
	return ""
}
