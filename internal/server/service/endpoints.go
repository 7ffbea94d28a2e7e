package service

import (
	"context"
	"strings"

	"github.com/nats-io/nats.go/micro"

	"github.com/lineage-node/lineage-node/api"
	"github.com/lineage-node/lineage-node/internal/server/lookup"
	"github.com/lineage-node/lineage-node/internal/storage/broker"
	"github.com/lineage-node/lineage-node/internal/wire"
)

// endpoint is a subject that the node answers on.
type endpoint struct {
	name, subject string
	// role is the least that may use it.
	role  broker.Role
	slots slots
	// begin runs in the order in which one user's requests arrive, and its work beside others.
	begin func(lookup.Client, micro.Request) work
}

func (e endpoint) countedIn(kind slots) endpoint {
	e.slots = kind
	return e
}

func (s *Service) endpoints() []endpoint {
	n := s.Node
	return []endpoint{
		{"hook", api.SubjectHook + "*", broker.Forwarder, s.hooks, s.rawHook},
		{"forward", wire.SubjectForward, broker.Forwarder, s.hooks, s.forwardedHook},
		operation(s, wire.SubjectIngest, broker.Forwarder, n.Ingester.Ingest),
		operation(s, api.SubjectStatus, broker.Forwarder, n.Status),

		operation(s, api.SubjectTree, broker.Plugin, n.Agents.Tree),
		operation(s, api.SubjectLineage, broker.Plugin, n.Agents.Lineage),
		operation(s, api.SubjectName, broker.Plugin, n.Names.Name),
		operation(s, api.SubjectTrace, broker.Plugin, n.Agents.Trace),
		operation(s, api.SubjectWatch, broker.Plugin, n.Watcher.Watch),
		operation(s, api.SubjectWait, broker.Plugin, n.Watcher.Wait).countedIn(s.waits),
		operation(s, api.SubjectPublish, broker.Plugin, n.Ledger.Publish),
		operation(s, api.SubjectAdmit, broker.Plugin, n.Ledger.Admit),
		operation(s, api.SubjectInbox, broker.Plugin, n.Ledger.Inbox).countedIn(s.waits),
		operation(s, api.SubjectTake, broker.Plugin, n.Ledger.Take),
		operation(s, api.SubjectAsk, broker.Plugin, n.Ledger.Ask).countedIn(s.waits),
		operation(s, api.SubjectThread, broker.Plugin, n.Ledger.Thread),
		operation(s, api.SubjectList, broker.Plugin, n.Ledger.List),
		operation(s, api.SubjectShow, broker.Plugin, n.Ledger.Show),
		operation(s, api.SubjectAck, broker.Plugin, n.Ledger.Acknowledge),
		operation(s, api.SubjectWithdraw, broker.Plugin, n.Ledger.Withdraw),
		operation(s, api.SubjectWhy, broker.Plugin, n.Ledger.Why),
		operation(s, api.SubjectPluginWrite, broker.Plugin, n.PluginStates.Write),
		operation(s, api.SubjectPluginRead, broker.Plugin, n.PluginStates.Read),
		operation(s, api.SubjectPluginCommand, broker.Plugin, n.Plugins.Command),
		operation(s, api.SubjectRepository, broker.Plugin, n.Repositories.Resolve),

		operation(s, wire.SubjectSeal, broker.Operator, n.Export.Seal),
		operation(s, wire.SubjectHead, broker.Operator, n.Export.Head),
		operation(s, wire.SubjectPacks, broker.Operator, n.Export.Packs),
		operation(s, wire.SubjectSeek, broker.Operator, n.Export.Seek),
		operation(s, api.SubjectCluster, broker.Operator, n.Cluster),
	}
}

// operation serves a JSON request with a method of one of the node's parts.
func operation[Request, Reply any](s *Service, subject string, role broker.Role, do func(context.Context, lookup.Client, Request) (Reply, error)) endpoint {
	name := strings.ReplaceAll(strings.TrimPrefix(subject, "lineage.v1."), ".", "-")
	return endpoint{name, subject, role, s.queries, func(client lookup.Client, r micro.Request) work {
		return func() (any, error) {
			var request Request
			if err := decode(r.Data(), &request); err != nil {
				return nil, err
			}
			ctx, cancel := context.WithTimeout(s.closing, queryTimeout)
			defer cancel()
			return do(ctx, client, request)
		}
	}}
}
